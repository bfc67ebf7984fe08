"""The filter for OpenAI-compatible chat completion streams."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable
from typing import TYPE_CHECKING

from ..ffi import _core
from ..ffi._types import Context, Release
from ..turn._driver import Driver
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
        self._driver = Driver(gate, context)
        self._driver.open("sse.open", release=release, locale=locale)

    def push(self, chunk: bytes) -> bytes:
        if not isinstance(chunk, bytes | bytearray | memoryview):
            raise TypeError(f"expected the bytes of a response body, not {type(chunk).__name__}")
        return self._feed("push", bytes(chunk))

    def finish(self) -> bytes:
        return self._feed("finish")

    async def finish_async(self) -> bytes:
        return self.finish()

    def abort(self) -> None:
        self._feed("abort")

    def _feed(self, name: str, payload: bytes = b"") -> bytes:
        step = self._driver.call("sse.feed", payload, input=name)
        self.done = step["next"] == "done"
        return str(step["output"]).encode()
