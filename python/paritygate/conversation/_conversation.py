"""Checks a conversation, and applies the core's edits to the caller's own messages."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn

from .._native import Verdict
from ..ffi import _core
from ..ffi._types import Context, Decision, History, Release

if TYPE_CHECKING:
    from ..gate._base import BaseGate


@dataclass(frozen=True)
class Conversation:
    """The result of `Gate.check_messages`.

    Attributes:
        verdict: The verdict on the newest customer turn.
        messages: The list to send to the model. An unchanged message is the caller's own object.
        health_raised: Whether any turn raised a health matter, so that checkout can ask for staff.
        release: The release mode for the reply.
    """

    verdict: Verdict
    messages: list[Any] = field(repr=False)
    health_raised: bool
    release: Release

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


class ConversationCheck:
    """One check in steps, so that a review can come between the rules and the audit event."""

    def __init__(
        self,
        gate: BaseGate,
        messages: Sequence[Any],
        locale: str | None,
        history: History,
        note: str | None,
        release: Release,
    ) -> None:
        if isinstance(messages, str | bytes | Mapping):
            raise TypeError(f"messages must be a list, not {type(messages).__name__}")
        self._started = time.perf_counter()
        self._gate = gate
        self._locale = locale
        self._messages = list(messages)
        self._request: dict[str, Any] = {
            "messages": json.loads(json.dumps(self._messages, default=_without_media)),
            "locale": locale,
            "history": history,
            "note": note,
            "release": release,
        }
        self._result = _core.call("check_messages", gate=gate, **self._request)

    async def review(self) -> None:
        if not (second_opinion := self._gate._second_opinion) or not self._result["text"]:
            return
        first = _core.to_verdict(self._result["verdict"])
        final = await second_opinion.revise(
            self._gate, first, "input", self._result["text"], self._locale
        )
        if final is not first:
            self._result = _core.call(
                "check_messages", gate=self._gate, verdict=final, **self._request
            )

    def conclude(self, context: Context | None) -> Conversation:
        result = self._result
        verdict = _core.to_verdict(result["verdict"])
        seconds = time.perf_counter() - self._started
        self._gate._record(verdict, "conversation", "input", seconds, context, result["text"])
        edits = self.edits()
        edited = (edits.get(index, message) for index, message in enumerate(self._messages))
        messages = [message for message in edited if message is not None]
        return Conversation(verdict, messages, result["health_raised"], result["release"])

    def edits(self) -> dict[int, Any]:
        """The message to put at each index, or None to remove it."""
        return {
            edit["index"]: edit["message"] and _like(self._messages[edit["index"]], edit["message"])
            for edit in self._result["edits"]
        }


def _without_media(value: object) -> object:
    return "" if isinstance(value, bytes | bytearray | memoryview) else _core.plain(value)


def _like(original: Any, edited: object) -> object:
    """Gives an edited pydantic model, such as a Gemini `Content`, its own type back."""
    if hasattr(original, "model_validate_json"):
        return original.model_validate_json(json.dumps(edited))
    return edited
