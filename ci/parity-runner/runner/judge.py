"""Holds one runtime's results against the labels, the crate's results and the stream promise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from .case import Case, Json
from .observe import checked_text, comparable, labelled_fields
from .runtimes import Runtime
from .text import Unit, common_length, well_formed

_MISSING = "(missing)"


@dataclass(frozen=True)
class Difference:
    """`standard` names what set `wanted`: the label, the crate or the stream promise."""

    field: str
    actual: object
    standard: str
    wanted: object


@dataclass
class Outcome:
    """How one runtime did. `failures` is keyed by the index of the case."""

    runtime: str
    no_answer: str | None = None
    safe_response_fault: str | None = None
    failures: dict[int, list[Difference]] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return not (self.no_answer or self.safe_response_fault or self.failures)


class Judge:
    def __init__(self, cases: Sequence[Case], reference: Json) -> None:
        """`reference` is the crate's answer. Runtimes that all equal it equal each other."""
        self._cases = cases
        self.safe_response = bytes.fromhex(reference["safe_response"])
        self._texts = list(map(checked_text, cases, reference["results"]))
        for result in reference["results"]:
            result.pop("text", None)
        self._reference = [
            comparable(result, text, Unit.BYTES)
            for result, text in zip(reference["results"], self._texts, strict=True)
        ]
        # A result that equals the crate's has the crate's faults, so these are found once.
        self._shared_faults = list(map(_faults, cases, self._reference, self._texts))

    def judge(self, runtime: Runtime, answer: Json) -> Outcome:
        outcome = Outcome(runtime.name, safe_response_fault=self._compare_safe_response(answer))
        for index, result in enumerate(answer["results"]):
            differences = self._differences(index, result, runtime.unit)
            if differences := differences or self._shared_faults[index]:
                outcome.failures[index] = differences
        return outcome

    def _differences(self, index: int, result: Json, unit: Unit) -> list[Difference]:
        try:
            actual = comparable(result, self._texts[index], unit)
        except (TypeError, ValueError, LookupError, AttributeError):
            return [Difference("result", result, "rust", self._reference[index])]
        wanted = self._reference[index]
        if _same(actual, wanted):
            return []
        pairs = (
            (key, actual.get(key, _MISSING), wanted.get(key, _MISSING)) for key in actual | wanted
        )
        return [
            Difference(key, got, "rust", want) for key, got, want in pairs if not _same(got, want)
        ]

    def _compare_safe_response(self, answer: Json) -> str | None:
        actual, wanted = bytes.fromhex(answer.get("safe_response", "")), self.safe_response
        if actual == wanted:
            return None
        at = common_length(actual, wanted)
        return f"the safe response differs from the crate's at byte {at}"


def _same(left: object, right: object) -> bool:
    """As `==`, except that a field of 1 is not one of true."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left == right and all(type(value) is type(right[key]) for key, value in left.items())
    return left == right and type(left) is type(right)


def _faults(case: Case, fields: Json, text: str | None) -> list[Difference]:
    observed = labelled_fields(case, fields, text)
    standards = (("label", case.expect.items()), ("promised", _promises(case, observed)))
    return [
        Difference(key, observed.get(key, _MISSING), standard, wanted)
        for standard, expectations in standards
        for key, wanted in expectations
        if observed.get(key, _MISSING) != wanted
    ]


def _promises(case: Case, observed: Json) -> Iterator[tuple[str, object]]:
    """What holds with or without a label, as fields and their values."""
    if "error" not in case.expect and case.call["kind"] in ("check", "stream"):
        yield "error", None
    # A redacted reply differs from its text, so only its label can say what comes out.
    if "pieces" not in observed or any(m["action"] == "redact" for m in observed["matches"]):
        return
    text = well_formed(case.text or "")
    if observed["cut"]:
        blocking = [match["start"] for match in observed["matches"] if match["action"] == "block"]
        before_cut = text[: min([len(observed["sent"]), *blocking])]
        yield "output", before_cut + observed["response"]
    else:
        yield "output", text[: len(observed["output"])] if case.call["abort"] else text
