"""The filter for OpenAI-compatible chat completion streams."""

from __future__ import annotations

import time
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from typing import TYPE_CHECKING

from ..ffi import _core
from ..ffi._types import Context, Release
from ..turn._streams import pump, pump_async

if TYPE_CHECKING:
    from ..gate._base import BaseGate


def sse_refusal(response: str, model: str | None = None) -> bytes:
    """A whole chat completion stream that says `response`, to answer a blocked input."""
    return str(_core.call("sse.refusal", response=response, model=model)).encode()


def filter_sse(
    gate: BaseGate,
    chunks: Iterable[bytes] | AsyncIterable[bytes],
    release: Release,
    locale: str | None,
    context: Context | None,
) -> Generator[bytes, None, None] | AsyncGenerator[bytes, None]:
    sse = _SseFilter(gate, release, locale, context)
    if isinstance(chunks, AsyncIterable):
        return pump_async(chunks, sse, lambda: sse.done)
    return pump(chunks, sse, lambda: sse.done)


class _SseFilter:
    def __init__(
        self, gate: BaseGate, release: Release, locale: str | None, context: Context | None
    ) -> None:
        self.done = False
        self._gate = gate
        self._context = context
        self._seconds = 0.0
        self._session = _core.Session(gate)
        hash_key = gate._recorder.hash_key if gate._recorder else None
        self._session.call("sse.open", hash_key or b"", release=release, locale=locale)

    def push(self, chunk: bytes) -> bytes:
        if not isinstance(chunk, bytes | bytearray | memoryview):
            raise TypeError(f"expected the bytes of a response body, not {type(chunk).__name__}")
        return self._step("sse.push", bytes(chunk))

    def finish(self) -> bytes:
        return self._step("sse.finish")

    async def finish_async(self) -> bytes:
        return self.finish()

    def abort(self) -> None:
        self._step("sse.abort")

    def _step(self, operation: str, payload: bytes = b"") -> bytes:
        started = time.perf_counter()
        step = self._session.call(operation, payload)
        self._seconds += time.perf_counter() - started
        self.done = step["done"]
        for outcome in step["outcomes"]:
            self._gate._record(
                _core.to_verdict(outcome["verdict"]),
                outcome["check"],
                outcome["side"],
                self._seconds,
                self._context,
                text_hash=outcome["text_hash"],
            )
        return str(step["output"]).encode()
