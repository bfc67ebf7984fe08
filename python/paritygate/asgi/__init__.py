"""ASGI middleware that lets only signed requests reach an app."""

import json
from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any
from urllib.parse import quote

from ..ffi._errors import SignatureError
from ..guard._signing import Verifier, request_scope

__all__ = ["SignatureMiddleware"]

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

# For these the fault is not the caller's, and a fresh attempt may succeed.
_UNAVAILABLE = {"replay_store_full", "replay_store_unavailable"}


class _BodyTooLarge(Exception):
    pass


class SignatureMiddleware:
    """Verifies each request's signature, bound to its method, raw path and query.

    Every path is protected except those in `public_paths`, which must match exactly, with or
    without the `root_path`. A refusal is a 401, 413 or 503 with the body `{"error": code}`, and the
    app does not run. A WebSocket handshake is verified as a GET with an empty body.
    """

    def __init__(
        self,
        app: App,
        verifier: Verifier,
        *,
        public_paths: Iterable[str] = (),
        max_body_bytes: int = 1024 * 1024,
    ) -> None:
        if isinstance(public_paths, str):
            raise TypeError("public_paths must be a list, even of one: [path]")
        self._app = app
        self._verifier = verifier
        self._public_paths = frozenset(map(quote, public_paths))
        self._max_body_bytes = max_body_bytes

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or self._is_public(scope):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._guard_websocket(scope, receive, send)
        else:
            await self._guard_request(scope, receive, send)

    def _is_public(self, scope: Message) -> bool:
        path = _raw_path(scope)
        root = quote(scope.get("root_path", ""))
        # uvicorn joins "/api/" and "/health" with both slashes, and a proxy's path has one.
        below = {path.removeprefix(prefix) or "/" for prefix in ("", root, root.rstrip("/"))}
        return not below.isdisjoint(self._public_paths)

    async def _guard_request(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            body = await self._read_body(receive)
            if body is None:
                return
            await self._verify(scope["method"], scope, body)
        except _BodyTooLarge:
            await _refuse(send, 413, "body_too_large")
        except SignatureError as error:
            await _refuse(send, 503 if error.code in _UNAVAILABLE else 401, error.code)
        else:
            unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

            async def receive_again() -> Message:
                return unread.pop() if unread else await receive()

            await self._app(scope, receive_again, send)

    async def _guard_websocket(self, scope: Message, receive: Receive, send: Send) -> None:
        try:
            await self._verify("GET", scope, b"")
        except SignatureError as error:
            await receive()
            await send({"type": "websocket.close", "code": 1008, "reason": error.code})
        else:
            await self._app(scope, receive, send)

    async def _read_body(self, receive: Receive) -> bytes | None:
        """Returns None if the client went away."""
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message.get("body", b"")
            if len(body) > self._max_body_bytes:
                raise _BodyTooLarge
            if not message.get("more_body"):
                return bytes(body)
        return None

    async def _verify(self, method: str, scope: Message, body: bytes) -> None:
        query = scope.get("query_string", b"").decode("latin-1")
        route = request_scope(method, _raw_path(scope), query)
        await self._verifier.verify_async(body, scope["headers"], scope=route)


def _raw_path(scope: Message) -> str:
    # The ASGI specification makes `raw_path` optional, and some servers leave the query on it.
    raw_path: bytes | None = scope.get("raw_path")
    return raw_path.partition(b"?")[0].decode("latin-1") if raw_path else quote(str(scope["path"]))


async def _refuse(send: Send, status: int, code: str) -> None:
    body = json.dumps({"error": code}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
