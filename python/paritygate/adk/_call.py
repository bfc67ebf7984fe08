"""The settings for one call to a model."""

from collections.abc import Callable
from dataclasses import dataclass, field

from google.genai import types

from ..api._gate import Gate
from ..conversation._conversation import CheckedConversation
from ..ffi._types import Context
from ..turn._turn import Cut, Turn


@dataclass(frozen=True)
class Call:
    gate: Gate
    conversation: CheckedConversation[types.Content]
    context: Context
    holds_whole: bool = False
    """Whether to hold the reply whole, even if the conversation gives no cause."""
    has_schema: bool = False
    """Whether ADK will hold the reply against an output schema, which no safe response fits."""
    vetted: set[str] = field(default_factory=set, repr=False)
    """Collects what was released, so that the plugin does not check it again."""
    on_cut: Callable[[Cut], None] = lambda _: None

    def open_turn(self) -> Turn[types.Part]:
        release = "reply" if self.holds_whole or self.has_schema else self.conversation.release
        locale, dialogue = self.conversation._locale, self.conversation._dialogue
        return Turn(self.gate, release, locale, self.context, dialogue)
