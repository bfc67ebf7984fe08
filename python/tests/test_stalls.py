"""No text under the size limit stalls a caller."""

import time
import timeit

import pytest

from paritygate import Gate

ORDINARY = "I would like a large latte and two croissants, please. "
GATE = Gate()


def one_text(unit):
    GATE.check_input((unit * 2**17)[: 2**17])


def many_turns(unit):
    GATE.check_messages([{"role": "user", "content": (unit * 512)[:512]}] * 20)


def cost(check, unit):
    return min(timeit.repeat(lambda: check(unit), timer=time.thread_time, number=1, repeat=3))


@pytest.mark.parametrize("check", [one_text, many_turns])
def test_a_repeated_term_costs_about_what_ordinary_text_does(check):
    # This is no speed target. It tells linear work from a stall, which is far past the bound.
    assert cost(check, "nut\n") < 100 * cost(check, ORDINARY)
