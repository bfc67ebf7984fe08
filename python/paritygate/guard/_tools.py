"""Checks the arguments of a tool call."""

from __future__ import annotations

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._native import Verdict
from ..ffi import _core
from ..ffi._types import Context, Side
from ..ffi._values import json_text

if TYPE_CHECKING:
    from ..gate._base import BaseGate


class ToolCallCheck:
    """One check in steps, so that a review can come between the rules and the audit event."""

    def __init__(
        self,
        gate: BaseGate,
        name: str,
        args: Mapping[str, Any] | str,
        locale: str | None,
        dialogue: str | None = None,
    ) -> None:
        if not isinstance(name, str):
            raise TypeError(f"name must be a str, not {type(name).__name__}")
        self._started = time.perf_counter()
        self._gate = gate
        self._locale = locale
        self._side: Side = "input"
        self._json = json_text("args", args)
        self._handoff = None
        request: dict[str, Any] = {"args": self._json, "locale": locale, "dialogue": dialogue}
        try:
            result = _core.call("check_tool_call", gate=gate, name=name, **request)
        except RuntimeError:
            self.verdict = gate._internal_error(locale)
        else:
            self._side, self._handoff = result["side"], result["handoff"]
            self.verdict = _core.to_verdict(result, pointer=result["pointer"])

    async def review(self) -> None:
        if not (second_opinion := self._gate._second_opinion):
            return
        if words := _core.call("review.tool_words", verdict=self.verdict, args=self._json):
            self.verdict = await second_opinion.revise(
                self._gate, self.verdict, self._side, words, self._locale
            )

    def conclude(self, context: Context | None) -> Verdict:
        seconds = time.perf_counter() - self._started
        self._gate._record(self.verdict, "tool_call", self._side, seconds, context, self._json)
        self._gate._hand_off(self._handoff, context)
        return self.verdict
