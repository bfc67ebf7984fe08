"""Sinks for `Gate(on_event=...)`. docs/audit.md says when each one writes."""

from ..ffi._types import Event
from ._jsonl import JsonLinesSink
from ._otel import OpenTelemetrySink
from ._postgres import PostgresSink

__all__ = ["Event", "JsonLinesSink", "OpenTelemetrySink", "PostgresSink"]
