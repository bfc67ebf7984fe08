"""What the runner's modules hand to each other."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


class CannotRun(Exception):
    """The run cannot be made as it was asked for."""


@dataclass(frozen=True)
class PolicySource:
    """TOML, a compiled policy, or with neither the built-in one."""

    toml: str | None = None
    base64: str | None = None
    # The crate compiles it first, and every runtime loads those bytes.
    precompiled: bool = False

    def to_json(self) -> Json:
        forms = {"toml": self.toml, "base64": self.base64}
        return {name: form for name, form in forms.items() if form is not None}


@dataclass(frozen=True)
class Case:
    """One call for every runtime to make.

    Attributes:
        group: Its row in the table.
        call: What the drivers get, apart from the policy.
        text: The text that offsets index, where it is known beforehand.
        expect: The label: observed fields and their values.
    """

    id: str
    group: str
    call: Json
    policy: PolicySource
    text: str | None = None
    expect: Json = field(default_factory=dict)
