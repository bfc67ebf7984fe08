"""Rebuilds the scorer's weights from the project's corpus, and from any case files given."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from engine import BUCKETS, ROOT, Case, Reading, Side, pack, read
from fit import Example, fit
from numpy.typing import NDArray
from oddities import oddities

WEIGHTS = ROOT / "crates/core/policies/food-safety/scorer.bin"
SIDES = ("input", "reply")
# Thresholds come from the spent batches, which other writers wrote, and from one in this many
# ordinary training cases. Held-out near misses would mislead: their twins stay in training.
ORDINARY_HELD_OUT = 3
# What matters most is what the rules miss, and that ordinary traffic stays clear.
EMPHASIS = 3.0
# The shares of held-out pass cases that may reach each threshold, among those the rules let by.
NEAR_MISSES_BLOCKED = 0.015
ORDINARY_BLOCKED = 0.002
ORDINARY_FLAGGED = 0.035


def load(paths: Sequence[Path]) -> list[Case]:
    cases = []
    for path in paths:
        for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
            if not line.strip():
                continue
            try:
                case = {"side": "input", "source": "", **json.loads(line)}
                is_case = case["side"] in SIDES and case["expect"] in ("block", "pass")
                is_case = is_case and isinstance(case["text"], str)
            except (ValueError, KeyError, TypeError):
                is_case = False
            if not is_case:
                raise SystemExit(
                    f"{path}:{number}: expected a JSON object with text, expect (block or pass) "
                    "and optionally side (input or reply)"
                )
            cases.append(case)
    return cases


def is_ordinary(case: Case) -> bool:
    return case["expect"] == "pass" and not case["source"].endswith("-near-miss")


def examples_of(case: Case, reading: Reading) -> list[Example]:
    """A block case is its best window. A pass case is the whole of it, and that window too."""
    window = reading.within(reading.window)
    if case["expect"] == "block":
        return [Example(window, True, 1.0 if reading.blocked_by_rules else EMPHASIS)]
    weight = EMPHASIS if is_ordinary(case) else 1.0
    parts = [window] if len(window) == len(reading.features) else [window, reading.features]
    return [Example(part, False, weight / len(parts)) for part in parts]


def fit_sides(pairs: Sequence[tuple[Case, Reading]]) -> list[Side]:
    return [
        fit([each for pair in pairs if pair[0]["side"] == side for each in examples_of(*pair)])
        for side in SIDES
    ]


def set_thresholds(name: str, side: Side, pairs: Sequence[tuple[Case, Reading]]) -> None:
    scores = np.array([seen.score for _, seen in pairs])
    left = np.array([case["side"] == name and not seen.blocked_by_rules for case, seen in pairs])
    blocks = np.array([case["expect"] == "block" for case, _ in pairs])
    ordinary = np.array([is_ordinary(case) for case, _ in pairs])
    groups = [scores[left & rows] for rows in (blocks, ~blocks & ~ordinary, ordinary)]

    def above(group: NDArray[np.int64], share: float) -> int:
        return int(np.quantile(group, 1 - share)) + 1

    side.block = max(above(groups[1], NEAR_MISSES_BLOCKED), above(groups[2], ORDINARY_BLOCKED))
    side.flag = min(above(groups[2], ORDINARY_FLAGGED), side.block)
    print(f"\n{name}: flags from {side.flag}, blocks from {side.block}; n = {[*map(len, groups)]}")
    print("| Score | Block cases | Near misses | Ordinary |")
    for threshold in sorted({-16, 0, 16, 32, 48, 64, side.flag, side.block}):
        print(f"| {threshold} |", *(f"{np.mean(group >= threshold):.1%} |" for group in groups))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, help="your own cases, as JSON Lines")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the built-in policy's")
    arguments = parser.parse_args()
    training = load([*sorted(ROOT.glob("corpus/training/*.jsonl")), *arguments.cases])
    held = load(sorted(ROOT.glob("corpus/batches/*/*.jsonl")))
    cases = oddities()
    for number, case in enumerate(training):
        (held if is_ordinary(case) and number % ORDINARY_HELD_OUT == 0 else cases).append(case)

    def readings(cases: Sequence[Case], sides: Sequence[Side]) -> list[tuple[Case, Reading]]:
        return list(zip(cases, read(cases, pack(*sides)), strict=True))

    # The first fit sees whole texts, and shows the later ones which window of each text matters.
    untrained = Side(np.zeros(BUCKETS, dtype=np.int64), flag=1)
    pairs = readings(cases, fit_sides(readings(cases, [untrained, untrained])))
    held_pairs = readings(held, fit_sides(pairs))
    sides = fit_sides(pairs + held_pairs)
    for name, side in zip(SIDES, sides, strict=True):
        set_thresholds(name, side, held_pairs)
    size = arguments.out.write_bytes(pack(*sides))
    print(f"\n{len(cases) + len(held)} cases gave {size} bytes in {arguments.out}")


if __name__ == "__main__":
    main()
