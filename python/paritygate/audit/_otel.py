"""The OpenTelemetry sink."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from .._native import __version__
from ..ffi import _core
from ..ffi._types import Event

if TYPE_CHECKING:
    from opentelemetry.metrics import Counter, MeterProvider
    from opentelemetry.trace import TracerProvider


class OpenTelemetrySink:
    """Records each event as a child of the current span, and counts decisions by outcome.

    It uses the global providers unless given others. The queue is the SDK's own, so give the
    SDK a `BatchSpanProcessor`. Needs `paritygate[otel]`.
    """

    def __init__(
        self,
        tracer_provider: TracerProvider | None = None,
        meter_provider: MeterProvider | None = None,
    ) -> None:
        from opentelemetry import metrics, trace

        self._tracer = trace.get_tracer("paritygate", __version__, tracer_provider)
        self._meter = metrics.get_meter("paritygate", __version__, meter_provider)
        self._counters: dict[str, Counter] = {}

    def __call__(self, event: Event) -> None:
        ended = time.time_ns()
        otel = _core.call("audit.otel", event=event)
        started = ended - event["latency_us"] * 1000
        span = self._tracer.start_span(
            otel["span"], attributes=otel["attributes"], start_time=started
        )
        span.end(ended)
        if (name := otel["counter"]) not in self._counters:
            self._counters[name] = self._meter.create_counter(name, unit="{decision}")
        self._counters[name].add(1, otel["counter_attributes"])
