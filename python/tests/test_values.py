"""Python's own types as tool arguments. Those that JavaScript has too are in the parity corpus."""

import enum
import uuid
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import pytest
from starlette.datastructures import FormData

NOTE = "nut allergy"


@dataclass
class Line:
    note: str


class Needs(NamedTuple):
    nut_allergy: bool


class Diet(enum.Enum):
    STRICT = NOTE


@pytest.mark.parametrize(
    "args",
    [
        {"line": Line(NOTE)},
        {"needs": Needs(nut_allergy=True)},
        {"diet": Diet.STRICT},
        {(NOTE, 1): 2},
        {1: NOTE, "1": "tea"},
        FormData([("note", NOTE), ("note", "tea")]),
        {"id": uuid.uuid4(), "tip": Decimal("1.5"), "day": date(2026, 3, 1), "notes": (NOTE,)},
    ],
)
def test_text_is_found_wherever_it_is(gate, args):
    assert gate.check_tool_call("order", args).decision == "block"


def test_what_cannot_be_read_is_named(gate):
    cycle = {}
    cycle["again"] = cycle
    for args, cause in [({"a": object()}, "object"), (iter([NOTE]), "iterator"), (cycle, "itself")]:
        with pytest.raises(TypeError, match=cause):
            gate.check_tool_call("order", args)


def test_no_context_costs_the_event(gate, events):
    gate.check_input("A latte", context={"raw": b"x", 7: Line("till")})
    assert events[0]["context"] == {"raw": "b'x'", "7": '{"note":"till"}'}
