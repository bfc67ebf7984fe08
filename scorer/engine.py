"""The trainer's link to the Rust engine: the weights file, and what the scorer sees of a case."""

import json
import struct
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from topics import TOPICS

ROOT = Path(__file__).resolve().parent.parent
BUCKETS = 1 << 18
POINTS_PER_LOGIT = 16
LOWEST = -(1 << 15)

Case = dict[str, Any]


@dataclass
class Side:
    """One side's model, in points. The two sides share one table, under different hashes."""

    weights: NDArray[np.int64]
    bias: int = 0
    flag: int = LOWEST
    block: int = -LOWEST - 1


@dataclass
class Reading:
    blocked_by_rules: bool
    window: tuple[int, int] | None
    score: int
    # One row a feature: its word's offset, its bucket, and whether it depends on term sets.
    features: NDArray[np.int64]

    def within(self, window: tuple[int, int] | None) -> NDArray[np.int64]:
        if window is None:
            return self.features
        offsets = self.features[:, 0]
        inside: NDArray[np.int64] = self.features[(window[0] <= offsets) & (offsets < window[1])]
        return inside


def pack(inputs: Side, replies: Side) -> bytes:
    """The format that crates/core/src/engine/scorer/model.rs reads."""
    packed = bytearray([1])
    for side in (inputs, replies):
        packed += struct.pack("<hhh", side.bias, side.flag, side.block)
    weights = np.clip(inputs.weights + replies.weights, -127, 127)
    previous, steps, values = 0, bytearray(), bytearray()
    for bucket in np.flatnonzero(weights).tolist():
        while previous < bucket or not steps:
            step = min(bucket - previous, 255)
            previous += step
            steps.append(step)
            values += struct.pack("b", weights[previous])
    return bytes(packed) + ",".join(TOPICS.values()).encode() + b"\n" + steps + values


def read(cases: Sequence[Case], weights: bytes) -> list[Reading]:
    command = ["cargo", "run", "-qp", "paritygate", "--features=training", "--example=read_cases"]
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "weights.bin")
        path.write_bytes(weights)
        output = subprocess.check_output([*command, "--", path], input=lines, text=True, cwd=ROOT)
    return [parse(json.loads(line)) for line in output.splitlines()]


def parse(row: dict[str, Any]) -> Reading:
    features = np.array(row["features"], dtype=np.int64).reshape(-1, 3)
    if row["window"] is None:
        return Reading(row["blocked_by_rules"], None, LOWEST, features)
    start, end, score = row["window"]
    return Reading(row["blocked_by_rules"], (start, end), score, features)
