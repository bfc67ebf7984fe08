"""Reads policy and case files."""

import base64
import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from .case import CannotRun, Json, PolicySource

_COMPILED_MAGIC = b"PGPOLICY"
_CASE_SUFFIXES = (".jsonl", ".csv")


def read_policy(path: Path) -> PolicySource:
    data = _read(path)
    if data.startswith(_COMPILED_MAGIC):
        return PolicySource(base64=base64.b64encode(data).decode())
    return PolicySource(toml=_decode(path, data))


def case_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.rglob("*") if file.suffix.lower() in _CASE_SUFFIXES)
    if not files:
        raise CannotRun(f"{path} holds no .jsonl or .csv file")
    return files


def read_rows(path: Path) -> list[tuple[int, Json]]:
    """Each row with its line number."""
    source = _decode(path, _read(path)).removeprefix("\ufeff")
    read = _csv_rows if path.suffix.lower() == ".csv" else _json_rows
    rows = list(read(path, source))
    if not rows:
        raise CannotRun(f"{path} holds no cases")
    return rows


def _json_rows(path: Path, source: str) -> Iterator[tuple[int, Json]]:
    # Not splitlines(), which also splits at U+2028 inside a string.
    for number, line in enumerate(source.split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            row = None
        if not isinstance(row, dict):
            raise CannotRun(f"{path}, line {number}: this is not a JSON object")
        yield number, row


def _csv_rows(path: Path, source: str) -> Iterator[tuple[int, Json]]:
    header = source.partition("\n")[0]
    csv.field_size_limit(len(source) + 1)
    lines = io.StringIO(source, newline="")
    reader = csv.DictReader(lines, delimiter=max(",;\t", key=header.count), strict=True)
    try:
        for cells in reader:
            row = {name.strip().lower(): cell for name, cell in cells.items() if name and cell}
            if row:
                yield reader.line_num, row
    except csv.Error as error:
        raise CannotRun(f"{path}, line {reader.line_num}: {error}") from None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CannotRun(f"cannot read {path}: {error.strerror}") from None


def _decode(path: Path, data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise CannotRun(f"{path} is not UTF-8 text; save it as UTF-8") from None
