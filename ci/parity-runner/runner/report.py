"""The table, and the first few differences of each runtime."""

import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from .case import Case
from .judge import Difference, Outcome
from .text import common_length

_WIDTH = 160


def table(cases: Sequence[Case], outcomes: Sequence[Outcome], safe_response_bytes: int) -> str:
    """Each cell counts the calls that matched both their label and the crate."""
    totals = Counter(case.group for case in cases)
    rows = [["", *(outcome.runtime for outcome in outcomes)]]
    failed = [Counter(cases[index].group for index in outcome.failures) for outcome in outcomes]
    for group, total in totals.items():
        cells = (f"{'FAIL ' * bool(f[group])}{total - f[group]}/{total}" for f in failed)
        rows.append([_printable(group), *cells])
    same = ("FAIL" if outcome.safe_response_fault else "identical" for outcome in outcomes)
    rows.append([f"safe response ({safe_response_bytes} bytes)", *same])
    for column, outcome in enumerate(outcomes, 1):
        for row in rows[1:] if outcome.no_answer else ():
            row[column] = "NO ANSWER"
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


def details(cases: Sequence[Case], outcomes: Sequence[Outcome], limit: int) -> Iterator[str]:
    crate = outcomes[0]
    for outcome in outcomes:
        if outcome.no_answer:
            yield f"{outcome.runtime} gave no answer:\n{textwrap.indent(outcome.no_answer, '  ')}"
        if outcome.safe_response_fault:
            yield f"{outcome.runtime}: {outcome.safe_response_fault}"
        # A fault that every runtime shares is listed once, under the crate.
        own = {
            index: differences
            for index, differences in outcome.failures.items()
            if outcome is crate or differences != crate.failures.get(index)
        }
        if any(each.field == "policy" and each.standard == "rust" for each in own.get(0, ())):
            yield f"{outcome.runtime} has another policy id: it is stale, so build it again"
        for index, differences in islice(own.items(), limit):
            yield _describe(outcome.runtime, cases[index], differences)
        if len(own) > limit:
            yield f"{outcome.runtime}: and {len(own) - limit} more"


def _describe(runtime: str, case: Case, differences: list[Difference]) -> str:
    lines = [f"{runtime}: {_printable(f'{case.group}, {case.id}')}"]
    if case.group.startswith("generated"):
        lines.append(f"  call: {json.dumps(case.call)}")
    for difference in differences:
        actual, wanted = json.dumps(difference.actual), json.dumps(difference.wanted)
        # Long values are shown from just before they part.
        start = max(0, common_length(actual, wanted) - _WIDTH // 2)
        actual, wanted = ("…" * bool(start) + v[start : start + _WIDTH] for v in (actual, wanted))
        lines.append(
            f"  {_printable(difference.field)}: {actual}\n    {difference.standard}: {wanted}"
        )
    return "\n".join(lines)


def _printable(name: str) -> str:
    """Ids come from case files, and must not drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)
