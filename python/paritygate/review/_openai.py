"""A reviewer for `Gate(reviewer=...)` that asks any OpenAI-compatible endpoint."""

import asyncio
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


class OpenAIReviewer:
    """Gives opinions only after the model has got known-bad and known-good canaries right.

    Args:
        base_url: Such as "http://127.0.0.1:8080/v1". Customer text is sent there.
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
        self._url = f"{base_url.rstrip('/')}/chat/completions"
        self._model = model
        self._headers = {"authorization": f"Bearer {api_key}"} if api_key else {}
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
        """Runs the canaries. Call it at start-up, or the first review has to wait for it."""
        asked = (self._ask(canary["text"], canary["side"]) for canary in self._canaries)
        opinions = await asyncio.gather(*asked, return_exceptions=True)
        result = _core.call(
            "review.ready",
            opinions=[None if isinstance(each, BaseException) else each for each in opinions],
            canaries=self._canaries,
        )
        self.ready = bool(result["ready"])
        self.failed_canaries = [self._canaries[index] for index in result["failed"]]
        self._check_again_at = time.monotonic() + _RETRY_CANARIES_AFTER_SECONDS
        return self.ready

    async def __call__(self, text: str, side: Side) -> Opinion:
        if not self.ready and time.monotonic() >= self._check_again_at:
            # Concurrent reviews share one run, which outlives the deadline of any of them.
            if not self._checking or not _is_running_here(self._checking):
                self._checking = asyncio.create_task(self.check_ready())
            await asyncio.shield(self._checking)
        if not self.ready:
            raise ReviewerNotReady
        return await self._ask(text, side)

    async def _ask(self, text: str, side: Side) -> Opinion:
        body = _core.call(
            "review.request",
            model=self._model,
            side=side,
            text=text,
            instructions=self._instructions,
        )
        answer = bytearray()
        async with AsyncExitStack() as cleanup:
            # A client belongs to one event loop, and a gate may serve several.
            client = self._client or await cleanup.enter_async_context(
                httpx.AsyncClient(verify=self._tls, timeout=60)
            )
            response = await cleanup.enter_async_context(
                client.stream("POST", self._url, json=body, headers=self._headers)
            )
            async for chunk in response.raise_for_status().aiter_bytes():
                answer += chunk
                if len(answer) > _MAX_ANSWER_BYTES:
                    return None
        opinion: Opinion = _core.call("review.parse", bytes(answer), text=text)
        return opinion


def _is_running_here(task: asyncio.Task[bool]) -> bool:
    return not task.done() and task.get_loop() is asyncio.get_running_loop()
