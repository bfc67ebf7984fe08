"""One exchange of the core's, and the HTTP messages that its steps stand for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..ffi._types import Context
from ..turn._driver import Driver

if TYPE_CHECKING:
    from ..gate._base import BaseGate

# They describe bytes that are no longer the ones sent.
_STALE_HEADERS = {b"content-encoding", b"content-length", b"transfer-encoding"}


@dataclass(frozen=True)
class Settings:
    gate: BaseGate
    # httpx or httpx2, whose classes do not mix.
    library: ModuleType
    context: Context | Callable[[Any], Context] | None
    options: Mapping[str, object]


class Exchange:
    def __init__(self, settings: Settings, request: Any) -> None:
        context = settings.context(request) if callable(settings.context) else settings.context
        self._library = settings.library
        self._request = request
        self._driver = Driver(settings.gate, context)
        target = request.url.raw_path.decode("ascii")
        self._driver.open("wire.open", method=request.method, target=target, **settings.options)
        self.step = self._driver.call("wire.feed", input="start")

    @property
    def next(self) -> str:
        return str(self.step["next"])

    @property
    def is_over(self) -> bool:
        return self.step["next"] in ("done", "respond")

    @property
    def output(self) -> bytes:
        return str(self.step["output"]).encode()

    def feed(self, name: str, payload: bytes = b"", **fields: object) -> None:
        self.step = self._driver.call("wire.feed", payload, input=name, **fields)

    def feed_reply(self, chunk: bytes | None) -> None:
        self.feed("finish" if chunk is None else "push", chunk or b"")

    async def ask(self) -> Mapping[str, object]:
        return await self._driver.ask(self.step)

    def abort(self) -> None:
        if not self.is_over:
            self.feed("abort")

    def request_to_send(self) -> Any:
        request, body = self._request, self.step.get("body")
        if body is None:
            return request
        return self._library.Request(
            request.method,
            request.url,
            headers=_fresh_headers(request),
            content=body.encode(),
            extensions=request.extensions,
        )

    def own_response(self) -> Any:
        headers = {"content-type": self.step["content_type"], "x-should-retry": "false"}
        stream = self._library.ByteStream(self.output)
        return self._library.Response(self.step["status"], headers=headers, stream=stream)

    def streamed_response(self, upstream: Any, stream: object) -> Any:
        return self._library.Response(
            upstream.status_code,
            headers=_fresh_headers(upstream),
            stream=stream,
            extensions=upstream.extensions,
        )

    def whole_response(self, upstream: Any, body: bytes) -> Any:
        if self.next == "respond":
            return self.own_response()
        response = self.streamed_response(upstream, self._library.ByteStream(body))
        response.headers["content-length"] = str(len(body))
        return response


def _fresh_headers(message: Any) -> list[tuple[bytes, bytes]]:
    return [pair for pair in message.headers.raw if pair[0].lower() not in _STALE_HEADERS]
