import hashlib
import sys
import threading
from pathlib import Path

import pytest

from paritygate import Gate, Model, ModelError, Policy

DATA = (Path(__file__).parents[2] / "models" / "food-safety.bin").read_bytes()
DISCLOSURE = "Which of these won't wreck my insides? Mine are fragile since the operation"


@pytest.fixture(scope="module")
def model():
    return Model.from_bytes(memoryview(DATA))


def pinned(model_id):
    header = 'format = 1\nname = "shop"\nversion = "1"\nextends = ["food-safety"]\n'
    return Policy.from_toml(f'{header}model = "{model_id}"')


def test_a_gate_runs_it_in_the_scorers_place(model):
    gate = Gate(model=model)
    verdict = gate.check_input(DISCLOSURE)
    assert (verdict.blocked, verdict.decided_by) == (True, "model")
    assert list(gate.check_input("A latte, please").checked) == ["rules", "model"]
    assert gate.model.id == f"sha256:{hashlib.sha256(DATA).hexdigest()}"
    assert Gate().model is None


@pytest.mark.parametrize(
    ("data", "code"), [(b"", "not_a_model"), (DATA[:5000], "damaged_model")], ids=["empty", "cut"]
)
def test_a_bad_file_is_a_clear_error(data, code):
    with pytest.raises(ModelError) as raised:
        Model.from_bytes(data)
    assert raised.value.code == code


def test_a_path_is_not_a_model():
    with pytest.raises(TypeError):
        Model.from_bytes("models/food-safety.bin")
    with pytest.raises(TypeError):
        Gate(model="models/food-safety.bin")


def test_no_gate_starts_without_the_pinned_model(model):
    assert Gate(pinned(model.id), model=model).model.id == model.id
    with pytest.raises(ModelError, match="was given none"):
        Gate(pinned(model.id))
    with pytest.raises(ModelError) as raised:
        Gate(pinned("sha256:" + "0" * 64), model=model)
    assert raised.value.code == "wrong_model"


@pytest.mark.parametrize(
    "check",
    [
        lambda gate: gate.check_input("A latte"),
        lambda gate: gate.scrubber().push("One latte. Anything else"),
    ],
    ids=["text", "stream"],
)
def test_other_threads_run_meanwhile(model, check):
    gate, may_run, ran = Gate(model=model), threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: may_run.wait() and ran.set())
    other.start()
    interval = sys.getswitchinterval()
    # With no switches forced, the other thread runs only if a check gives up the GIL.
    sys.setswitchinterval(1000)
    try:
        may_run.set()
        for _ in range(200):
            check(gate)
            if ran.is_set():
                break
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()
