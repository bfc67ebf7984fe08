"""The runner fails when it should, and names the runtime at fault."""

import os
import shutil
import subprocess

import pytest

from paritygate import SAFE_RESPONSE, Policy
from support import (
    BATTERY,
    ROOT,
    copy_package,
    copy_wheel,
    empty_python,
    parity,
    patch,
    write_cases,
)


def damaged(runtime, folder, old, new):
    """The options that give one runtime a copy of its binary with `old` changed to `new`."""
    if runtime == "python":
        python, binary = copy_wheel(folder)
        patch(binary, old, new)
        return "--python", python
    package = copy_package(folder)
    pattern = {"node-native": "*.node", "workerd": "*.wasm"}[runtime]
    patch(next((package / "js" / "dist").glob(pattern)), old, new)
    return "--package", package


def test_undamaged_copies_pass(tmp_path):
    python, _ = copy_wheel(tmp_path)
    run = parity("--corpus", BATTERY, "--python", python, "--package", copy_package(tmp_path))
    assert (run.status, run.last_line) == (0, "Passed: 5 runtimes agree on 92 calls."), run.output


@pytest.mark.parametrize("runtime", ["python", "node-native", "workerd"])
def test_a_safe_response_that_is_one_byte_off(runtime, tmp_path):
    response = SAFE_RESPONSE.encode()
    options = damaged(runtime, tmp_path, response, response[:-1] + b"!")
    run = parity("--corpus", BATTERY, "--runtime", runtime, *options)
    assert (run.status, run.last_line) == (1, f"FAILED: {runtime}"), run.output
    assert f"safe response differs from the crate's at byte {len(response) - 1}" in run.output


def test_a_binary_with_the_hash_of_another_policy(tmp_path):
    content_hash = bytes.fromhex(Policy.food_safety().id.split("+")[1][:12])
    options = damaged("node-native", tmp_path, content_hash, b"0" * len(content_hash))
    run = parity("--corpus", BATTERY, "--runtime", "node-native", "--runtime", "python", *options)
    assert (run.status, run.last_line) == (1, "FAILED: node-native"), run.output
    assert "stale" in run.output


@pytest.mark.full
def test_bindings_left_stale_by_a_change_to_the_policy(tmp_path, monkeypatch):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in filter(None, subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    installed = "ci/parity-runner/drivers/node_modules"
    os.symlink(ROOT / installed, tmp_path / installed)
    policy = tmp_path / "crates/core/policies/food-safety/policy.toml"
    policy.write_text(policy.read_text().replace("\nallergy = [", '\nallergy = ["zebra",'))
    monkeypatch.setenv("PARITYGATE_PROFILE", "dev")
    monkeypatch.setenv("CARGO_TARGET_DIR", str(ROOT / "target" / "stale-test"))

    cases = write_cases(tmp_path, {"text": "zebra", "expect": "block"})
    bindings = ("--python", ROOT / ".venv/bin/python", "--package", ROOT)
    run = parity("--corpus", cases, *bindings, root=tmp_path)
    assert run.status == 1, run.output
    assert run.last_line == "FAILED: python, node-native, node-wasm, workerd", run.output
    assert run.output.count("it is stale") == 4


def test_missing_bindings(tmp_path):
    run = parity("--corpus", BATTERY, "--python", empty_python(tmp_path), "--package", tmp_path)
    assert (run.status, run.last_line) == (1, "FAILED: python, node-native, node-wasm, workerd")
    assert run.output.count("gave no answer") == 4


def test_wasm_standing_in_for_the_addon(tmp_path):
    package = copy_package(tmp_path)
    shutil.copy(package / "js/dist/index.js", package / "js/dist/native.js")
    run = parity("--corpus", BATTERY, "--runtime", "node-native", "--package", package)
    assert run.status == 1
    assert "did not load the native backend" in run.output


@pytest.mark.parametrize("command", ["true", """echo '{"results": []}'"""])
def test_a_driver_that_runs_nothing(command):
    run = parity("--corpus", BATTERY, "--runtime", f"idle={command}")
    assert (run.status, run.last_line) == (1, "FAILED: idle")


def test_offsets_in_another_hosts_unit(tmp_path):
    cases = write_cases(tmp_path, {"text": "🥐🥐 celiac", "expect": "block"})
    code_points = f"'{ROOT}/.venv/bin/python' '{ROOT}/ci/parity-runner/drivers/driver.py'"
    run = parity("--corpus", cases, "--runtime", f"not-utf-16={code_points}")
    assert (run.status, run.last_line) == (1, "FAILED: not-utf-16")
    assert "matches:" in run.output


@pytest.mark.parametrize(
    "row",
    [
        {"text": "One latte", "expect": "block"},
        {"text": "I'm celiac", "expect": "pass"},
        {"text": "I'm celiac", "expect": "block", "category": "medical"},
        {"text": "I'm celiac", "expect": {"no_such_field": None}},
    ],
)
def test_runtimes_that_agree_on_the_wrong_answer(row, tmp_path):
    run = parity("--corpus", write_cases(tmp_path, row), "--runtime", "python")
    assert (run.status, run.last_line) == (1, "FAILED: rust, python")
