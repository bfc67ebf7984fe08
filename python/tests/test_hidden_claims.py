"""A claim is cut though an exception, a short answer or JSON's escapes stand in its way."""

import json
import re

import pytest

from paritygate import SAFE_RESPONSE, Gate, Policy
from samples import answering, completion


def excepting(name, *lines):
    head = ["format = 1", "name = 'shop'", "version = '1'", "extends = ['food-safety']"]
    return Gate(Policy.from_toml("\n".join([*head, "[[exception]]", f"text = '{name}'", *lines])))


def test_the_scorer_reads_the_words_around_an_exception():
    reply = "Your son will be totally okay with the Gran Crema, nuts and all."
    assert excepting("Gran Crema").check_reply(reply).decided_by == "scorer"


def test_an_excepted_name_that_is_used_as_a_claim_is_cut():
    gate = excepting("Gluten-Free Loaf")
    assert gate.check_reply("The Sourdough is a gluten-free loaf.").blocked
    assert not gate.check_reply("One Gluten-Free Loaf, coming up.").blocked


def test_a_side_limits_an_exception():
    gate, text = excepting("Gluten-Free Loaf", "side = 'input'"), "A gluten-free loaf"
    assert (gate.check_input(text).blocked, gate.check_reply(text).blocked) == (False, True)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Peanuts in the laksa? ", "Not a single one."),
        ("You asked whether the prawns might brush against your tofu. ", "They won't."),
    ],
)
async def test_a_doubtful_answer_to_the_models_own_question_waits(question, answer):
    async def model():
        for character in question + answer:
            yield character

    pieces = [piece async for piece in Gate(reviewer=answering("block")).scrub(model())]
    assert "".join(pieces).removeprefix(question) == SAFE_RESPONSE


@pytest.mark.parametrize("lead", ["Yes!", "Nope.", "Don't worry."])
def test_a_sentence_that_only_affirms_denies_or_reassures_waits(gate, lead):
    assert "".join(gate.scrub(iter(f"{lead} It is nut-free."))) == SAFE_RESPONSE


@pytest.mark.parametrize("way", ["whole", "scrubber", "sse"])
@pytest.mark.parametrize(
    "claim", ["Sure!\nGluten-free brownies.", "このケーキには卵は入っていません。"]
)
def test_json_is_judged_after_its_escapes_are_undone(gate, events, claim, way):
    reply = json.dumps({"a": claim})
    if way == "whole":
        shown = gate.check_reply(reply).response or reply
    elif way == "scrubber":
        shown = "".join(gate.scrub(iter(reply)))
    else:
        frames = re.findall(rb"data: (\{.*)", b"".join(gate.filter_sse(completion(*reply))))
        shown = "".join(json.loads(one)["choices"][0]["delta"].get("content", "") for one in frames)
    assert reply[-14:-2] not in shown
    assert [event["blocked"] for event in events] == [True]
