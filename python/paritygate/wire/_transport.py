"""The gate as a transport of httpx or httpx2. The core decides, and this moves the bytes."""

from __future__ import annotations

import asyncio
import os
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import aclosing, closing
from functools import cache
from typing import TYPE_CHECKING, Any

from ..ffi._types import Context
from ._exchange import Exchange, Settings

if TYPE_CHECKING:
    from ..gate._base import BaseGate


def wrap_transport(
    gate: BaseGate,
    inner: object,
    context: Context | Callable[[Any], Context] | None,
    options: Mapping[str, object],
) -> Any:
    for library in filter(None, map(sys.modules.get, ("httpx2", "httpx"))):
        kinds = [(_Transport, library.BaseTransport), (_AsyncTransport, library.AsyncBaseTransport)]
        if bases := tuple(base for pair in kinds if isinstance(inner, pair[1]) for base in pair):
            settings = Settings(gate, library, context, options)
            # A client would report a bad option as a failure to connect, so it is found here.
            Exchange(Settings(gate, library, None, options), library.Request("HEAD", "/"))
            return _class_of(*bases)(inner, settings)
    raise TypeError(f"expected a transport of httpx or httpx2, not {type(inner).__name__}")


@cache
def _class_of(*bases: type) -> type:
    """Neither library is a dependency, so their base classes are known only at run time."""
    return type(f"Guarded{bases[0].__name__[1:]}", bases, {"__module__": "paritygate"})


class _Wrapper:
    def __init__(self, inner: Any, settings: Settings) -> None:
        self._inner = inner
        self._settings = settings


class _Transport(_Wrapper):
    def handle_request(self, request: Any) -> Any:
        exchange = Exchange(self._settings, request)
        if exchange.next == "read_request":
            exchange.feed("request", request.read())
        if exchange.next == "review":
            _review(exchange)
        if exchange.next == "respond":
            return exchange.own_response()
        upstream = self._inner.handle_request(exchange.request_to_send())
        if exchange.next == "pass" or not upstream.is_success:
            return upstream
        stream = _class_of(_Stream, self._settings.library.SyncByteStream)(exchange, upstream)
        if exchange.step["is_streamed"]:
            return exchange.streamed_response(upstream, stream)
        return exchange.whole_response(upstream, b"".join(stream))

    def __enter__(self) -> Any:
        self._inner.__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        self._inner.__exit__(*error)

    def close(self) -> None:
        self._inner.close()


class _AsyncTransport(_Wrapper):
    async def handle_async_request(self, request: Any) -> Any:
        exchange = Exchange(self._settings, request)
        if exchange.next == "read_request":
            exchange.feed("request", await request.aread())
        if exchange.next == "review":
            exchange.feed("answer", b"", **await exchange.ask())
        if exchange.next == "respond":
            await self._settings.gate._let_handoffs_start()
            return exchange.own_response()
        upstream = await self._inner.handle_async_request(exchange.request_to_send())
        if exchange.next == "pass" or not upstream.is_success:
            return upstream
        stream = _class_of(_AsyncStream, self._settings.library.AsyncByteStream)(exchange, upstream)
        if exchange.step["is_streamed"]:
            return exchange.streamed_response(upstream, stream)
        return exchange.whole_response(upstream, b"".join([piece async for piece in stream]))

    async def __aenter__(self) -> Any:
        await self._inner.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._inner.__aexit__(*error)

    async def aclose(self) -> None:
        await self._inner.aclose()


class _Body:
    """Upstream is closed before the last piece is yielded, so a slow reader keeps no model busy."""

    def __init__(self, exchange: Exchange, upstream: Any) -> None:
        self._exchange = exchange
        self._upstream = upstream


class _Stream(_Body):
    def __iter__(self) -> Iterator[bytes]:
        exchange = self._exchange
        with closing(self), closing(self._upstream.iter_bytes()) as chunks:
            while True:
                if exchange.next == "review":
                    _review(exchange)
                else:
                    exchange.feed_reply(next(chunks, None))
                if exchange.is_over:
                    break
                yield exchange.output
        yield exchange.output

    def close(self) -> None:
        self._exchange.abort()
        self._upstream.close()


class _AsyncStream(_Body):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        exchange = self._exchange
        async with aclosing(self), aclosing(self._upstream.aiter_bytes()) as chunks:
            while True:
                if exchange.next == "review":
                    exchange.feed("answer", b"", **await exchange.ask())
                else:
                    exchange.feed_reply(await anext(chunks, None))
                if exchange.is_over:
                    break
                yield exchange.output
        yield exchange.output

    async def aclose(self) -> None:
        self._exchange.abort()
        await self._upstream.aclose()


def _review(exchange: Exchange) -> None:
    asking = asyncio.run_coroutine_threadsafe(exchange.ask(), _reviewing_loop(os.getpid()))
    exchange.feed("answer", b"", **asking.result())


@cache
def _reviewing_loop(_process: int) -> asyncio.AbstractEventLoop:
    """One loop serves all sync callers, so a reviewer keeps its connections. A fork has its own."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="paritygate-review", daemon=True).start()
    return loop
