"""The type aliases of the public API."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal

Side = Literal["input", "reply"]
Decision = Literal["block", "flag", "no_match", "not_evaluated"]
Mode = Literal["enforce", "shadow"]
OnFailure = Literal["closed", "open"]
OnUnchecked = Literal["flag", "block"]
Release = Literal["sentence", "eager", "reply"]
History = Literal["note", "drop"]
Check = Literal["text", "stream", "conversation", "tool_call"]

Context = Mapping[str, object]
"""The caller's own labels for an audit event, such as `agent` and `request_id`."""

Event = dict[str, Any]
"""An audit event, ready for `json.dumps`."""

Opinion = str | Mapping[str, str | None] | None
"""One of "block", "pass" and "cannot_assess", or a mapping with `answer` and `evidence`."""

Reviewer = Callable[[str, Side], Awaitable[Opinion]]
