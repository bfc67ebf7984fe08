"""The core's turn machine, with the caller's own items."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from ..ffi._types import Context, Release
from ._driver import Driver

if TYPE_CHECKING:
    from ..gate._base import BaseGate

Item = TypeVar("Item")
Kind = Literal["reasoning", "aside", "tool_call", "document", "unknown", "pass"]


@dataclass(frozen=True)
class Cut:
    text: str
    """The last text to send."""
    tools_run: list[str]
    health_raised: bool


class Turn(Generic[Item]):
    """One reply. The methods that take a piece of it return the text that may be sent now.

    Attributes:
        items: Each item that may go on, in order, and whether its words are withheld.
    """

    def __init__(
        self,
        gate: BaseGate,
        release: Release,
        locale: str | None,
        context: Context | None,
        dialogue: str | None,
    ) -> None:
        self.items: list[tuple[Item, bool]] = []
        self.cut: Cut | None = None
        self._gate = gate
        self._locale = locale
        self._waiting: deque[Item] = deque()
        self._item_count = 0
        self._is_over = False
        self._review: dict[str, Any] | None = None
        self._driver = Driver(gate, context)
        self._driver.open("turn.open", release=release, locale=locale, dialogue=dialogue)

    def earlier(self, text: str) -> None:
        self._feed("earlier", text=text)

    def push(self, chunk: str) -> str:
        if not isinstance(chunk, str):
            raise TypeError(f"chunk must be a str, not {type(chunk).__name__}")
        return self._feed("text", text=chunk)

    def add(self, kind: Kind, item: Item, text: str = "", name: str | None = None) -> str:
        self._waiting.append(item)
        self._item_count += 1
        return self._feed(kind, block=self._item_count, name=name, text=text)

    async def finish_async(self) -> str:
        text = self._feed("finish")
        while self._review:
            text += self._feed("answer", **await self._driver.ask(self._review))
        await self._gate._let_handoffs_start()
        return text

    def abort(self) -> None:
        self._feed("abort")

    def _feed(self, kind: str, **fields: Any) -> str:
        self._review = None
        if self._is_over:
            return ""
        try:
            answer = self._driver.call("turn.feed", input=kind, **fields)
        except RuntimeError:
            self._is_over = True
            verdict = self._gate._internal_error(self._locale)
            self._driver.record(verdict, "stream", "reply")
            if verdict.response is None:
                raise  # What was held is lost, so even a gate that fails open cannot go on.
            self.cut = Cut(verdict.response, [], health_raised=False)
            return self.cut.text
        self._is_over, self._review = answer["is_over"], answer["review"]
        text = ""
        for output in answer["output"]:
            if output["kind"] == "text":
                text += output["text"]
            else:
                self.items.append((self._waiting.popleft(), output["kind"] == "withheld"))
        if cut := answer["cut"]:
            self.cut = Cut(cut["text"], cut["tools_run"], cut["health_raised"])
            text += self.cut.text
        return text
