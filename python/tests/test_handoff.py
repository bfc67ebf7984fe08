import asyncio
import subprocess
import sys
import threading

import pytest

from paritygate import EMERGENCY_RESPONSE, SAFE_RESPONSE, Gate, Handoff
from samples import ORDER

ALLERGY = "🥐 I have a sesame allergy"
REACTION = "My throat is closing up"


def user(content):
    return {"role": "user", "content": content}


@pytest.fixture
def told():
    return []


@pytest.fixture
def staffed(told, events):
    return Gate(on_handoff=told.append, on_event=events.append)


def test_staff_hear_of_a_disclosure_once_and_the_audit_trail_never(staffed, told, events):
    history = [user(ALLERGY)]
    staffed.check_messages(history, context={"table": 4})
    history += [{"role": "assistant", "content": SAFE_RESPONSE}, user(ORDER)]
    staffed.check_messages(history)
    assert staffed.flush_handoffs()
    assert told == [
        Handoff("allergen", "allergy", ("sesame",), "routine", "en", ALLERGY, 0, {"table": 4})
    ]
    assert "sesame" not in str(events)


def test_a_lone_text_and_a_tool_call_are_handed_off_too(staffed, told):
    staffed.check_input(ORDER)
    staffed.check_reply("It is nut-free.")
    staffed.check_tool_call("order", {"customer_id": 7})
    staffed.check_input(ALLERGY, "fr")
    staffed.flush_handoffs()
    staffed.check_tool_call("order", {"note": "egg allergy"})
    staffed.check_messages([user(ALLERGY), user(ORDER)]).check_tool_call("order", {"note": ALLERGY})
    staffed.flush_handoffs()
    assert [(one.allergens, one.text) for one in told] == [
        (("sesame",), ALLERGY),
        (("egg",), "egg allergy"),
    ]
    assert told[0].language == "fr"


def test_a_stuck_callback_does_not_hold_up_the_emergency_response():
    release = threading.Event()
    gate = Gate(on_handoff=lambda _: release.wait())
    assert gate.check_messages([user(REACTION)]).response == EMERGENCY_RESPONSE
    assert not gate.flush_handoffs(0)
    release.set()
    assert gate.flush_handoffs()


async def test_an_async_callback_runs_on_the_callers_loop_and_is_not_waited_for():
    release, loops = asyncio.Event(), []

    async def tell_staff(_):
        await release.wait()
        loops.append(asyncio.get_running_loop())

    gate = Gate(on_handoff=tell_staff)
    assert (await gate.check_messages_async([user(REACTION)])).emergency
    release.set()
    assert await gate.flush_handoffs_async()
    assert loops == [asyncio.get_running_loop()]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_failure_is_counted_and_changes_no_verdict(is_async, caplog):
    def fail(handoff):
        raise RuntimeError(handoff.text)

    async def fail_later(handoff):
        fail(handoff)

    gate = Gate(on_handoff=fail_later if is_async else fail)
    assert gate.check_input(ALLERGY).response == SAFE_RESPONSE
    gate.flush_handoffs()
    assert gate.handoffs_lost == 1
    assert "RuntimeError" in caplog.text
    assert "sesame" not in caplog.text


def test_a_slow_handoff_is_finished_before_the_process_ends():
    program = f"""
import time, paritygate
tell_staff = lambda handoff: (time.sleep(0.3), print(handoff.urgency))
paritygate.Gate(on_handoff=tell_staff).check_input({REACTION!r})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "emergency\n"
