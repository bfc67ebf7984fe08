"""Shows the caller's messages to the core, and makes the core's changes to copies of them."""

import base64
import copy
import dataclasses
import enum
from collections import UserDict
from collections.abc import Mapping
from typing import Any

Step = str | int
Patch = Mapping[str, Any]

# A plain-text attachment may come as bytes. More than this is sent as none, and counts as unread.
_MAX_ATTACHMENT_BYTES = 64 * 1024
# The core refuses a number as a message, a part or a text, and passes over one anywhere else.
_UNREADABLE = 0
_REMOVED = object()
# Bytes under these keys are no attachment, and their Base64 must not pass for the words.
_WORD_KEYS = ("content", "parts", "text")


def view(value: object, key: object = None) -> Any:
    """`value` as JSON data, whose keys are the names under which `apply` finds its members."""
    if isinstance(value, enum.Enum):
        return view(value.value, key)
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Mapping):
        return {str(name): view(member, name) for name, member in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [view(item, key) for item in value]
    if isinstance(value, bytes | bytearray | memoryview) and key not in _WORD_KEYS:
        return base64.b64encode(value).decode() if len(value) <= _MAX_ATTACHMENT_BYTES else ""
    if _is_model(value):
        members = vars(value) | (getattr(value, "model_extra", None) or {})
        return {name: view(member, name) for name, member in members.items() if member is not None}
    if dataclasses.is_dataclass(value):
        return view({field.name: getattr(value, field.name) for field in dataclasses.fields(value)})
    return _UNREADABLE


def apply(original: Any, patch: Patch) -> Any:
    """A copy of `original` with the changes made, or None if it is removed.

    Only the containers on the way to a change are copied. All else is the caller's own object.
    """
    patched = _patched(original, patch)
    return None if patched is _REMOVED else patched


def _patched(original: Any, patch: Patch) -> Any:
    if patch["op"] == "remove":
        return _REMOVED
    if patch["op"] == "set":
        # A new part takes the class of the one that it replaces, if that class holds text.
        holds_text = _is_model(original) and "text" in type(original).model_fields
        return type(original).model_validate(patch["with"]) if holds_text else patch["with"]
    changes: dict[Step, Patch] = dict(patch["with"])
    if isinstance(original, list | tuple | set | frozenset):
        items = (
            _patched(item, changes[at]) if at in changes else item
            for at, item in enumerate(original)
        )
        return type(original)(item for item in items if item is not _REMOVED)
    if isinstance(original, Mapping):
        return _patched_mapping(original, changes)
    return _patched_object(original, changes)


def _patched_mapping(original: Mapping[Any, Any], changes: Mapping[Step, Patch]) -> Any:
    patched = copy.copy(original) if isinstance(original, dict | UserDict) else dict(original)
    keys = {str(key): key for key in original}
    for name, change in changes.items():
        key = keys.get(str(name), name)
        patched[key] = _patched(original.get(key), change)
        if patched[key] is _REMOVED:
            del patched[key]
    return patched


def _patched_object(original: Any, changes: Mapping[Step, Patch]) -> Any:
    update = {}
    for name, change in changes.items():
        member = _patched(getattr(original, str(name), None), change)
        update[str(name)] = None if member is _REMOVED else member
    if _is_model(original):
        return original.model_copy(update=update)
    # `dataclasses.replace` would run `__init__`, and make again the fields that it does not take.
    patched = copy.copy(original)
    for name, member in update.items():
        object.__setattr__(patched, name, member)
    return patched


def _is_model(value: object) -> bool:
    """Whether it is a pydantic model, as the messages of most clients and frameworks are."""
    return hasattr(value, "model_copy")
