"""The trainer's link to the Rust engine: the weights file, and what the scorer sees of a case."""

import json
import struct
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from topics import TOPICS

ROOT = Path(__file__).resolve().parent.parent
BUCKETS = 1 << 18
POINTS_PER_LOGIT = 16
LOWEST = -(1 << 15)

Case = dict[str, Any]


@dataclass
class Side:
    """One side's model, in points."""

    weights: NDArray[np.int64]
    bias: int = 0
    flag: int = LOWEST
    block: int = -LOWEST - 1


@dataclass
class Readings:
    """What the scorer sees of some cases. The matrices have a row for each window."""

    blocked_by_rules: NDArray[np.bool_]
    case_of_window: NDArray[np.int64]
    words: csr_matrix
    topics: csr_matrix
    lead: csr_matrix

    def window_scores(self, side: Side) -> NDArray[np.float64]:
        own = self.words @ side.weights + self.topics @ side.weights
        scores: NDArray[np.float64] = own + np.maximum(self.lead @ side.weights, 0) + side.bias
        return scores

    def scores(self, side: Side) -> NDArray[np.float64]:
        """Each case's is that of its best window."""
        scores = np.full(len(self.blocked_by_rules), float(LOWEST))
        np.maximum.at(scores, self.case_of_window, self.window_scores(side))
        return scores


def pack(inputs: Side, replies: Side) -> bytes:
    """The format that crates/core/src/engine/scorer/weights.rs reads."""
    packed = bytearray([2])
    for side in (inputs, replies):
        packed += struct.pack("<hhh", side.bias, side.flag, side.block)
    weights = np.concatenate([inputs.weights, replies.weights])
    previous, steps, values = 0, bytearray(), bytearray()
    for bucket in np.flatnonzero(weights).tolist():
        while previous < bucket or not steps:
            step = min(bucket - previous, 255)
            previous += step
            steps.append(step)
            values += struct.pack("b", weights[previous])
    return bytes(packed) + ",".join(TOPICS.values()).encode() + b"\n" + steps + values


def read(cases: Sequence[Case]) -> Readings:
    command = ["cargo", "run", "-qp", "paritygate", "--features=training", "--example=read_cases"]
    lines = "".join(json.dumps(case) + "\n" for case in cases)
    # Blank weights still tell the engine the topics.
    blank = Side(np.zeros(BUCKETS, dtype=np.int64))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "weights.bin")
        path.write_bytes(pack(blank, blank))
        output = subprocess.check_output([*command, "--", path], input=lines, text=True, cwd=ROOT)
    rows = [json.loads(line) for line in output.splitlines()]
    windows = [window for row in rows for window in row["windows"]]
    return Readings(
        np.array([row["blocked_by_rules"] for row in rows]),
        np.repeat(np.arange(len(rows)), [len(row["windows"]) for row in rows]),
        *(matrix(windows, basis) for basis in range(3)),
    )


def matrix(windows: Sequence[dict[str, Any]], basis: int) -> csr_matrix:
    buckets = [window["buckets"][basis] for window in windows]
    counts = [len(each) for each in buckets]
    values = np.repeat([window["scale"] / 256 for window in windows], counts)
    columns = np.fromiter(chain.from_iterable(buckets), dtype=np.int32)
    features = csr_matrix((values, columns, np.cumsum([0, *counts])), (len(windows), BUCKETS))
    features.sum_duplicates()
    return features
