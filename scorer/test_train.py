import json
import subprocess
import sys

import numpy as np
from engine import BUCKETS, ROOT, Side, read
from train import WEIGHTS


def train(*arguments):
    command = [sys.executable, ROOT / "scorer/train.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def input_side(path):
    packed = path.read_bytes()
    bias, flag, block = np.frombuffer(packed, "<i2", 3, 1).tolist()
    steps, values = np.split(np.frombuffer(packed[packed.index(b"\n", 13) + 1 :], np.uint8), 2)
    weights = np.zeros(2 * BUCKETS, dtype=np.int64)
    weights[np.cumsum(steps, dtype=np.int64)] = values.view(np.int8)
    return Side(weights[:BUCKETS], bias, flag, block)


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

    unseen = read([{"side": "input", "text": "code zorblat on the bagel"}])
    sides = [input_side(path) for path in (WEIGHTS, weights)]
    assert [unseen.scores(side)[0] >= side.flag for side in sides] == [False, True]
