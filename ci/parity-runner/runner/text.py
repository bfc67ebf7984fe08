"""Surrogates and offset units, worked out here so that no binding checks itself."""

import re
from collections.abc import Sequence
from enum import Enum

_SURROGATE = re.compile("[\ud800-\udfff]")


class Unit(Enum):
    BYTES = "bytes"
    CODE_POINTS = "code points"
    UTF16 = "UTF-16 units"


def has_surrogate(text: str) -> bool:
    return _SURROGATE.search(text) is not None


def well_formed(text: str) -> str:
    """Adjacent halves pair up, and a lone one becomes one U+FFFD."""
    if not has_surrogate(text):
        return text
    return _SURROGATE.sub("\ufffd", _utf16(text).decode("utf-16-le", "surrogatepass"))


def common_length(left: Sequence[object], right: Sequence[object]) -> int:
    """The index at which two sequences part."""
    differing = (at for at, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
    return next(differing, min(len(left), len(right)))


def utf16_units(text: str) -> list[str]:
    """One string for each unit, so that joining any slice gives a chunk that JavaScript could."""
    data = _utf16(text)
    return [chr(data[index] | data[index + 1] << 8) for index in range(0, len(data), 2)]


def position(text: str, offset: int, unit: Unit) -> int | None:
    """A host's offset as an index of `well_formed(text)`. None if it is at no character's edge."""
    if unit is Unit.CODE_POINTS:
        before, length = text[:offset], len(text)
    elif unit is Unit.UTF16:
        data = _utf16(text)
        before, length = data[: 2 * offset].decode("utf-16-le", "surrogatepass"), len(data) // 2
    else:
        data = well_formed(text).encode()
        before, length = data[:offset].decode(errors="surrogateescape"), len(data)
    before = well_formed(before)
    return len(before) if 0 <= offset <= length and well_formed(text).startswith(before) else None


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")
