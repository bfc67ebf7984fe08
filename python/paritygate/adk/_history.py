"""Checks a session as a conversation.

The session is read, and not the request to the model, in which ADK presents other agents' words as
the customer's.
"""

from collections.abc import Sequence

from google.adk.events import Event
from google.genai import types

from ..api._gate import Gate
from ..conversation._conversation import ConversationCheck
from ..ffi._types import Release

# The core takes the results of a tool with this name for the customer's words.
_CUSTOMER_TOOL = "paritygate:customer"
# Its response holds tokens, which must reach neither a reviewer nor staff.
_CREDENTIAL_REQUEST = "adk_request_credential"


class SessionCheck(ConversationCheck[types.Content]):
    """A check of `events` and of the `newest` one, which is not stored yet, after those `outer`."""

    def __init__(
        self,
        gate: Gate,
        outer: Sequence[types.Content],
        events: list[Event],
        newest: Event | None,
        locale: str | None,
        release: Release,
    ) -> None:
        self._events = events
        self._newest = newest
        self._offset = len(outer)
        self._spoken = [
            (index, event)
            for index, event in enumerate([*events, *([newest] if newest else [])])
            if event.content and event.content.parts
        ]
        messages = [*outer, *(_as_message(event) for _, event in self._spoken)]
        super().__init__(gate, messages, locale, "note", None, release)

    def clean(self) -> None:
        """Edits the newest event in place, and the others in this run's copy of the session."""
        for position, edited in self.edits().items():
            if position < self._offset:
                continue
            index, event = self._spoken[position - self._offset]
            content = _with_names_of(event, edited)
            if event is self._newest:
                event.content = content
            else:
                self._events[index] = event.model_copy(update={"content": content})


def _as_message(event: Event) -> types.Content:
    parts = list((event.content and event.content.parts) or [])
    is_from_client = event.author == "user" and event.content and event.content.role != "model"
    if is_from_client:
        parts = [_as_customers(part) for part in parts]
    role = "user" if is_from_client or event.get_function_responses() else "model"
    return types.Content(role=role, parts=parts)


def _as_customers(part: types.Part) -> types.Part:
    """A client can put anything in a function response, whatever the tool."""
    result = part.function_response
    return _renamed(part, _CUSTOMER_TOOL) if result and result.name != _CREDENTIAL_REQUEST else part


def _with_names_of(event: Event, edited: types.Content | None) -> types.Content | None:
    if edited is None or edited.parts is None:
        return edited
    names = (result.name for result in event.get_function_responses())
    parts = [
        _renamed(part, next(names)) if part.function_response else part for part in edited.parts
    ]
    return edited.model_copy(update={"parts": parts})


def _renamed(part: types.Part, name: str | None) -> types.Part:
    result = part.function_response and part.function_response.model_copy(update={"name": name})
    return part.model_copy(update={"function_response": result})
