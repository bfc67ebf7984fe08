"""A reviewer for `Gate(reviewer=...)` that asks any OpenAI-compatible endpoint."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from typing import Any

import httpx

from ..ffi import _core
from ..ffi._types import Opinion, Side
from ..gate._second_opinion import ReviewerNotReady

_MAX_ANSWER_BYTES = 1024 * 1024
_RETRY_CANARIES_AFTER_SECONDS = 30.0
_log = logging.getLogger("paritygate")


class _Refused(Exception):
    """The endpoint answered with an error. The message quotes no customer text."""


class OpenAIReviewer:
    """Gives opinions only after the model has got known-bad and known-good canaries right.

    Args:
        base_url: Such as "http://127.0.0.1:8080/v1", with any query. Customer text is sent there.
        model: The model's name at that endpoint.
        api_key: Sent as a bearer token. It is never read from the environment.
        instructions: What to block, for a policy that is not about food.
        canaries: Your own `{"side", "text", "expect"}` cases, to go with your instructions.
        client: Your own client, to reuse its connections or to set a proxy.
    """

    def __init__(
        self,
        base_url: str,
        model: str,
        *,
        api_key: str | None = None,
        instructions: str | None = None,
        canaries: Sequence[Mapping[str, str]] | None = None,
        client: httpx.AsyncClient | None = None,
    ) -> None:
        if not base_url.startswith(("http://", "https://")):
            raise ValueError("base_url must start with http:// or https://")
        self.ready = False
        self.failed_canaries: list[Mapping[str, str]] = []
        self.problem: str | None = "the canaries have not run"
        endpoint = _core.call("review.endpoint", base_url=base_url, api_key=api_key)
        self._url: str = endpoint["url"]
        self._headers: dict[str, str] = endpoint["headers"]
        # The parameters that the endpoint refused while it answered the canaries.
        self._dialect: list[str] = []
        self._model = model
        self._instructions = instructions
        self._canaries: list[Any] = (
            _core.call("review.canaries") if canaries is None else list(canaries)
        )
        self._client = client
        # Loading the certificates is most of the cost of a client.
        self._tls = httpx.create_ssl_context()
        self._checking: asyncio.Task[bool] | None = None
        self._check_again_at = 0.0

    async def check_ready(self) -> bool:
        """Runs the canaries. Call it at start-up, or the first review has to wait for it.

        If the answer is False, `problem` says why.
        """
        asked = (self._ask(canary["text"], canary["side"], True) for canary in self._canaries)
        opinions = await asyncio.gather(*asked, return_exceptions=True)
        result = _core.call(
            "review.ready",
            opinions=[None if isinstance(each, BaseException) else each for each in opinions],
            canaries=self._canaries,
        )
        self.ready = bool(result["ready"])
        self.failed_canaries = [self._canaries[index] for index in result["failed"]]
        self.problem = None if self.ready else _explain(opinions, len(self.failed_canaries))
        if self.problem:
            _log.warning("the reviewer is not ready: %s", self.problem)
        self._check_again_at = time.monotonic() + _RETRY_CANARIES_AFTER_SECONDS
        return self.ready

    async def __call__(self, text: str, side: Side) -> Opinion:
        if not self.ready and time.monotonic() >= self._check_again_at:
            # Concurrent reviews share one run, which outlives the deadline of any of them.
            if not self._checking or not _is_running_here(self._checking):
                self._checking = asyncio.create_task(self.check_ready())
            await asyncio.shield(self._checking)
        if not self.ready:
            raise ReviewerNotReady(self.problem)
        return await self._ask(text, side)

    async def _ask(self, text: str, side: Side, is_canary: bool = False) -> Opinion:
        request: dict[str, Any] = {
            "model": self._model,
            "side": side,
            "text": text,
            "instructions": self._instructions,
        }
        dialect, requests = self._dialect, 0
        while True:
            response, body = await self._post(
                _core.call("review.request", dialect=dialect, **request)
            )
            requests += 1
            if response.is_success:
                break
            after = _core.call(
                "review.refused",
                body,
                dialect=dialect,
                requests=requests,
                status=response.status_code,
                retry_after=response.headers.get("retry-after"),
                is_canary=is_canary,
            )
            if "cause" in after:
                raise _Refused(f"the reviewer answered with {after['cause']}")
            dialect = after["dialect"]
            await asyncio.sleep(after["wait_ms"] / 1000)
        # An error that echoes a customer's text must not change later requests.
        if is_canary:
            self._dialect = dialect
        opinion: Opinion = _core.call("review.parse", body, text=text)
        return opinion

    async def _post(self, request: str) -> tuple[httpx.Response, bytes]:
        """A body that is too long comes back empty."""
        body = bytearray()
        async with AsyncExitStack() as cleanup:
            # A client belongs to one event loop, and a gate may serve several.
            client = self._client or await cleanup.enter_async_context(
                httpx.AsyncClient(verify=self._tls, timeout=60)
            )
            response = await cleanup.enter_async_context(
                client.stream("POST", self._url, content=request, headers=self._headers)
            )
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _MAX_ANSWER_BYTES:
                    return response, b""
        return response, bytes(body)


def _explain(opinions: Sequence[object], wrong: int) -> str:
    for error in opinions:
        if isinstance(error, BaseException):
            cause = error if isinstance(error, _Refused) else type(error).__name__
            return f"the canaries got no answer: {cause}"
    return f"the reviewer got {wrong} of {len(opinions)} canaries wrong"


def _is_running_here(task: asyncio.Task[bool]) -> bool:
    return not task.done() and task.get_loop() is asyncio.get_running_loop()
