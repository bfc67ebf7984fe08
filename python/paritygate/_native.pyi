from collections.abc import Callable, Sequence
from typing import Any, Literal, NoReturn, final

from typing_extensions import Buffer, Self, disjoint_base

from .ffi._errors import Diagnostic
from .ffi._types import Context, Decision, Mode, OnFailure, OnUnchecked, Release, Side

__all__ = [
    "EMERGENCY_RESPONSE",
    "MAX_SCAN_BYTES",
    "SAFE_RESPONSE",
    "Match",
    "Model",
    "NativeGate",
    "Policy",
    "Scrubber",
    "Session",
    "Verdict",
    "__version__",
    "call",
]

__version__: str
SAFE_RESPONSE: str
EMERGENCY_RESPONSE: str
MAX_SCAN_BYTES: int

@final
class Match:
    """One rule's hit. `text[start:end]` is the evidence."""

    @property
    def rule(self) -> str: ...
    @property
    def category(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def action(self) -> Literal["block", "flag", "redact"]: ...

@final
class Verdict:
    """What a check found. It is immutable and holds none of the text."""

    @property
    def decision(self) -> Decision: ...
    @property
    def blocked(self) -> bool:
        """True: answer with `response` and do not go on."""

    @property
    def response(self) -> str | None:
        """The safe response when blocked, else None."""

    @property
    def matches(self) -> tuple[Match, ...]: ...
    @property
    def signals(self) -> tuple[str, ...]: ...
    @property
    def checked(self) -> tuple[str, ...]: ...
    @property
    def reason(self) -> str | None: ...
    @property
    def policy(self) -> str: ...
    @property
    def score(self) -> int | None: ...
    @property
    def decided_by(self) -> str | None: ...
    @property
    def pointer(self) -> str | None:
        """For a tool call, the JSON Pointer of the argument that `matches` index."""

    def to_dict(self) -> dict[str, Any]: ...
    def __bool__(self) -> NoReturn: ...
    def _to_json(self) -> str: ...
    @staticmethod
    def _from_json(json: str, text: str | None = None, pointer: str | None = None) -> Verdict: ...

@final
class Model:
    """A model that reads for meaning, in the scorer's place. Gates can share one."""

    @staticmethod
    def from_bytes(data: Buffer) -> Model:
        """Loads the contents of a model file, such as `food-safety.bin`. Raises `ModelError`."""

    @property
    def id(self) -> str:
        """`sha256:` and the hash of the file, as a policy's `model` key has it."""

@final
class Policy:
    """A compiled policy. It is immutable, and gates can share one."""

    @staticmethod
    def food_safety() -> Policy: ...
    @staticmethod
    def from_toml(source: str) -> Policy: ...
    @staticmethod
    def from_bytes(data: Buffer) -> Policy: ...
    @staticmethod
    def from_signed(data: Buffer, public_keys: Sequence[str | bytes]) -> Policy: ...
    @staticmethod
    def _from_signed_update(
        data: bytes, public_keys: Sequence[str | bytes], current: Policy | None
    ) -> Policy: ...
    def _confirm(self, time_ms: int, trusted_until_ms: int) -> None: ...
    def to_bytes(self) -> bytes: ...
    def to_toml(self) -> str: ...
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def version(self) -> str: ...
    @property
    def warnings(self) -> tuple[Diagnostic, ...]: ...

@final
class Scrubber:
    """Holds back a streamed reply until it is checked."""

    def push(self, chunk: str) -> str:
        """Takes the next chunk and returns the text that may be sent now, often ""."""

    def finish(self) -> str:
        """Ends the reply and returns the rest of what may be sent."""

    def abort(self) -> None:
        """Ends the reply and drops what is held."""

    @property
    def blocked(self) -> bool: ...
    @property
    def verdict(self) -> Verdict: ...
    @property
    def held(self) -> str: ...

@disjoint_base
class NativeGate:
    def __new__(
        cls,
        policy: Policy | None,
        model: Model | None,
        mode: Mode,
        on_failure: OnFailure,
        on_unchecked: OnUnchecked,
        audited: bool,
        hands_off: bool,
    ) -> Self: ...
    def check_input(
        self, text: str, locale: str | None = None, *, context: Context | None = None
    ) -> Verdict:
        """Checks a customer's message."""

    def check_reply(
        self, text: str, locale: str | None = None, *, context: Context | None = None
    ) -> Verdict:
        """Checks a whole reply of the assistant."""

    @property
    def policy(self) -> Policy: ...
    @property
    def model(self) -> Model | None: ...
    @property
    def mode(self) -> Mode: ...
    @property
    def on_failure(self) -> OnFailure: ...
    @property
    def on_unchecked(self) -> OnUnchecked: ...
    def _judge(self, side: Side, text: str, locale: str | None) -> Verdict: ...
    def _not_evaluated(self, reason: str, locale: str | None) -> Verdict: ...
    def _internal_error(self, locale: str | None) -> Verdict: ...
    def _scrubber(
        self,
        release: Release,
        locale: str | None,
        on_settled: Callable[[Verdict, float, str | None], None] | None = None,
        hash_key: bytes | None = None,
        dialogue: str | None = None,
    ) -> Scrubber: ...

@final
class Session:
    def __new__(cls, gate: NativeGate | None) -> Self: ...
    def call(self, operation: str, request: str, payload: bytes) -> str: ...

def call(gate: NativeGate | None, operation: str, request: str, payload: bytes) -> str: ...
