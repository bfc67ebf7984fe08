"""Runs sync and async iterables through a scrubber or the SSE filter."""

from __future__ import annotations

from collections.abc import AsyncGenerator, AsyncIterable, Callable, Generator, Iterable
from contextlib import AsyncExitStack, ExitStack
from typing import TYPE_CHECKING, AnyStr, Protocol

from ..ffi._types import Context, Release

if TYPE_CHECKING:
    from ..gate._base import BaseGate


class Filter(Protocol[AnyStr]):
    """The shape of a `Scrubber`. `abort` does nothing once the stream has ended."""

    def push(self, chunk: AnyStr) -> AnyStr: ...
    def finish(self) -> AnyStr: ...
    def abort(self) -> None: ...


class AsyncFilter(Protocol[AnyStr]):
    def push(self, chunk: AnyStr) -> AnyStr: ...
    async def finish_async(self) -> AnyStr: ...
    def abort(self) -> None: ...


def scrub(
    gate: BaseGate,
    chunks: Iterable[str] | AsyncIterable[str],
    release: Release,
    locale: str | None,
    context: Context | None,
    dialogue: str | None = None,
) -> Generator[str, None, None] | AsyncGenerator[str, None]:
    if isinstance(chunks, AsyncIterable) and (gate._second_opinion or dialogue):
        from ._turn import Turn

        turn: Turn[None] = Turn(gate, release, locale, context, dialogue)
        return pump_async(chunks, turn, lambda: turn.cut is not None)
    scrubber = gate._open_scrubber(release, locale, context, dialogue)
    if isinstance(chunks, AsyncIterable):
        return pump_async(chunks, _NeverWaiting(scrubber), lambda: scrubber.blocked)
    return pump(chunks, scrubber, lambda: scrubber.blocked)


class _NeverWaiting:
    """A native scrubber, whose push costs far less than a turn's, where there is no I/O to do."""

    def __init__(self, scrubber: Filter[str]) -> None:
        self._scrubber = scrubber

    def push(self, chunk: str) -> str:
        return self._scrubber.push(chunk)

    async def finish_async(self) -> str:
        return self._scrubber.finish()

    def abort(self) -> None:
        self._scrubber.abort()


def pump(
    chunks: Iterable[AnyStr], through: Filter[AnyStr], is_done: Callable[[], bool]
) -> Generator[AnyStr, None, None]:
    """Upstream is closed before the last piece is yielded, so a slow reader keeps no model busy."""
    with ExitStack() as cleanup:
        source = iter(chunks)
        for closable in (chunks,) if source is chunks else (chunks, source):
            if hasattr(closable, "close"):
                cleanup.callback(closable.close)
        cleanup.callback(through.abort)
        for chunk in source:
            piece = through.push(chunk)
            if is_done():
                break
            if piece:
                yield piece
        else:
            piece = through.finish()
    if piece:
        yield piece


async def pump_async(
    chunks: AsyncIterable[AnyStr], through: AsyncFilter[AnyStr], is_done: Callable[[], bool]
) -> AsyncGenerator[AnyStr, None]:
    async with AsyncExitStack() as cleanup:
        source = aiter(chunks)
        for closable in (chunks,) if source is chunks else (chunks, source):
            if hasattr(closable, "aclose"):
                cleanup.push_async_callback(closable.aclose)
        cleanup.callback(through.abort)
        async for chunk in source:
            piece = through.push(chunk)
            if is_done():
                break
            if piece:
                yield piece
        else:
            piece = await through.finish_async()
    if piece:
        yield piece
