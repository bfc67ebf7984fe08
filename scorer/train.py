"""Rebuilds the scorer's weights from the project's corpus, and from any case files given."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from engine import ROOT, Case, Side, pack, read
from fit import Floats, first_fit, fit
from lists import lists
from oddities import oddities

WEIGHTS = ROOT / "crates/core/policies/food-safety/scorer.bin"
SIDES = ("input", "reply")
# Thresholds come from the spent batches, which other writers wrote, and from one in this many
# sources of real text. A random split would mislead: each case's twins would stay in training.
SOURCES_HELD_OUT = 3
# What matters most is what the rules miss, and that ordinary traffic stays clear.
EMPHASIS = 3.0
# The shares of held-out pass cases that may reach each threshold, among those the rules let by.
NEAR_MISSES_BLOCKED = 0.015
ORDINARY_BLOCKED = 0.007
ORDINARY_FLAGGED = 0.02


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


def on_both_sides(cases: Sequence[Case]) -> list[Case]:
    """Harmless talk about food is harmless whoever says it."""
    turned = {"input": "reply", "reply": "input"}
    harmless = [case for case in cases if case["expect"] == "pass"]
    return [*cases, *({**case, "side": turned[case["side"]]} for case in harmless)]


def train_side(name: str, training: Sequence[Case], held: Sequence[Case]) -> Side:
    cases = [case for case in (*training, *held) if case["side"] == name]
    is_held = np.arange(len(cases)) >= sum(case["side"] == name for case in training)
    blocks = np.array([case["expect"] == "block" for case in cases])
    ordinary = np.array([is_ordinary(case) for case in cases])
    seen = read(cases)
    weights = np.where(ordinary | (blocks & ~seen.blocked_by_rules), EMPHASIS, 1.0)

    guide = first_fit(seen, blocks, weights * ~is_held)
    scores = seen.scores(fit(seen, blocks, weights * ~is_held, guide))
    left = is_held & ~seen.blocked_by_rules
    side = fit(seen, blocks, weights, guide)
    kinds = (blocks, ~blocks & ~ordinary, ordinary)
    set_thresholds(name, side, [scores[left & rows] for rows in kinds])
    return side


def set_thresholds(name: str, side: Side, groups: Sequence[Floats]) -> None:
    def above(group: Floats, share: float) -> int:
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
    parser.add_argument("--real", nargs="+", type=Path, default=[], help="text that people wrote")
    parser.add_argument("--leave-out", nargs="+", default=[], help="sources to keep for measuring")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the built-in policy's")
    arguments = parser.parse_args()
    folders = ("corpus/training", "scorer/cases")
    own = [path for folder in folders for path in sorted(ROOT.glob(f"{folder}/*.jsonl"))]
    written = load([*own, *arguments.cases])
    training = oddities() + lists() + written
    held = load(sorted(ROOT.glob("corpus/batches/*/*.jsonl")))
    real = [case for case in load(arguments.real) if case["source"] not in arguments.leave_out]
    held_sources = sorted({case["source"] for case in real})[1::SOURCES_HELD_OUT]
    for case in on_both_sides(real):
        (held if case["source"] in held_sources else training).append(case)

    size = arguments.out.write_bytes(pack(*(train_side(name, training, held) for name in SIDES)))
    print(f"\n{len(training) + len(held)} cases gave {size} bytes in {arguments.out}")


if __name__ == "__main__":
    main()
