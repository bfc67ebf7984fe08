"""`Conversation`, whose checks know what was said."""

from __future__ import annotations

import time
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, overload

from .._native import Scrubber, Verdict
from ..conversation._conversation import CheckedConversation, Message
from ..ffi import _core
from ..ffi._types import Context
from ..gate._base import BaseGate
from ..guard._tools import ToolCallCheck
from ..turn._streams import scrub


@dataclass(frozen=True)
class Conversation(CheckedConversation[Message]):
    """The result of `Gate.check_messages`.

    Its checks read a reply in the light of the conversation, and use its language, its release
    mode and the `context` that it was checked with.

    Attributes:
        verdict: The verdict on the newest customer turn.
        messages: The list to send to the model. An unchanged message is the caller's own object.
        health_raised: Whether any turn raised a health matter, so that checkout can ask for staff.
        release: The release mode for the reply.
        allergens: The ids of the allergens that the customer must avoid, sorted.
        emergency: Whether a reaction was reported and is still open.
        tools_run: The tools that have returned since the customer last spoke. If the reply is
            cut, their work stands, and the customer has not been told of it.
    """

    _gate: BaseGate = field(repr=False, compare=False)
    _context: Context | None = field(repr=False, compare=False)

    def check_reply(self, text: str) -> Verdict:
        """Checks a whole reply to the conversation."""
        started = time.perf_counter()
        return self._conclude_reply(self._judge_reply(text), text, started)

    async def check_reply_async(self, text: str) -> Verdict:
        """`check_reply`, then the reviewer's second opinion if the text is flagged or sampled."""
        started = time.perf_counter()
        verdict = self._judge_reply(text)
        if second_opinion := self._gate._second_opinion:
            verdict = await second_opinion.revise(self._gate, verdict, "reply", text, self._locale)
        verdict = self._conclude_reply(verdict, text, started)
        await self._gate._let_handoffs_start()
        return verdict

    def check_tool_call(self, name: str, args: Mapping[str, Any] | str) -> Verdict:
        """As the gate's, and stops what conflicts with `allergens` or needs confirming."""
        check = ToolCallCheck(self._gate, name, args, self._locale, self._dialogue)
        return check.conclude(self._context)

    async def check_tool_call_async(self, name: str, args: Mapping[str, Any] | str) -> Verdict:
        """`check_tool_call`, with the reviewer's second opinion on the arguments."""
        check = ToolCallCheck(self._gate, name, args, self._locale, self._dialogue)
        await check.review()
        verdict = check.conclude(self._context)
        await self._gate._let_handoffs_start()
        return verdict

    def scrubber(self) -> Scrubber:
        """Starts the streamed reply, for callers that push its chunks themselves."""
        return self._gate._open_scrubber(self.release, self._locale, self._context, self._dialogue)

    @overload
    def scrub(self, chunks: AsyncIterable[str]) -> AsyncGenerator[str, None]: ...
    @overload
    def scrub(self, chunks: Iterable[str]) -> Generator[str, None, None]: ...
    def scrub(
        self, chunks: AsyncIterable[str] | Iterable[str]
    ) -> AsyncGenerator[str, None] | Generator[str, None, None]:
        """Yields what may be sent of the streamed reply, and closes `chunks` at a cut."""
        return scrub(self._gate, chunks, self.release, self._locale, self._context, self._dialogue)

    def _judge_reply(self, text: str) -> Verdict:
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        try:
            fields = _core.call("check_reply", gate=self._gate, text=text, dialogue=self._dialogue)
        except RuntimeError:
            return self._gate._internal_error(self._locale)
        return _core.to_verdict(fields)

    def _conclude_reply(self, verdict: Verdict, text: str, started: float) -> Verdict:
        gate = self._gate
        gate._record(verdict, "text", "reply", time.perf_counter() - started, self._context, text)
        gate._hand_off_text(verdict, "reply", text, None, self._context, self._dialogue)
        return verdict
