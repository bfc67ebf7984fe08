"""The package's exceptions. Each has a stable `code`, and none quotes customer text."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostic:
    """One fault or warning in a policy. Lines and columns count from 1."""

    code: str
    message: str
    remedy: str
    line: int | None
    column: int | None

    def __str__(self) -> str:
        place = "" if self.line is None else f"line {self.line}, column {self.column}: "
        return f"{place}{self.message} ({self.remedy})"


class _CodedError(ValueError):
    """Keeps every argument in `args`, so that it pickles, and prints only the message."""

    code: str

    def __str__(self) -> str:
        return str(self.args[0])


class PolicyError(_CodedError):
    """A policy did not load. `code`, `line` and `column` are those of the first diagnostic."""

    __module__ = "paritygate"

    def __init__(self, message: str, diagnostics: Sequence[Diagnostic]) -> None:
        super().__init__(message, diagnostics)
        self.diagnostics = tuple(diagnostics)
        self.code = diagnostics[0].code
        self.line = diagnostics[0].line
        self.column = diagnostics[0].column


class ModelError(_CodedError):
    """A model did not load, or a gate lacks the one that its policy names."""

    __module__ = "paritygate"

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code


class OrderError(_CodedError):
    """An order does not agree with the catalog. `pointer` is the JSON Pointer of the fault."""

    __module__ = "paritygate"

    def __init__(self, message: str, code: str, pointer: str | None = None) -> None:
        super().__init__(message, code, pointer)
        self.code = code
        self.pointer = pointer


class SignatureError(_CodedError):
    """A call is unsigned, altered, stale or repeated, or a secret is malformed."""

    __module__ = "paritygate"

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code
