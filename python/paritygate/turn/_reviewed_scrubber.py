"""A scrubber for async callers, who can wait for the reviewer."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from .._native import MAX_SCAN_BYTES, Verdict
from ..ffi._types import Context, Release

if TYPE_CHECKING:
    from ..gate._base import BaseGate


class ReviewedScrubber:
    """With no reviewer, this is the gate's plain scrubber.

    With one, sentences flow until one is flagged. That sentence and the rest of the reply wait
    for the reviewer, since what has been sent cannot be taken back. A sampled reply waits whole.
    """

    def __init__(
        self, gate: BaseGate, release: Release, locale: str | None, context: Context | None
    ) -> None:
        self._gate = gate
        self._locale = locale
        self._context = context
        self._second_opinion = gate._second_opinion
        self._final: Verdict | None = None
        self._chunks: list[str] = []
        self._length = 0
        self._waiting: list[str] = []
        self._seconds = 0.0
        if self._second_opinion is None:
            self._scrubber = gate.scrubber(release, locale, context=context)
            return
        self._scrubber = gate._scrubber("sentence" if release == "eager" else release, locale)
        self._draw = self._second_opinion.draw()
        self._sampled = self._second_opinion.wanted(gate._judge("reply", "", None), self._draw)

    @property
    def verdict(self) -> Verdict:
        return self._scrubber.verdict if self._final is None else self._final

    @property
    def blocked(self) -> bool:
        return self._scrubber.blocked if self._final is None else self._final.blocked

    def push(self, chunk: str) -> str:
        if self._second_opinion is None or self._final is not None or not isinstance(chunk, str):
            return self._scrubber.push(chunk)
        started = time.perf_counter()
        if self._length <= MAX_SCAN_BYTES:
            self._chunks.append(chunk)
            self._length += len(chunk)
        # One character at a time, so that where the wait begins does not depend on the chunks.
        released = "".join(map(self._sift, filter(None, map(self._scrubber.push, chunk))))
        self._seconds += time.perf_counter() - started
        if self._scrubber.blocked:
            self._settle(self._scrubber.verdict)
        return released

    async def finish_async(self) -> str:
        if self._second_opinion is None or self._final is not None:
            return self._scrubber.finish()
        started = time.perf_counter()
        released = self._sift(self._scrubber.finish())
        first = self._scrubber.verdict
        final = await self._second_opinion.revise(
            self._gate, first, "reply", "".join(self._chunks), self._locale, self._draw
        )
        self._seconds += time.perf_counter() - started
        self._settle(final)
        if first.blocked:
            return released
        return released + (final.response or "".join(self._waiting))

    def abort(self) -> None:
        self._scrubber.abort()
        if self._second_opinion is not None and self._final is None:
            # A review that was cancelled leaves the rules' verdict, which is not the outcome.
            self._settle(self._gate._not_evaluated("aborted", self._locale))

    def _sift(self, piece: str) -> str:
        """Takes what the rules released, and returns the part that need not wait."""
        gate = self._gate
        if gate.mode == "shadow":
            return piece
        if self._scrubber.blocked:
            return (self._scrubber.verdict.response or "") if self._waiting else piece
        if self._length > MAX_SCAN_BYTES and gate.on_failure == "open":
            waited, self._waiting = "".join(self._waiting), []
            return waited + piece
        if self._waiting or self._sampled or self._is_flagged(piece):
            self._waiting.append(piece)
            return ""
        return piece

    def _is_flagged(self, piece: str) -> bool:
        return self._gate._judge("reply", piece, self._locale).decision == "flag"

    def _settle(self, verdict: Verdict) -> None:
        self._final = verdict
        text = "".join(self._chunks) if self._length <= MAX_SCAN_BYTES else None
        self._gate._record(verdict, "stream", "reply", self._seconds, self._context, text)
