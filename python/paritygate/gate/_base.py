"""What a gate lends to the checks and streams that it starts."""

from __future__ import annotations

import time

from .._native import NativeGate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from .._native import Scrubber, Verdict
    from ..ffi._types import Check, Context, Release, Side
    from ._handoffs import Handoffs
    from ._recorder import Recorder
    from ._second_opinion import SecondOpinion


class BaseGate(NativeGate):
    __slots__ = ("__weakref__", "_handoffs", "_recorder", "_second_opinion")
    _handoffs: Handoffs | None
    _recorder: Recorder | None
    _second_opinion: SecondOpinion | None

    def scrubber(
        self,
        release: Release = "sentence",
        locale: str | None = None,
        *,
        context: Context | None = None,
    ) -> Scrubber:
        """Starts one streamed reply, for callers that push its chunks themselves."""
        return self._open_scrubber(release, locale, context)

    def _open_scrubber(
        self,
        release: Release,
        locale: str | None,
        context: Context | None,
        dialogue: str | None = None,
    ) -> Scrubber:
        if self._recorder is None and not (self._handoffs and dialogue):
            return self._scrubber(release, locale, dialogue=dialogue)

        def on_settled(verdict: Verdict, seconds: float, text_hash: str | None) -> None:
            self._record(verdict, "stream", "reply", seconds, context, text_hash=text_hash)
            self._hand_off_text(verdict, "reply", "", locale, context, dialogue)

        hash_key = self._recorder.hash_key if self._recorder else None
        return self._scrubber(release, locale, on_settled, hash_key, dialogue)

    async def _check_async(
        self, side: Side, text: str, locale: str | None, context: Context | None
    ) -> Verdict:
        started = time.perf_counter()
        verdict = self._judge(side, text, locale)
        if self._second_opinion:
            verdict = await self._second_opinion.revise(self, verdict, side, text, locale)
        self._record(verdict, "text", side, time.perf_counter() - started, context, text)
        self._hand_off_text(verdict, side, text, locale, context)
        await self._let_handoffs_start()
        return verdict

    def _hand_off(self, handoff: Mapping[str, Any] | None, context: Context | None) -> None:
        if self._handoffs and handoff:
            self._handoffs.send(handoff, context)

    def _hand_off_text(
        self,
        verdict: Verdict,
        side: Side,
        text: str,
        locale: str | None,
        context: Context | None,
        dialogue: str | None = None,
    ) -> None:
        if self._handoffs and verdict.decision == "block":
            from ..ffi import _core

            fields: dict[str, Any] = {"side": side, "text": text, "locale": locale}
            handoff = _core.call("handoff", gate=self, verdict=verdict, dialogue=dialogue, **fields)
            self._hand_off(handoff, context)

    async def _let_handoffs_start(self) -> None:
        if self._handoffs:
            await self._handoffs.let_start()

    def _record(
        self,
        verdict: Verdict,
        check: Check,
        side: Side,
        seconds: float,
        context: Context | None,
        text: str | None = None,
        text_hash: str | None = None,
    ) -> None:
        if self._recorder:
            self._recorder.record(self, verdict, check, side, seconds, context, text, text_hash)
