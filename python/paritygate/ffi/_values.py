"""Writes a caller's value as JSON text for the core to read, as js/src/ffi/values.ts does.

`json.dumps` would write NaN bare, refuse a date or a set, and drop a form's repeated fields.
"""

import dataclasses
import json
import math
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date, datetime, time, timezone
from decimal import Decimal
from enum import Enum
from functools import partial
from pathlib import PurePath
from typing import Any
from uuid import UUID

# Deeper than the core reads, so what lies below changes no verdict.
_MAX_DEPTH = 64
_MAX_EXACT = 2**53
_BYTES = (bytes, bytearray, memoryview)
_encode = json.JSONEncoder(ensure_ascii=False).encode


def json_text(name: str, value: object) -> str:
    """A string is taken for JSON text already. Raises `TypeError` for what cannot be read."""
    return value if isinstance(value, str) else write_json(name, value)


def write_json(name: str, value: object, parents: tuple[int, ...] = ()) -> str:
    if isinstance(value, str):
        return _encode(value)
    if type(value) is int:
        return str(value)
    scalar = value if isinstance(value, (dict, list)) else _as_scalar(value)
    if scalar is None or isinstance(scalar, str | int | float):
        return _encode(scalar)
    if id(value) in parents:
        raise TypeError(f"{name} holds itself")
    if len(parents) >= _MAX_DEPTH:
        return "null"
    write = partial(write_json, name, parents=(*parents, id(value)))
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return write(value._asdict())
    if isinstance(value, Sequence) and not isinstance(value, _BYTES):
        return "[" + ",".join(map(write, value)) + "]"
    if isinstance(value, Enum):
        return write(value.value)
    if hasattr(value, "model_dump"):
        return write(value.model_dump(mode="json", exclude_none=True))
    if (members := _members(value)) is not None:
        pairs = ((key if isinstance(key, str) else write(key), member) for key, member in members)
        return "{" + ",".join(f"{write(key)}:{write(member)}" for key, member in pairs) + "}"
    if isinstance(value, Set):
        return "[" + ",".join(sorted(map(write, value))) + "]"
    raise TypeError(f"{name} must be made of JSON values, and cannot hold {type(value).__name__}")


def _as_scalar(value: object) -> object:
    """The string or number that JavaScript has for `value`, or else `value` itself."""
    match value:
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case float() if value.is_integer() and abs(value) < _MAX_EXACT:
            return int(value)
        case datetime() if value.tzinfo:
            in_utc = value.astimezone(timezone.utc).replace(tzinfo=None)
            return in_utc.isoformat(timespec="milliseconds") + "Z"
        case date() | time():
            return value.isoformat()
        case Decimal() | UUID() | PurePath():
            return str(value)
    return value


def _members(value: Any) -> Iterable[tuple[object, object]] | None:
    if dataclasses.is_dataclass(value):
        return ((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))
    if not isinstance(value, Mapping):
        return None
    # As mappings, the forms of Starlette, Flask and Django show one value of a repeated field.
    if hasattr(value, "multi_items"):
        return list(value.multi_items())
    if hasattr(value, "lists"):
        return ((key, member) for key, members in value.lists() for member in members)
    return value.items()
