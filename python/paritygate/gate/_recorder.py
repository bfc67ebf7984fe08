"""Hands a gate's decisions to its audit sink."""

import inspect
import json
import logging
import threading
import time
from collections.abc import Callable

from .._native import NativeGate, Verdict
from ..ffi import _core
from ..ffi._types import Check, Context, Event, Side
from ..ffi._values import write_json

_log = logging.getLogger("paritygate")


class Recorder:
    def __init__(self, on_event: Callable[[Event], object], hash_key: bytes | str | None) -> None:
        if not callable(on_event) or inspect.iscoroutinefunction(on_event):
            raise TypeError("on_event must be a plain function of one event, and not async")
        self.hash_key = None if hash_key is None else _core.to_bytes(hash_key, "hash_key")
        if self.hash_key == b"":
            raise ValueError("hash_key is empty; leave it out to record no hash")
        self.lost = 0
        self._on_event = on_event
        self._lock = threading.Lock()

    def record(
        self,
        gate: NativeGate,
        verdict: Verdict,
        check: Check,
        side: Side,
        seconds: float,
        context: Context | None,
        text: str | None,
        text_hash: str | None,
    ) -> None:
        """Never raises: whatever happens to the event, the verdict stands."""
        try:
            event = _core.call(
                "audit.event",
                self.hash_key or b"",
                gate=gate,
                verdict=verdict,
                check=check,
                side=side,
                runtime="python",
                time_ms=time.time_ns() // 1_000_000,
                latency_us=round(seconds * 1_000_000),
                context={str(key): _label(value) for key, value in (context or {}).items()},
                text=text if self.hash_key else None,
                text_hash=text_hash,
            )
            self._on_event(event)
        except Exception as error:
            with self._lock:
                self.lost += 1
                first_loss = self.lost == 1
            if first_loss:
                _log.warning(
                    "an audit event was lost to %s; gate.events_lost counts further losses",
                    type(error).__name__,
                )


def _label(value: object) -> object:
    """A value that JSON cannot hold becomes text, so that it does not cost the event."""
    try:
        return json.loads(write_json("context", value))
    except (TypeError, ValueError):
        return str(value)
