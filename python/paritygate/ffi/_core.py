"""Calls the core's JSON operations, and turns their errors into exceptions."""

import json
from collections.abc import Mapping
from typing import Any

from .. import _native
from .._native import NativeGate, Verdict
from ._errors import OrderError, SignatureError


def call(
    operation: str, payload: bytes = b"", *, gate: NativeGate | None = None, **request: object
) -> Any:
    return _unwrap(_native.call(gate, operation, to_json(request), payload))


class Session:
    """For the operations that keep state: one SSE filter or one verifier."""

    def __init__(self, gate: NativeGate | None = None) -> None:
        self._native = _native.Session(gate)

    def call(self, operation: str, payload: bytes = b"", **request: object) -> Any:
        return _unwrap(self._native.call(operation, to_json(request), payload))


def to_json(value: object) -> str:
    return json.dumps(value, default=plain)


def as_json_value(value: object) -> Any:
    """Raises unless `value` is strict JSON, which NaN is not."""
    return json.loads(json.dumps(value, default=plain, allow_nan=False))


def plain(value: object) -> object:
    """The JSON form of what callers hold in place of dicts: mappings and pydantic models."""
    if isinstance(value, Verdict):
        return json.loads(value._to_json())
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", exclude_none=True)
    raise TypeError(f"expected a JSON value, not {type(value).__name__}")


def to_verdict(
    fields: Mapping[str, Any], text: str | None = None, pointer: str | None = None
) -> Verdict:
    return Verdict._from_json(json.dumps(fields), text, pointer)


def to_bytes(value: str | bytes | bytearray | memoryview, name: str) -> bytes:
    if isinstance(value, str):
        # The detour pairs up surrogate halves and replaces lone ones, as JavaScript would.
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    raise TypeError(f"{name} must be bytes or str, not {type(value).__name__}")


def _unwrap(answer: str) -> Any:
    match json.loads(answer):
        case {"ok": result}:
            return result
        case {"error": {"kind": "order"} as error}:
            raise OrderError(error["message"], error["code"], error.get("pointer"))
        case {"error": {"kind": "signature"} as error}:
            raise SignatureError(error["message"], error["code"])
        case {"error": {"kind": "type"} as error}:
            raise TypeError(error["message"])
        case failure:
            raise ValueError(failure["error"]["message"])
