"""Puts a driver's result in a form that is the same for every host, and adds what labels name."""

import hashlib
import json
from typing import Any

from .case import Case, Json
from .text import Unit, position, well_formed

# These tell when and where a check ran, so they differ by design.
_LOCAL_EVENT_FIELDS = ("time", "runtime", "latency_us")


def comparable(result: Json, text: str | None, unit: Unit) -> Json:
    """Offsets become positions in `text`. Where the text is unknown they stay as they are."""
    fields = dict(result)
    if result.get("matches") and text is not None and not text.isascii():
        fields["matches"] = [
            match | {edge: position(text, match[edge], unit) for edge in ("start", "end")}
            for match in result["matches"]
        ]
    if "compiled" in result:
        fields["compiled"] = hashlib.sha256(result["compiled"].encode()).hexdigest()
    if "events" in result:
        fields["events"] = [
            {name: value for name, value in event.items() if name not in _LOCAL_EVENT_FIELDS}
            for event in result["events"]
        ]
    return fields


def checked_text(case: Case, reference: Json) -> str | None:
    """The text that offsets index. For a conversation or a tool call it depends on the result."""
    if case.text is None and case.call["kind"] == "tool" and reference.get("pointer"):
        return _string_at(case.call["args"], reference["pointer"])
    return reference.get("text", case.text)


def labelled_fields(case: Case, fields: Json, text: str | None) -> Json:
    """`fields` with the derived ones that parity-corpus/README.md lists."""
    derived: Json = {"error": None, "text": text}
    if len(fields.get("events", ())) == 1:
        derived |= fields["events"][0]
    if "matches" in fields:
        derived |= _of_verdict(case, fields, well_formed(text or ""))
    if "pieces" in fields:
        output = "".join(fields["pieces"])
        sent = output.removesuffix(fields["response"]) if fields["cut"] else output
        derived |= {"output": output, "sent": sent}
    if case.call["kind"] == "sse" and "output" in fields:
        derived |= _of_sse(fields["output"], case.expect)
    if case.call["kind"] == "wire" and "output" in fields:
        derived |= _of_wire(case, fields["output"], fields["sent"])
    return derived | fields


def _of_verdict(case: Case, verdict: Json, text: str) -> Json:
    matches = verdict["matches"]
    blocking = [match["category"] for match in matches if match["action"] == "block"]
    wanted = case.expect.get("category")
    labels = {"block": "block", "flag": "pass", "no_match": "pass"}
    return {
        "label": labels.get(verdict["decision"], verdict["decision"]),
        "category": wanted if wanted in blocking else blocking,
        "rules": list(dict.fromkeys(match["rule"] for match in matches)),
        "categories": list(dict.fromkeys(match["category"] for match in matches)),
        "evidence": text[matches[-1]["start"] : matches[-1]["end"]] if matches else None,
    }


def _of_sse(output: str, expect: Json) -> Json:
    """Gathers the frames as a client does."""
    choices: dict[int, Json] = {}
    error: str | None = "the stream has no closing frame"
    for frame in output.split("\n\n"):
        if frame == "data: [DONE]":
            error = None
        elif frame.startswith("data: "):
            data = json.loads(frame.removeprefix("data: "))
            error = data["error"]["code"] if "error" in data else error
            for entry in data.get("choices", ()):
                empty = {"content": "", "refusal": "", "calls": []}
                _add_delta(choices.setdefault(entry["index"], empty), entry)
    gathered = {"choices": [choices[index] for index in sorted(choices)], "error": error}
    return gathered | _found(output, expect, "present", "absent")


def _of_wire(case: Case, output: str, sent: list[str]) -> Json:
    return (
        {"forwarded": bool(sent), "unchanged": output == case.call["upstream"]}
        | _found(output, case.expect, "present", "absent")
        | _found("".join(sent), case.expect, "sent_has", "sent_lacks")
    )


def _found(text: str, expect: Json, wanted: str, unwanted: str) -> Json:
    return {
        wanted: [string for string in expect.get(wanted, ()) if string in text],
        unwanted: [string for string in expect.get(unwanted, ()) if string not in text],
    }


def _add_delta(choice: Json, entry: Json) -> None:
    delta = entry["delta"]
    choice["finish_reason"] = entry.get("finish_reason")
    for key in ("content", "refusal"):
        choice[key] += delta.get(key) or ""
    calls = [call["function"] for call in delta.get("tool_calls", ())]
    calls += [delta["function_call"]] if "function_call" in delta else []
    choice["calls"] += [[call["name"], call["arguments"]] for call in calls]


def _string_at(document: str, pointer: str) -> str | None:
    try:
        value: Any = json.loads(document)
        for token in pointer.split("/")[1:]:
            key = token.replace("~1", "/").replace("~0", "~")
            value = value[int(key) if isinstance(value, list) else key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return value if isinstance(value, str) else None
