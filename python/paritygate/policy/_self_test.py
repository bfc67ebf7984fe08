"""The result of running a policy's own examples."""

from dataclasses import dataclass

from .._native import NativeGate
from ..ffi import _core


@dataclass(frozen=True)
class ExampleFailure:
    """An example of the policy's that came out the wrong way."""

    rule: str
    example: str
    must_match: bool


@dataclass(frozen=True)
class SelfTest:
    """`dead_rules` are those that matched none of their own examples."""

    passed: bool
    examples: int
    failures: tuple[ExampleFailure, ...]
    dead_rules: tuple[str, ...]

    def __bool__(self) -> bool:
        # Otherwise `assert gate.self_test()` could never fail.
        return self.passed


def run(gate: NativeGate) -> SelfTest:
    report = _core.call("gate.self_test", gate=gate)
    failures = tuple(ExampleFailure(**failure) for failure in report["failures"])
    return SelfTest(report["passed"], report["examples"], failures, tuple(report["dead_rules"]))
