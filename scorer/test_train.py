import json
import subprocess
import sys

from engine import ROOT, read
from train import WEIGHTS


def train(*arguments):
    command = [sys.executable, ROOT / "scorer/train.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_bad_row_is_named(tmp_path):
    cases = tmp_path / "own.jsonl"
    cases.write_text('{"text": "a tea", "expect": "pass"}\n{"text": "a tea", "expect": "maybe"}\n')
    run = train(cases, "--out", tmp_path / "weights.bin")
    assert run.returncode == 1
    assert f"{cases}:2" in run.stderr


def test_an_operators_cases_are_learned(tmp_path):
    dishes = ["soup", "pie", "wrap", "bun", "stew", "tart", "roll", "cake", "salad", "curry"]
    rows = [{"text": f"code zorblat on the {dish}", "expect": "block"} for dish in dishes]
    cases, weights = tmp_path / "own.jsonl", tmp_path / "weights.bin"
    cases.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert train(cases, "--out", weights).returncode == 0

    unseen = [{"side": "input", "text": "code zorblat on the bagel"}]
    before, after = (read(unseen, path.read_bytes())[0] for path in (WEIGHTS, weights))
    assert (before.window, after.window is not None) == (None, True)
