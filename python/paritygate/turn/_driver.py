"""Does the I/O that the core asks for while it judges a reply."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._native import Verdict
from ..ffi import _core
from ..ffi._types import Check, Context, Side

if TYPE_CHECKING:
    from ..gate._base import BaseGate


class Driver:
    """A session whose answers carry `records`, `handoffs` and a `review`."""

    def __init__(self, gate: BaseGate, context: Context | None) -> None:
        self._gate = gate
        self._context = context
        self._session = _core.Session(gate)
        self._seconds = 0.0

    def open(self, operation: str, **fields: object) -> Any:
        """Adds the gate's hash key, and a lot in the sampling if the gate has a reviewer."""
        recorder, reviewer = self._gate._recorder, self._gate._second_opinion
        lottery = reviewer and {"sample_ppm": reviewer.sample_ppm, "draw": reviewer.draw()}
        hash_key = (recorder and recorder.hash_key) or b""
        return self._session.call(operation, hash_key, **{"reviewing": lottery, **fields})

    def call(self, operation: str, payload: bytes = b"", **fields: object) -> Any:
        started = time.perf_counter()
        answer = self._session.call(operation, payload, **fields)
        self._seconds += time.perf_counter() - started
        for record in answer["records"]:
            self.record(**record | {"verdict": _core.to_verdict(record["verdict"])})
        for handoff in answer["handoffs"]:
            self._gate._hand_off(handoff, self._context)
        return answer

    def record(
        self, verdict: Verdict, check: Check, side: Side, text_hash: str | None = None
    ) -> None:
        seconds, self._seconds = self._seconds, 0.0
        self._gate._record(verdict, check, side, seconds, self._context, text_hash=text_hash)

    async def ask(self, review: Mapping[str, Any]) -> Mapping[str, object]:
        """Asks the reviewer, and returns the fields in which the core takes the outcome."""
        reviewer, started = self._gate._second_opinion, time.perf_counter()
        try:
            return await reviewer.ask(review["text"], review["side"]) if reviewer else {}
        finally:
            self._seconds += time.perf_counter() - started
