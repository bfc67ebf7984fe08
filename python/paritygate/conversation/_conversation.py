"""Checks a conversation in steps, so that a review can come between the rules and the event."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from .._native import Verdict
from ..ffi import _core
from ..ffi._types import Context, Decision, History, Release
from . import _messages

if TYPE_CHECKING:
    import typing_extensions

    from ..gate._base import BaseGate

    Message = typing_extensions.TypeVar("Message", default=Any)
else:
    Message = TypeVar("Message")


@dataclass(frozen=True)
class CheckedConversation(Generic[Message]):
    """What a check found. `Conversation` documents it, and adds the checks that follow."""

    verdict: Verdict
    messages: list[Message] = field(repr=False)
    health_raised: bool
    release: Release
    allergens: tuple[str, ...] = field(repr=False)
    emergency: bool
    tools_run: tuple[str, ...]
    _locale: str | None = field(repr=False)
    _dialogue: str = field(repr=False)

    @property
    def blocked(self) -> bool:
        return self.verdict.blocked

    @property
    def response(self) -> str | None:
        return self.verdict.response

    @property
    def decision(self) -> Decision:
        return self.verdict.decision

    def __bool__(self) -> NoReturn:
        raise TypeError("a conversation has no truth value; test conversation.blocked")


class ConversationCheck(Generic[Message]):
    def __init__(
        self,
        gate: BaseGate,
        messages: Sequence[Message],
        locale: str | None,
        history: History,
        note: str | None,
        release: Release,
    ) -> None:
        if isinstance(messages, str | bytes | Mapping):
            raise TypeError(f"messages must be a list, not {type(messages).__name__}")
        self._started = time.perf_counter()
        self._gate = gate
        self._messages = list(messages)
        try:
            shown = _messages.view(self._messages)
        except RecursionError:
            raise ValueError("the messages are nested too deeply, or hold themselves") from None
        self._request: dict[str, Any] = {
            "messages": shown,
            "locale": locale,
            "history": history,
            "note": note,
            "release": release,
        }
        self._result = _core.call("check_messages", gate=gate, **self._request)

    @property
    def text(self) -> str:
        """The newest customer turn."""
        return str(self._result["text"])

    async def review(self) -> None:
        if not (second_opinion := self._gate._second_opinion) or not self.text:
            return
        first = _core.to_verdict(self._result["verdict"])
        locale = self._result["locale"]
        final = await second_opinion.revise(self._gate, first, "input", self.text, locale)
        if final is not first:
            self._result = _core.call(
                "check_messages", gate=self._gate, verdict=final, text=self.text, **self._request
            )

    def conclude(self, context: Context | None) -> CheckedConversation[Message]:
        """The result, once the audit sink and staff have been told."""
        result = self.result()
        seconds = time.perf_counter() - self._started
        self._gate._record(result.verdict, "conversation", "input", seconds, context, self.text)
        self._gate._hand_off(self._result["handoff"], context)
        return result

    def result(self) -> CheckedConversation[Message]:
        result, edits = self._result, self.edits()
        edited = (edits.get(index, message) for index, message in enumerate(self._messages))
        return CheckedConversation(
            _core.to_verdict(result["verdict"]),
            [message for message in edited if message is not None],
            result["health_raised"],
            result["release"],
            tuple(result["allergens"]),
            result["emergency"],
            tuple(result["tools_run"]),
            result["locale"],
            result["dialogue"],
        )

    def edits(self) -> dict[int, Message | None]:
        """The message to put at each index, or None to remove it."""
        return {
            index: _messages.apply(self._messages[index], patch)
            for index, patch in self._result["edits"]
        }
