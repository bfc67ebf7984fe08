"""Signed calls between runtimes, in the Standard Webhooks v1 format.

Python supplies the clock and the random ids; the core does the rest.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from secrets import token_hex
from typing import Any, Protocol

from ..ffi import _core

Body = bytes | bytearray | memoryview | str
Headers = Mapping[str, str] | Iterable[tuple[str, str]] | Iterable[tuple[bytes, bytes]]
Moment = int | float | datetime

_STORE_TIMEOUT_SECONDS = 2.0


class ReplayStore(Protocol):
    """Remembers calls for all the instances of a service."""

    async def remember(self, key: str, ttl_seconds: int) -> bool:
        """Stores `key` in one atomic step, and returns False if it was there already."""


@dataclass(frozen=True)
class Verified:
    """The id and Unix time of a call whose signature holds."""

    id: str
    timestamp: int


class Signer:
    """Signs with each of its `whsec_…` secrets, so that verifiers can rotate at their own pace."""

    def __init__(self, secrets: Sequence[str]) -> None:
        self._secrets = _listed(secrets)
        _core.call("check_secrets", secrets=self._secrets)

    def sign(
        self,
        body: Body,
        *,
        id: str | None = None,
        timestamp: Moment | None = None,
        scope: str | None = None,
    ) -> dict[str, str]:
        """Returns the headers to send with exactly these bytes. The verifier needs `scope` too."""
        headers: dict[str, str] = _core.call(
            "sign",
            _core.to_bytes(body, "body"),
            secrets=self._secrets,
            id=f"msg_{token_hex(16)}" if id is None else id,
            timestamp=_unix_seconds(timestamp),
            scope=scope,
        )
        return headers


class Verifier:
    """Accepts each call once, if any of its secrets signed it within 60 seconds of now.

    It remembers up to `capacity` recent calls in memory, and refuses new ones while that is
    full. With a `replay_store` it remembers them there instead, and `verify_async` must be used.
    """

    def __init__(
        self,
        secrets: Sequence[str],
        *,
        capacity: int | None = None,
        replay_store: ReplayStore | None = None,
    ) -> None:
        self._replay_store = replay_store
        self._session = _core.Session()
        self._session.call("verifier.open", secrets=_listed(secrets), capacity=capacity)

    def verify(
        self, body: Body, headers: Headers, *, now: Moment | None = None, scope: str | None = None
    ) -> Verified:
        """Raises `SignatureError` unless the call holds. `body` is the raw bytes as received."""
        if self._replay_store is not None:
            raise TypeError("this verifier has a replay store; use verify_async")
        call = self._run("verifier.verify", body, headers, now, scope)
        return Verified(call["id"], call["timestamp"])

    async def verify_async(
        self, body: Body, headers: Headers, *, now: Moment | None = None, scope: str | None = None
    ) -> Verified:
        """`verify`, through the replay store if there is one. A store that fails refuses calls."""
        import asyncio

        if self._replay_store is None:
            return self.verify(body, headers, now=now, scope=scope)
        call = self._run("verifier.authenticate", body, headers, now, scope)
        try:
            remembering = self._replay_store.remember(call["replay_key"], call["ttl_seconds"])
            stored = bool(await asyncio.wait_for(remembering, _STORE_TIMEOUT_SECONDS))
        except Exception:
            # This raises, with the store's own error as its context.
            _core.call("verifier.settle", stored=None)
        _core.call("verifier.settle", stored=stored)
        return Verified(call["id"], call["timestamp"])

    def _run(
        self, operation: str, body: Body, headers: Headers, now: Moment | None, scope: str | None
    ) -> Any:
        pairs = headers.items() if hasattr(headers, "items") else headers
        return self._session.call(
            operation,
            _core.to_bytes(body, "body"),
            headers=[[_header_text(name), _header_text(value)] for name, value in pairs],
            now=_unix_seconds(now),
            scope=scope,
        )


def request_scope(method: str, path: str, query: str = "") -> str:
    """The scope that binds a signature to one route. `path` and `query` are as on the wire."""
    return str(_core.call("request_scope", method=method, path=path, query=query))


def _listed(secrets: Sequence[str]) -> list[str]:
    if isinstance(secrets, str | bytes):
        raise TypeError("secrets must be a list, even of one: [secret]")
    return list(secrets)


def _header_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def _unix_seconds(moment: Moment | None) -> int:
    if moment is None:
        return int(time.time())
    return int(moment.timestamp() if isinstance(moment, datetime) else moment)
