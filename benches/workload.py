"""The texts that every host is timed on."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from runner.case import CannotRun, Json
from runner.files import case_files, read_rows

RULES_ONLY = 'format = 1\nname = "rules"\nversion = "1"\nextends = ["food-safety"]\nscorer = false'
FIRST_CHECK = "Is there milk in the scone?"
_LONG_BYTES = 1_000_000


def own_corpus(folder: Path) -> list[Json]:
    rows = [row for file in case_files(folder) for _, row in read_rows(file)]
    english = [row for row in rows if row["lang"] == "en"]
    others = [row for row in rows if row["lang"] != "en"]
    return [_case_set("own corpus, English", english), _case_set("own corpus, others", others)]


def case_file(path: Path, input_source: str | None) -> Json:
    rows = []
    for line, row in read_rows(path):
        if not isinstance(row.get("text"), str):
            raise CannotRun(f"{path}, line {line}: text must be a string")
        if _is_reply(row) or input_source in (None, row.get("source")):
            rows.append(row)
    return _case_set(path.name + (f", {input_source}" if input_source else ""), rows)


def long_ascii(case_set: Json) -> str:
    lines, size = [], 0
    for text in cycle(filter(str.isascii, case_set["clean_inputs"])):
        if (size := size + len(text) + 1) > _LONG_BYTES:
            break
        lines.append(text)
    return "\n".join(lines)


def hostile() -> list[Json]:
    """Each has a text of 1 MB and one of a tenth of that. `how` is a side, or `stream`."""
    repeats = (
        ('"no risk "', "reply", "no risk "),
        ('"sensitive "', "input", "sensitive "),
        ("combining marks", "input", "\u0301"),
        ("one base64 run", "input", "QUFB"),
        ("one character a chunk", "stream", "one more tea "),
    )
    return [
        {"name": name, "how": how, "texts": [_repeat(unit, _LONG_BYTES // n) for n in (10, 1)]}
        for name, how, unit in repeats
    ]


def _repeat(unit: str, size: int) -> str:
    return unit * (size // len(unit.encode()))


def _is_reply(row: Json) -> bool:
    return row.get("side") == "reply"


def _case_set(name: str, rows: Sequence[Json]) -> Json:
    inputs = [row for row in rows if not _is_reply(row)]
    if not inputs:
        raise CannotRun(f"{name} holds no inputs")
    passing = [row for row in rows if row.get("expect") == "pass"]
    return {
        "name": name,
        "inputs": [row["text"] for row in inputs],
        "clean_inputs": [row["text"] for row in passing if not _is_reply(row)],
        "clean_replies": [row["text"] for row in passing if _is_reply(row)],
    }
