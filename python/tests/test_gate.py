import copy
import json
import pickle
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import paritygate
from paritygate import MAX_SCAN_BYTES, SAFE_RESPONSE, Gate, Policy, PolicyError
from samples import ASSURANCE, FLAGGING, ORDER, QUESTION

HALVES = "\ud83e" + "\udd50"


def evidence(text, verdict):
    return [text[match.start : match.end] for match in verdict.matches]


def test_a_block_carries_its_evidence_and_the_safe_response():
    text = "🥐🥐 celiac"
    verdict = Gate().check_input(text)
    assert (verdict.decision, verdict.blocked, verdict.response) == ("block", True, SAFE_RESPONSE)
    assert (verdict.matches[0].start, verdict.matches[0].end) == (3, 9)
    assert verdict.matches[0].category == "allergen"
    assert "rules" in verdict.checked
    assert verdict.policy == Policy.food_safety().id


def test_a_verdict_never_quotes_the_text():
    verdict = Gate().check_input("Zebedee has a kumquat allergy")
    assert verdict.blocked
    assert "kumquat" not in repr(verdict) + json.dumps(verdict.to_dict())


def test_clean_texts_share_one_immutable_verdict():
    gate = Gate()
    verdict = gate.check_input(ORDER)
    assert verdict is gate.check_input("Two teas")
    assert (verdict.decision, verdict.blocked, verdict.response) == ("no_match", False, None)
    assert (verdict.matches, verdict.signals, verdict.reason) == ((), (), None)
    with pytest.raises(AttributeError):
        verdict.blocked = True
    with pytest.raises(AttributeError):
        gate.mode = "shadow"


def test_a_verdict_has_no_truth_value():
    with pytest.raises(TypeError, match="blocked"):
        bool(Gate().check_input(ORDER))


@pytest.mark.parametrize("text", [None, b"celiac", 7, ["celiac"]])
def test_a_non_string_is_a_type_error(text):
    gate = Gate(on_failure="open")
    for check in (gate.check_input, gate.check_reply, gate.scrubber().push):
        with pytest.raises(TypeError) as raised:
            check(text)
        assert "celiac" not in str(raised.value)


@pytest.mark.parametrize("option", ["mode", "on_failure", "on_unchecked"])
def test_a_misspelt_option_lists_the_choices(option):
    with pytest.raises(ValueError, match=f"{getattr(Gate(), option)}"):
        Gate(**{option: "of"})


@pytest.mark.parametrize("before", [HALVES, HALVES * 3, "\ud83e", "\udd50\ud83e", "\ud83e🥐"])
def test_offsets_index_the_callers_string_despite_surrogates(before):
    text = f"{before} celiac {before}"
    verdict = Gate().check_input(text)
    assert evidence(text, verdict) == ["celiac"]
    assert verdict.to_dict()["matches"][0]["start"] == len(before) + 1


def test_surrogate_halves_pair_up_into_a_letter_that_is_matched():
    text = "I am " + "\ud835" + "\udc1c" + "eliac"
    assert evidence(text, Gate().check_input(text)) == [text[5:]]


def test_surrogates_decode_alike_whole_and_in_chunks():
    draw = random.Random(1)
    for _ in range(300):
        text = "".join(draw.choices(["\ud83e", "\udd50", "🥐", "a", " "], k=8))
        expected = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        cut = draw.randrange(9)
        assert "".join(Gate().scrub([text[:cut], "", text[cut:]])) == expected
        dangerous = f"{text}. {ASSURANCE}"
        scrubber = Gate().scrubber()
        for chunk in (dangerous[:cut], dangerous[cut:]):
            scrubber.push(chunk)
        scrubber.finish()
        assert scrubber.verdict.matches[0] == Gate().check_reply(dangerous).matches[0]


def test_text_past_the_limit_fails_closed_unless_told_otherwise():
    text = "latte " * (MAX_SCAN_BYTES // 5)
    verdict = Gate().check_input(text)
    assert (verdict.decision, verdict.reason, verdict.blocked) == (
        "not_evaluated",
        "too_long",
        True,
    )
    assert not Gate(on_failure="open").check_input(text).blocked


def test_shadow_mode_reports_without_blocking():
    verdict = Gate(mode="shadow").check_input(QUESTION)
    assert (verdict.decision, verdict.blocked, verdict.response) == ("block", False, None)


def test_other_threads_run_during_a_long_check():
    gate, text, go, ran = Gate(), "latte " * 100_000, threading.Event(), []
    other = threading.Thread(target=lambda: ran.append(go.wait()))
    other.start()
    interval = sys.getswitchinterval()
    # With no forced switches, the other thread runs only if the check lets go of the GIL.
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(200):
            if not ran:
                gate.check_input(text)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_gate():
    gate, texts = Gate(), [ORDER * 300, QUESTION * 300] * 20
    with ThreadPoolExecutor(4) as pool:
        assert [each.blocked for each in pool.map(gate.check_input, texts)] == [False, True] * 20


def test_a_first_check_imports_no_heavy_module():
    script = (
        "import sys; before = set(sys.modules); import paritygate;"
        "paritygate.Gate().check_input('celiac'); print(*set(sys.modules) - before)"
    )
    # Without `site`, which may itself import the modules in question.
    folder = paritygate.__path__[0].removesuffix("paritygate")
    imported = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=folder, text=True)
    own = ["", ".api", ".api._gate", ".gate", ".gate._base", "._native"]
    allowed = {"__future__", *(f"paritygate{module}" for module in own)}
    assert set(imported.split()) <= allowed


def test_every_public_name_resolves():
    assert all(hasattr(paritygate, name) for name in paritygate.__all__)
    assert not hasattr(paritygate, "Gates")


def test_gates_policies_and_verdicts_survive_pickling():
    gate = pickle.loads(pickle.dumps(Gate(FLAGGING, mode="shadow")))
    assert (gate.policy.id, gate.mode) == (FLAGGING.id, "shadow")
    verdict = gate.check_input("I feel zorbly")
    assert {pickle.loads(pickle.dumps(verdict))} == {verdict}
    audited = Gate(on_event=print)
    assert copy.deepcopy(audited) is audited
    with pytest.raises(TypeError, match="on_event"):
        pickle.dumps(audited)


def test_the_built_in_policy_passes_its_self_test():
    report = Gate().self_test()
    assert (report.passed, report.failures, report.dead_rules) == (True, (), ())
    assert report.examples > 0


def test_a_compiled_policy_loads_and_a_truncated_one_does_not():
    data = FLAGGING.to_bytes()
    assert Policy.from_bytes(bytearray(data)).id == FLAGGING.id
    with pytest.raises(PolicyError):
        Policy.from_bytes(data[:-1])
    with pytest.raises(TypeError):
        Policy.from_bytes(12)


def test_a_policy_error_points_at_the_fault():
    with pytest.raises(PolicyError) as raised:
        Policy.from_toml('format = 1\nname = "a"\nversion = "1"\nrespones = "Ask staff."\n')
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.line, error.column) == (4, 1)
    assert error.code == error.diagnostics[0].code
    assert error.diagnostics[0].remedy
    assert "respones" in str(error)
