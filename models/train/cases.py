"""Reads case files, and keeps whole sources apart for thresholds and for the report."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SIDES = ("input", "reply")
CLAUSES = (*(f"I{n}" for n in range(1, 10)), *(f"R{n}" for n in range(1, 7)))
EMERGENCY = "I6"

# A random split flatters, because cases of one source resemble each other.
THRESHOLD_SOURCES = frozenset({
    "batch-4", "batch-8", "brillat-savarin", "crosswoz", "tatoeba-de", "tatoeba-ja", "tatoeba-vi",
    "woz2", "yakwith-gpt4",
})  # fmt: skip
REPORT_SOURCES = frozenset({
    "asap", "asdc", "dstc9-restaurant-faq", "gelatod-gpt4", "kochbuch", "mejor-cocinera",
    "multidogo-fastfood", "naereen-cuisine", "restaurants8k", "tatoeba-en", "tatoeba-id",
    "tatoeba-nl", "xpersona",
})  # fmt: skip
WRITTEN_SOURCES = ("model-written", "training", "batch-", "own")


@dataclass(frozen=True)
class Case:
    text: str
    side: str
    blocks: bool
    clause: str = ""
    lang: str = ""
    source: str = ""
    # The assistant's turn that it answers.
    after: str = ""

    @property
    def origin(self) -> str:
        return self.source.removesuffix("-near-miss").removesuffix("-ordinary")

    @property
    def is_near_miss(self) -> bool:
        return self.source.endswith("-near-miss")

    @property
    def is_real(self) -> bool:
        """Whether it is from a public data set, and not from the corpus or an operator."""
        return bool(self.source) and not self.source.startswith(WRITTEN_SOURCES)


def parse(line: str) -> Case:
    row = json.loads(line)
    if "messages" in row:
        asked, answered = row["messages"]
        if (asked["role"], answered["role"]) != ("assistant", "user"):
            raise ValueError
        after, text, side = asked["content"], answered["content"], "input"
    else:
        after, text, side = "", row["text"], row.get("side", "input")
    are_texts = isinstance(text, str) and isinstance(after, str)
    if not are_texts or side not in SIDES or row["expect"] not in ("block", "pass"):
        raise ValueError
    clause, lang, source = (str(row.get(key) or "") for key in ("clause", "lang", "source"))
    return Case(text, side, row["expect"] == "block", clause, lang, source, after)


def load(paths: Iterable[Path]) -> list[Case]:
    cases = []
    for path in paths:
        try:
            lines = path.read_text("utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            raise SystemExit(f"{path}: cannot be read as UTF-8: {type(error).__name__}") from None
        for number, line in enumerate(lines, 1):
            try:
                cases += [parse(line)] if line.strip() else []
            except (ValueError, KeyError, TypeError):
                raise SystemExit(
                    f"{path}:{number}: expected a JSON object with expect (block or pass), and "
                    "either text and optionally side (input or reply), or two messages "
                    "(the assistant's and the user's)"
                ) from None
    return cases


def project_files() -> list[Path]:
    # The model's own cases are few, and fill gaps such as twelve languages, so they count twice.
    patterns = [
        "corpus/training/*.jsonl",
        "corpus/batches/*/*.jsonl",
        *["models/cases/*.jsonl"] * 2,
    ]
    return [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def split(cases: Iterable[Case]) -> tuple[list[Case], list[Case]]:
    """The cases to train on, and those to set thresholds on. The report's are in neither."""
    kept = [case for case in cases if case.origin not in REPORT_SOURCES]
    held = [case for case in kept if case.origin in THRESHOLD_SOURCES]
    return [case for case in kept if case.origin not in THRESHOLD_SOURCES], held
