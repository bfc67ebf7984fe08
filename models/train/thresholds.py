"""Sets thresholds on cases that training never saw, with the core running rules and model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from cases import SIDES, Case
from export import pack
from numpy.typing import NDArray

from paritygate import Gate, Model

NEVER = 1 << 20
# The shares of held-out pass cases that the model may add to what the rules stop.
NEAR_MISSES_BLOCKED = 0.015
ORDINARY_BLOCKED = 0.003
ORDINARY_FLAGGED = 0.01
# 16 points are one logit, so it must be about 90% sure before a customer is sent to call for help.
EMERGENCY = 36


@dataclass
class Groups:
    """One side's scores, among the cases that the rules let by."""

    blocks: NDArray[np.int64]
    near_misses: NDArray[np.int64]
    ordinary: NDArray[np.int64]


def score(sections: bytes, cases: Sequence[Case]) -> list[int | None]:
    """Each case's highest window, or `None` where a rule blocks it."""
    gate = Gate(model=Model.from_bytes(pack(sections, [-NEVER, NEVER, -NEVER, NEVER, NEVER])))
    checks = {"input": gate.check_input, "reply": gate.check_reply}
    verdicts = (checks[case.side](case.text) for case in cases)
    return [None if v.blocked else -NEVER if v.score is None else v.score for v in verdicts]


def group(side: str, cases: Sequence[Case], scores: Sequence[int | None]) -> Groups:
    found: list[list[int]] = [[], [], []]
    for case, points in zip(cases, scores, strict=True):
        if case.side == side and points is not None:
            found[0 if case.blocks else 1 if case.is_near_miss else 2].append(points)
    return Groups(*(np.array(points, dtype=np.int64) for points in found))


def above(scores: NDArray[np.int64], share: float) -> int:
    return int(np.floor(np.quantile(scores, 1 - share))) + 1


def on_both_sides(cases: Sequence[Case]) -> list[Case]:
    """Few public texts are replies: too few to place a share as small as `ORDINARY_BLOCKED`."""
    harmless = [case for case in cases if case.is_real and not case.blocks]
    swapped = [replace(case, side=side) for case in harmless for side in SIDES if side != case.side]
    return [*cases, *swapped]


def choose(sections: bytes, cases: Sequence[Case]) -> list[int]:
    """Prints each side's curve, and returns the thresholds in the file's order."""
    cases = on_both_sides(cases)
    scores, chosen = score(sections, cases), []
    for side in SIDES:
        groups = group(side, cases, scores)
        block = max(
            above(groups.near_misses, NEAR_MISSES_BLOCKED), above(groups.ordinary, ORDINARY_BLOCKED)
        )
        flag = min(above(groups.ordinary, ORDINARY_FLAGGED), block)
        chosen += [flag, block]
        columns = groups.blocks, groups.near_misses, groups.ordinary
        print(f"\n{side}: flags from {flag}, blocks from {block}; n = {[*map(len, columns)]}")
        print("| Score | Block cases | Near misses | Ordinary |")
        for threshold in sorted({-48, -24, 0, 24, 48, 64, flag, block}):
            print(f"| {threshold} |", *(f"{np.mean(each >= threshold):.1%} |" for each in columns))
    return [*chosen, EMERGENCY]
