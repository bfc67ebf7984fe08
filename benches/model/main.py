"""Times a gate with a model beside ONNX Runtime with the same weights, on one thread.

Run it from the repository root, after release builds of the bindings:

    .venv/bin/uv pip install --python .venv onnx onnxruntime "tokenizers<1"
    .venv/bin/python benches/model/main.py
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from twin import Twin

from paritygate import Gate, Model

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parents[1]
_ROUNDS = 5
_WINDOW = 96
# The twin's scores must be the gate's, give or take their different rounding.
_MOST_POINTS_APART = 8


def _fastest(check: Callable[[str], object], text: str) -> float:
    times = []
    for _ in range(_ROUNDS):
        started = time.perf_counter()
        check(text)
        times.append(time.perf_counter() - started)
    return min(times) * 1000


def _resident_megabytes() -> float:
    """Linux only."""
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) * 1024 / 1e6


def _yardstick(data: bytes) -> Callable[[str], float]:
    twin, options = Twin(data), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(twin.graph, options)

    def score(text: str) -> float:
        pieces = np.array([[0, *twin.tokenizer.encode(text).ids[: _WINDOW - 2], 1]])
        feed = {"pieces": pieces, "positions": np.arange(pieces.size)[None]}
        return float(session.run(None, feed)[0][0, 0]) * 16

    return score


def _messages(count: int) -> Sequence[str]:
    lines = (_ROOT / "corpus/batches/4/en.jsonl").read_text("utf-8").splitlines()
    texts = [row["text"] for row in map(json.loads, lines) if row["side"] == "input"]
    return texts[:: max(len(texts) // count, 1)][:count]


def main() -> None:
    parser = argparse.ArgumentParser(description="Times a model beside ONNX Runtime.")
    parser.add_argument("--model", type=Path, default=_ROOT / "models/food-safety.bin")
    parser.add_argument("--messages", type=int, default=100, metavar="N")
    parser.add_argument("--no-node", action="store_true", help="time only Python")
    options = parser.parse_args()
    data, texts = options.model.read_bytes(), _messages(options.messages)

    Gate().check_input(texts[0])
    before, started = _resident_megabytes(), time.process_time()
    gate = Gate(model=Model.from_bytes(data))
    load, memory = (time.process_time() - started) * 1000, _resident_megabytes() - before

    yardstick = _yardstick(data)
    scored = [(text, gate.check_input(text).score) for text in texts]
    apart = [abs(yardstick(text) - score) for text, score in scored if score is not None]
    if apart and statistics.median(apart) > _MOST_POINTS_APART:
        raise SystemExit("ONNX Runtime is not running the same model")
    pairs = [(_fastest(yardstick, text), _fastest(gate.check_input, text)) for text in texts]
    theirs, ours = (statistics.mean(times) for times in zip(*pairs, strict=True))
    rows = {"Python": {"message": ours, "load": load, "memory": memory}}
    for entry in () if options.no_node else ("paritygate/native", "paritygate"):
        command = ["node", str(_HERE / "host.js"), entry, str(options.model)]
        answer = subprocess.check_output(command, input=json.dumps(texts), text=True)
        rows[f"Node, {entry}"] = json.loads(answer)

    print("| Runtime | A message | Over ONNX Runtime | Load | Memory |\n|---|---|---|---|---|")
    print(f"| ONNX Runtime {onnxruntime.__version__} | {theirs:.1f} ms | 1 | | |")
    for name, row in rows.items():
        cells = f"{row['message']:.1f} ms | {row['message'] / theirs:.2f} | {row['load']:.0f} ms"
        print(f"| {name} | {cells} | {row['memory']:.0f} MB |")


if __name__ == "__main__":
    main()
