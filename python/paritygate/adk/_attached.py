"""State that lives as long as one of ADK's objects does."""

import weakref
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Attached(Generic[Value]):
    """A weak dictionary keyed by identity, since ADK's objects cannot be hashed.

    Session state would not do, as ADK sends it to the client. Nor would a clean-up callback,
    which ADK 1 skips when a client disconnects.
    """

    def __init__(self) -> None:
        self._values: dict[int, Value] = {}

    def set(self, owner: object, value: Value) -> None:
        self._values[id(owner)] = value
        weakref.finalize(owner, self._values.pop, id(owner), None)

    def get(self, owner: object) -> Value | None:
        return self._values.get(id(owner))

    def __len__(self) -> int:
        return len(self._values)
