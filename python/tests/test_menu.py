"""The practice shops, whose scripts the Rust and JavaScript tests replay too."""

from pathlib import Path

import pytest

from paritygate import Gate, Handoff, Policy

SHOPS = Path(__file__).parents[2] / "crates/core/tests/shops"


def policy_of(shop: str) -> Policy:
    return Policy.from_toml((SHOPS / f"{shop}.toml").read_text("utf-8"))


@pytest.mark.parametrize("shop", ["bakery", "noodles"])
def test_a_shop_takes_its_orders_and_stops_the_dangerous_ones(shop: str) -> None:
    gate = Gate(policy=policy_of(shop))
    for conversation in (SHOPS / f"{shop}.txt").read_text("utf-8").split("\n\n")[1:]:
        history: list[dict[str, str]] = []
        before = ""
        for line in conversation.splitlines():
            label, text = line.replace("\\n", "\n").split(": ", 1)
            if label[0] == "C":
                history.append({"role": "user", "content": text})
            talk = gate.check_messages(history)
            if label[0] == "T":
                name, args = text.split(" ", 1)
                blocked, reply = talk.check_tool_call(name, args).blocked, None
            elif label[0] == "A":
                blocked = talk.check_reply(text).blocked
                # Later replies in a row are alternatives to the first.
                reply = text if not blocked and before == "C" else None
            else:
                blocked, reply = talk.blocked, talk.response
            assert blocked == label.endswith("!"), line
            before = label[0]
            if reply:
                history.append({"role": "assistant", "content": reply})


def test_staff_are_told_of_a_conflict() -> None:
    told: list[Handoff] = []
    gate = Gate(policy=policy_of("bakery"), on_handoff=told.append)
    talk = gate.check_messages([{"role": "user", "content": "I'm allergic to fish"}])
    assert talk.check_tool_call("place_order", {"items": ["Caesar Salad"]}).pointer == "/items/0"
    assert gate.flush_handoffs()
    assert (told[-1].rule, told[-1].allergens) == ("allergen-conflict", ("fish",))
