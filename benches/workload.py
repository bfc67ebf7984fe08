"""The texts that every host is timed on."""

from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path

from runner.case import CannotRun, Json
from runner.files import read_rows

_HEADER = 'format = 1\nname = "shop"\nversion = "1"\n'
_EXTENDS = _HEADER + 'extends = ["food-safety"]\n'
OWN_POLICY = _EXTENDS + 'response = "Please ask our staff."\nterms.allergen = ["rambutan"]\n'
PRIVACY = _HEADER + 'extends = ["food-safety", "privacy"]\n'
REGEX = (
    _EXTENDS + '[[rule]]\nid = "refund"\nside = "input"\naction = "block"\ncategory = "refund"\n'
    "regex = '\\brefund\\b.{0,30}guarantee'\n"
)
LONG_BYTES = 100_000


def rows_of(paths: Sequence[Path], source: str | None) -> list[Json]:
    rows = []
    for path in paths:
        for line, row in read_rows(path):
            if not isinstance(row.get("text"), str):
                raise CannotRun(f"{path}, line {line}: text must be a string")
            if source in (None, row.get("source")):
                rows.append(row)
    if all(row.get("side") == "reply" for row in rows):
        raise CannotRun("the cases hold no inputs")
    return rows


def long_text(messages: Sequence[str], is_clean: Callable[[str], bool]) -> str:
    lines, size = [], 0
    for text in cycle(filter(is_clean, messages)):
        if (size := size + len(text.encode()) + 1) > LONG_BYTES:
            break
        lines.append(text)
    return "\n".join(lines)


def repeated(unit: str, size: int = LONG_BYTES) -> str:
    return unit * max(1, size // len(unit.encode()))


def conversation(unit: str, turns: int) -> list[Json]:
    return [{"role": "user", "content": repeated(unit, LONG_BYTES // turns)}] * turns
