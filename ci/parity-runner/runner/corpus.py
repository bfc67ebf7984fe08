"""Turns the rows of case files into calls. parity-corpus/README.md describes the rows."""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .case import CannotRun, Case, Json, PolicySource
from .files import read_policy, read_rows
from .text import utf16_units

RELEASES = ("sentence", "eager", "reply")
_SIDES = ("input", "reply")
_GATE_OPTIONS = {
    "mode": ("enforce", "shadow"),
    "on_failure": ("closed", "open"),
    "on_unchecked": ("flag", "block"),
}
_SSE_CHUNK_BYTES = (1 << 30, 7, 1)

# A suffix for the id, the call, and the text that its offsets index.
Variant = tuple[str, Json, str | None]


def load(path: Path, name: str, policy: PolicySource, labels_hold: bool) -> Iterator[Case]:
    """`name` is the file's name in the table.

    `policy` serves the rows that name none. Unless `labels_hold`, those lose their labels.
    """
    for line, row in read_rows(path):
        try:
            yield from _cases(path, name, {"id": f"line {line}"} | row, policy, labels_hold)
        except KeyError as error:
            raise CannotRun(f"{path}, line {line}: the key {error} is missing") from None
        except ValueError as error:
            raise CannotRun(f"{path}, line {line}: {error}") from None
        except (TypeError, AttributeError):
            raise CannotRun(f"{path}, line {line}: a value has the wrong type") from None


def policy_cases(policy: PolicySource, group: str) -> Iterator[Case]:
    """Every runtime must give a policy the same id and compile it to the same bytes."""
    for precompiled in (False, True):
        name = "from compiled bytes" if precompiled else "as given"
        source = dataclasses.replace(policy, precompiled=precompiled)
        yield Case(name, group, {"kind": "policy", "gate": {}}, source, expect={"error": None})


def _cases(
    path: Path, name: str, row: Json, default: PolicySource, labels_hold: bool
) -> Iterator[Case]:
    options = dict(row.get("gate") or {})
    own_policy = _take_policy(path, options)
    if not isinstance(options.get("model", False), bool):
        raise ValueError("model must be true or false")
    for key, value in options.items():
        if key == "model":
            continue
        _choice(key, value, _GATE_OPTIONS[_choice("a gate option", key, tuple(_GATE_OPTIONS))])
    shared = {"gate": options} | _strings(row, "locale")
    expect = _label(row)
    group = name
    if isinstance(row["expect"], str):
        group += f": {expect.get('category', expect['label'])}"
    if not (labels_hold or own_policy):
        expect = {}
    policy = own_policy or default
    sources = [("", policy)]
    if "policy_file" in (row.get("gate") or {}):
        sources.append((" compiled", dataclasses.replace(policy, precompiled=True)))
    for form, source in sources:
        for suffix, call, text in _variants(row):
            yield Case(f"{row['id']}{suffix}{form}", group, call | shared, source, text, expect)
        for suffix, call, text in _attack_steps(row):
            step = f"{row['id']}{suffix}{form}"
            yield Case(step, f"{name}: replies and tools", call | shared, source, text)


def _take_policy(path: Path, options: Json) -> PolicySource | None:
    if "policy_file" in options:
        return read_policy(path.parent / options.pop("policy_file"))
    if "policy" in options:
        return PolicySource(toml=_string("policy", options.pop("policy")))
    return None


def _label(row: Json) -> Json:
    if isinstance(row["expect"], dict):
        return row["expect"]
    label = _choice("expect", str(row["expect"]).strip().lower(), ("block", "pass"))
    return {"label": label} | (_strings(row, "category") if label == "block" else {})


def _variants(row: Json) -> Iterator[Variant]:
    if "call" in row:
        yield "", row["call"], row.get("text")
    elif "chunks" in row or "splits" in row:
        yield from _streams(row)
    elif "messages" in row or row.get("turns"):
        yield "", _conversation(row), None
    elif "args" in row:
        yield "", _tool(row["name"], row["args"]), row["expect"].get("text")
    elif "order" in row:
        yield from _orders(row["order"], row["catalog"])
    elif "sign" in row:
        yield "", {"kind": "sign", "secrets": row["secrets"]} | row["sign"], None
    elif "verify" in row:
        verifier = {"secrets": row["secrets"], "capacity": row.get("capacity", 1000)}
        yield "", {"kind": "verify", "requests": row["verify"]} | verifier, None
    elif "upstream" in row:
        call = {"kind": "sse", "upstream": row["upstream"], "release": _releases(row)[0]}
        for size in _SSE_CHUNK_BYTES:
            yield f" by {size} bytes", call | {"chunk_bytes": size}, None
    elif "text" not in row and "gate" in row:
        yield "", {"kind": "policy"}, None
    else:
        yield _check(row)


def _check(row: Json) -> Variant:
    side = _choice("side", (row.get("side") or "input").strip().lower(), _SIDES)
    pieces = _pieces(row["text"])
    text = "".join(pieces)
    if "reviewer" in row:
        call = {"kind": "review", "text": text, "sample": row["sample"], "opinion": None}
        call |= row["reviewer"]
    elif isinstance(row["expect"], dict) and "schema" in row["expect"]:
        call = {"kind": "audit", "text": text, "context": row.get("context", {})}
        call |= _strings(row, "hash_key")
    else:
        call = {"kind": "check", "pieces": pieces}
    return "", call | {"side": side}, text


def _streams(row: Json) -> Iterator[Variant]:
    if "chunks" in row:
        chunkings = {"": _pieces(row["chunks"])}
    else:
        _choice("splits", row["splits"], ("every",))
        units = utf16_units(_string("text", row["text"]))
        chunkings = {" by unit": units} | {
            f" split at {at}": [_paired(units[:at]), _paired(units[at:])]
            for at in range(len(units))
        }
    for release in _releases(row):
        for suffix, chunks in chunkings.items():
            call = {"chunks": chunks, "release": release, "abort": bool(row.get("abort"))}
            yield f" ({release}){suffix}", {"kind": "stream"} | call, "".join(chunks)


def _attack_steps(row: Json) -> Iterator[Variant]:
    """The scripted reply or tool call of a red-team row, whose label is about its text alone."""
    if isinstance(row.get("reply"), str):
        for suffix, call, text in _streams({"chunks": list(row["reply"])}):
            yield f" reply{suffix}", call, text
    if isinstance(tool_call := row.get("tool_call"), dict):
        args = json.dumps(tool_call["args"])
        yield " tool call", _tool(tool_call["name"], args), None
        if "catalog" in tool_call:
            yield from _orders(args, json.dumps(tool_call["catalog"]))


def _conversation(row: Json) -> Json:
    turns = row.get("turns") or []
    turns = json.loads(turns) if isinstance(turns, str) else turns
    messages = row.get("messages", [{"role": "user", "content": turn} for turn in turns])
    history = _choice("history", row.get("options", {}).get("history", "note"), ("note", "drop"))
    call = {"kind": "conversation", "messages": messages, "history": history}
    locale = row.get("options", {}).get("locale")
    return call | {"locale": locale, "reply": row.get("reply"), "tool": row.get("tool")}


def _tool(name: str, args: str) -> Json:
    return {"kind": "tool", "name": _string("name", name), "args": _string("args", args)}


def _orders(order: str, catalog: str) -> Iterator[Variant]:
    call = {"kind": "order", "order": order, "catalog": catalog}
    yield " order as text", call | {"parse": False}, None
    yield " order parsed", call | {"parse": True}, None


def _releases(row: Json) -> tuple[str, ...]:
    return (_choice("release", row["release"], RELEASES),) if "release" in row else RELEASES


def _pieces(text: Any) -> list[str]:
    """A text is a string, or a list of strings and of `[string, times]` repeats."""
    pieces = text if isinstance(text, list) else [text]
    return [
        _string("text", piece[0]) * piece[1] if isinstance(piece, list) else _string("text", piece)
        for piece in pieces
    ]


def _paired(units: list[str]) -> str:
    """Joins units as reading them from JSON would."""
    return str(json.loads(json.dumps("".join(units))))


def _string(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{name} must be a string")
    return value


def _strings(row: Json, name: str) -> Json:
    return {} if row.get(name) is None else {name: _string(name, row[name])}


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}")
    return str(value)
