"""Asks the operator's reviewer, under a deadline. The core combines its answer with the verdict."""

from __future__ import annotations

import asyncio
import inspect
import logging
import math
import secrets
import time
from typing import Any

from .._native import NativeGate, Verdict
from ..ffi import _core
from ..ffi._types import Reviewer, Side

_MILLION = 1_000_000
_log = logging.getLogger("paritygate")


class ReviewerNotReady(Exception):
    """A reviewer raises this while it has not passed its canaries."""

    __module__ = "paritygate.review"


class SecondOpinion:
    def __init__(self, reviewer: Reviewer, timeout: float, sample: float) -> None:
        if not callable(reviewer):
            raise TypeError("reviewer must be an async function of (text, side)")
        if not 0 < timeout < math.inf:
            raise ValueError("review_timeout must be a positive number of seconds")
        if not 0 <= sample <= 1:
            raise ValueError("review_sample must be a fraction from 0 to 1")
        self._reviewer = reviewer
        self._timeout = timeout
        self.sample_ppm = round(sample * _MILLION)

    @staticmethod
    def draw() -> int:
        """The lot that decides whether one unflagged text is sampled."""
        return secrets.randbelow(_MILLION)

    def wanted(self, verdict: Verdict, draw: int) -> bool:
        return bool(
            _core.call("review.wanted", verdict=verdict, sample_ppm=self.sample_ppm, draw=draw)
        )

    async def revise(
        self,
        gate: NativeGate,
        verdict: Verdict,
        side: Side,
        text: str,
        locale: str | None,
        draw: int | None = None,
    ) -> Verdict:
        """Returns `verdict` itself if the reviewer was not wanted."""
        if not self.wanted(verdict, self.draw() if draw is None else draw):
            return verdict
        outcome = await self.ask(_core.call("review.text", gate=gate, text=text), side)
        combined = _core.call(
            "review.combine",
            gate=gate,
            verdict=verdict,
            text=text,
            locale=locale,
            **outcome,
        )
        return _core.to_verdict(combined, text, verdict.pointer)

    async def ask(self, text: str, side: Side) -> dict[str, Any]:
        """The reviewer's `opinion` as it gave it, or the `failure` that says why there is none."""
        opinion, failure = await self._ask(text, side)
        return {"opinion": opinion, "failure": failure}

    async def _ask(self, text: str, side: Side) -> tuple[object, str | None]:
        # Not `wait_for`, which would go on waiting for a reviewer that is slow to cancel.
        deadline = time.monotonic() + self._timeout
        asking = asyncio.ensure_future(self._call_reviewer(text, side))
        try:
            done, _ = await asyncio.wait([asking], timeout=self._timeout)
        finally:
            asking.cancel()
        # An async reviewer that blocks the loop holds up the timer too.
        if not done or time.monotonic() > deadline:
            return None, "timeout"
        return (None, "error") if asking.cancelled() else asking.result()

    async def _call_reviewer(self, text: str, side: Side) -> tuple[object, str | None]:
        try:
            opinion: object
            if _is_async(self._reviewer):
                opinion = self._reviewer(text, side)
            else:
                # A function that blocks would otherwise stop the loop, and the deadline with it.
                opinion = await asyncio.to_thread(self._reviewer, text, side)
            if inspect.isawaitable(opinion):
                opinion = await opinion
        except ReviewerNotReady:
            return None, "not_ready"
        except Exception as error:
            # Only the type: an HTTP client's message can quote the request.
            _log.warning("the reviewer raised %s", type(error).__name__)
            return None, "error"
        try:
            return _core.as_json_value(opinion), None
        except (TypeError, ValueError, RecursionError):
            return None, "unparsable"


def _is_async(function: object) -> bool:
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
