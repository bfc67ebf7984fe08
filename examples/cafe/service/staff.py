"""The calls that wait for staff. They hold customers' own words, so only staff may read them."""

from collections import deque
from itertools import count
from typing import Any, Literal

from paritygate import Handoff
from pydantic import BaseModel, Field

_ids = count()


class StaffCall(BaseModel, from_attributes=True):
    id: int = Field(default_factory=lambda: next(_ids))
    urgency: Literal["emergency", "routine"]
    rule: str
    allergens: list[str]
    text: str
    context: dict[str, Any]


calls: deque[StaffCall] = deque(maxlen=1000)


def tell_staff(handoff: Handoff) -> None:
    calls.appendleft(StaffCall.model_validate(handoff))


def waiting() -> list[StaffCall]:
    """Emergencies first, and then the newest."""
    return sorted(calls, key=lambda call: call.urgency != "emergency")
