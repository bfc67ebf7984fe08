"""Sinks for `Gate(on_event=...)`. None of them makes a check wait for I/O."""

from ..ffi._types import Event
from ._jsonl import JsonLinesSink
from ._otel import OpenTelemetrySink
from ._postgres import PostgresSink

__all__ = ["Event", "JsonLinesSink", "OpenTelemetrySink", "PostgresSink"]
