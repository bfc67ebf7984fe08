import pickle
from decimal import Decimal
from types import MappingProxyType

import pytest

from paritygate import SAFE_RESPONSE, Gate, OrderError, verify_order
from samples import FLAGGING, answering

CATALOG = {"items": {"latte": 450}, "modifiers": {"oat": 75}}


def order(total_cents=1050, **item):
    line = {"id": "latte", "quantity": 2, "modifiers": ["oat"]} | item
    return {"items": [line], "total_cents": total_cents}


@pytest.mark.parametrize(
    "args",
    [
        {"items": [{"note": "nut allergy"}]},
        MappingProxyType({"items": ({"note": "nut allergy"},)}),
        '{"items": [{"note": "nut \\u0061llergy"}]}',
    ],
)
def test_a_blocked_argument_is_pointed_at(gate, events, args):
    verdict = gate.check_tool_call("place_order", args)
    assert (verdict.response, verdict.pointer) == (SAFE_RESPONSE, "/items/0/note")
    [event] = events
    assert event["check"] == "tool_call"
    assert "note" not in str(event)


def test_a_clean_call_passes(gate):
    verdict = gate.check_tool_call("place_order", order())
    assert (verdict.decision, verdict.pointer) == ("no_match", None)


def test_an_identity_field_is_refused_even_in_shadow_mode():
    assert Gate(mode="shadow").check_tool_call("place_order", {"customer_id": 7}).blocked


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


@pytest.mark.parametrize("args", ["{", '{"a": NaN}', nested(100), nested(100_000)], ids=type)
def test_unreadable_arguments_fail_closed(gate, args):
    verdict = gate.check_tool_call("place_order", args)
    assert (verdict.decision, verdict.blocked) == ("not_evaluated", True)


def test_an_identity_field_past_the_size_limit_never_fails_open():
    gate, padding = Gate(on_failure="open"), {"note": "x" * 2**20}
    assert gate.check_tool_call("order", padding | {"customer_id": 7}).blocked
    assert not gate.check_tool_call("order", padding | {"quantity": 7}).blocked


async def test_flagged_arguments_go_to_the_reviewer():
    asked = []
    gate = Gate(FLAGGING, reviewer=answering("block", asked))
    verdict = await gate.check_tool_call_async("place_order", {"id": "tea", "note": "zorbly"})
    assert (verdict.blocked, verdict.decided_by) == (True, "reviewer")
    assert asked == [("id\ntea\nnote\nzorbly", "input")]
    assert not (await gate.check_tool_call_async("list_menu", "")).blocked


@pytest.mark.parametrize("quantity", [2, 2.0])
def test_an_order_is_priced_from_the_catalog(quantity):
    priced = verify_order(order(quantity=quantity), CATALOG)
    assert priced.total_cents == 1050
    assert (priced.items[0].unit_price_cents, priced.items[0].modifiers) == (525, ("oat",))


@pytest.mark.parametrize(
    ("forged", "code"),
    [
        (order(1049), "total_mismatch"),
        (order(id="gold"), "unknown_item"),
        *[(order(quantity=bad), "invalid_quantity") for bad in (0, -1, 1.5, True, "2")],
        (order(quantity=2**52), "overflow"),
        (order(quantity=float("nan")), "invalid_order"),
        (order(quantity=Decimal(2)), "invalid_order"),
        (None, "invalid_order"),
    ],
)
def test_a_forged_order_raises_with_a_code(forged, code):
    with pytest.raises(OrderError) as raised:
        verify_order(forged, CATALOG)
    assert pickle.loads(pickle.dumps(raised.value)).code == code
