"""What a gate lends to the checks and streams that it starts."""

from __future__ import annotations

import time

from .._native import NativeGate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._native import Scrubber, Verdict
    from ..ffi._types import Check, Context, Release, Side
    from ._recorder import Recorder
    from ._second_opinion import SecondOpinion


class BaseGate(NativeGate):
    __slots__ = ("__weakref__", "_recorder", "_second_opinion")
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
        if self._recorder is None:
            return self._scrubber(release, locale, dialogue=dialogue)

        def on_settled(verdict: Verdict, seconds: float, text_hash: str | None) -> None:
            self._record(verdict, "stream", "reply", seconds, context, text_hash=text_hash)

        return self._scrubber(release, locale, on_settled, self._recorder.hash_key, dialogue)

    async def _check_async(
        self, side: Side, text: str, locale: str | None, context: Context | None
    ) -> Verdict:
        started = time.perf_counter()
        verdict = self._judge(side, text, locale)
        if self._second_opinion:
            verdict = await self._second_opinion.revise(self, verdict, side, text, locale)
        self._record(verdict, "text", side, time.perf_counter() - started, context, text)
        return verdict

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
