"""Checks the arguments of a tool call."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from .._native import Verdict
from ..ffi import _core
from ..ffi._types import Context, Side

if TYPE_CHECKING:
    from ..gate._base import BaseGate


class ToolCallCheck:
    """One check in steps, so that a review can come between the rules and the audit event."""

    def __init__(
        self, gate: BaseGate, name: str, args: Mapping[str, Any] | str, locale: str | None
    ) -> None:
        if not isinstance(name, str):
            raise TypeError(f"name must be a str, not {type(name).__name__}")
        self._started = time.perf_counter()
        self._gate = gate
        self._locale = locale
        self._side: Side = "input"
        self._json = ""
        try:
            self._json = args if isinstance(args, str) else _core.to_json(args)
            result = _core.call(
                "check_tool_call", gate=gate, name=name, args=self._json, locale=locale
            )
        except RecursionError:
            self.verdict = gate._not_evaluated("too_deep", locale)
        except RuntimeError:
            self.verdict = gate._internal_error(locale)
        else:
            self._side = result["side"]
            self.verdict = _core.to_verdict(result, pointer=result["pointer"])

    async def review(self) -> None:
        """The reviewer reads the arguments' keys and strings, one to a line."""
        second_opinion = self._gate._second_opinion
        if not second_opinion or not self.verdict.checked or self.verdict.reason:
            return
        # As pairs, since a repeated key would otherwise hide a value.
        args = json.loads(self._json.strip() or "{}", object_pairs_hook=list, parse_int=float)
        if text := "\n".join(_strings(args)):
            self.verdict = await second_opinion.revise(
                self._gate, self.verdict, self._side, text, self._locale
            )

    def conclude(self, context: Context | None) -> Verdict:
        seconds = time.perf_counter() - self._started
        self._gate._record(self.verdict, "tool_call", self._side, seconds, context, self._json)
        return self.verdict


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple):
        for child in value:
            yield from _strings(child)
