"""The parity runner's driver for Python: a job on standard input, the answer on standard output.

docs/contributing.md describes both.
"""

import asyncio
import base64
import dataclasses
import json
import sys
from collections.abc import AsyncIterator, Callable
from datetime import datetime
from functools import partial
from typing import Any

from paritygate import (
    SAFE_RESPONSE,
    Gate,
    Model,
    OrderError,
    Policy,
    PolicyError,
    SignatureError,
    Signer,
    Verdict,
    Verifier,
    verify_order,
)

Json = dict[str, Any]
OpenGate = Callable[..., Gate]

VERDICT_FIELDS = (
    "decision",
    "blocked",
    "response",
    "signals",
    "checked",
    "reason",
    "policy",
    "score",
    "decided_by",
)
MATCH_FIELDS = ("rule", "category", "start", "end", "action")


def fields(verdict: Verdict) -> Json:
    """Reads attributes as a user does. `to_dict()` would show only the core's own view."""
    matches = [{name: getattr(match, name) for name in MATCH_FIELDS} for match in verdict.matches]
    return {name: getattr(verdict, name) for name in VERDICT_FIELDS} | {"matches": matches}


def policy(_: Json, open_gate: OpenGate) -> Json:
    gate = open_gate()
    compiled = base64.b64encode(gate.policy.to_bytes()).decode()
    return {"policy": gate.policy.id, "compiled": compiled, "self_test": gate.self_test().passed}


def check(call: Json, open_gate: OpenGate) -> Json:
    run = getattr(open_gate(), f"check_{call['side']}")
    return fields(run("".join(call["pieces"]), call.get("locale")))


def redact(call: Json, open_gate: OpenGate) -> Json:
    return {"redacted": open_gate().redact(call["text"])}


def stream(call: Json, open_gate: OpenGate) -> Json:
    scrubber = open_gate().scrubber(call["release"], call.get("locale"))
    pieces, cut_at_chunk = [], None
    for index, chunk in enumerate(call["chunks"]):
        pieces.append(scrubber.push(chunk))
        if scrubber.blocked and cut_at_chunk is None:
            cut_at_chunk = index
    if call["abort"]:
        scrubber.abort()
    else:
        pieces.append(scrubber.finish())
    sent = {"pieces": pieces, "cut": scrubber.blocked, "cut_at_chunk": cut_at_chunk}
    return fields(scrubber.verdict) | sent


def conversation(call: Json, open_gate: OpenGate) -> Json:
    handoffs: list[Json] = []
    gate = open_gate(on_handoff=lambda handoff: handoffs.append(vars(handoff) | {"context": None}))
    try:
        checked = gate.check_messages(call["messages"], call.get("locale"), history=call["history"])
    except TypeError:
        return {"error": "invalid_messages"}
    gate.flush_handoffs()
    names = ("health_raised", "release", "messages", "allergens", "emergency", "tools_run")
    found = {name: getattr(checked, name) for name in names} | {"handoffs": handoffs.copy()}
    if (reply := call.get("reply")) is not None:
        found["reply_response"] = checked.check_reply(reply).response
        found["reply_sent"] = "".join(checked.scrub(iter(reply)))
    if (tool := call.get("tool")) is not None:
        found["tool_response"] = checked.check_tool_call(tool["name"], tool["args"]).response
    return fields(checked.verdict) | found


def tool(call: Json, open_gate: OpenGate) -> Json:
    verdict = open_gate().check_tool_call(call["name"], call["args"], call.get("locale"))
    return fields(verdict) | {"pointer": verdict.pointer}


def to_host(value: Any) -> Any:
    """Gives a Python type to each value that parity-corpus/boundary/README.md tags."""
    match value:
        case {"$number": text}:
            return float(text)
        case {"$date": text}:
            return datetime.fromisoformat(text)
        case {"$set": items}:
            return set(items)
        case {"$map": pairs}:
            return {key: to_host(member) for key, member in pairs}
        case {"$form": pairs}:
            return Form(pairs)
        case {"$bytes": text}:
            return text.encode()
        case dict():
            return {key: to_host(member) for key, member in value.items()}
        case list():
            return [to_host(item) for item in value]
    return value


class Form(dict[str, str]):
    """Has the shape of Starlette's `FormData`, which the driver may not import."""

    def __init__(self, pairs: list[tuple[str, str]]) -> None:
        super().__init__(pairs)
        self.multi_items = lambda: pairs


def values(call: Json, open_gate: OpenGate) -> Json:
    events: list[Json] = []
    gate = open_gate(on_event=events.append, hash_key="key")
    args, context = to_host(call["args"]), to_host(call["context"])
    try:
        verdict = gate.check_tool_call("order", args, context=context)
    except TypeError:
        return {"error": "invalid_type"}
    return {"pointer": verdict.pointer, "events": events}


def order(call: Json, _: OpenGate) -> Json:
    texts = (call["order"], call["catalog"])
    return dataclasses.asdict(verify_order(*(map(json.loads, texts) if call["parse"] else texts)))


def sign(call: Json, _: OpenGate) -> Json:
    options = {name: call.get(name) for name in ("id", "timestamp", "scope")}
    return {"headers": Signer(call["secrets"]).sign(call["body"].encode(), **options)}


def verify(call: Json, _: OpenGate) -> Json:
    verifier = Verifier(call["secrets"], capacity=call["capacity"])

    def outcome(request: Json) -> str:
        body, headers = request["body"].encode(), request["headers"]
        try:
            verifier.verify(body, headers, now=request["now"], scope=request.get("scope"))
        except SignatureError as error:
            return error.code
        return "ok"

    return {"results": [outcome(request) for request in call["requests"]]}


def audit(call: Json, open_gate: OpenGate) -> Json:
    events: list[Json] = []
    gate = open_gate(on_event=events.append, hash_key=call.get("hash_key"))
    getattr(gate, f"check_{call['side']}")(call["text"], context=call["context"])
    return {"events": events}


def review(call: Json, open_gate: OpenGate) -> Json:
    asked, failure = False, call.get("failure")

    async def reviewer(text: str, side: str) -> object:
        nonlocal asked
        asked = True
        if failure == "error":
            raise ConnectionError("the reviewer is down")
        return await asyncio.Event().wait() if failure == "timeout" else call["opinion"]

    timeout = 0.01 if failure == "timeout" else 60
    gate = open_gate(reviewer=reviewer, review_sample=call["sample"], review_timeout=timeout)
    verdict = asyncio.run(getattr(gate, f"check_{call['side']}_async")(call["text"]))
    return fields(verdict) | {"asked": asked}


def sse(call: Json, open_gate: OpenGate) -> Json:
    upstream, size = call["upstream"].encode(), call["chunk_bytes"]
    chunks = [upstream[start : start + size] for start in range(0, len(upstream), size)]
    return {"output": b"".join(open_gate().filter_sse(chunks, call["release"])).decode()}


def reviewed_stream(call: Json, open_gate: OpenGate) -> Json:
    async def run(chunks: list[str]) -> Json:
        seen: Json = {"output": "", "before_review": None}

        async def reviewer(text: str, side: str) -> object:
            seen["before_review"] = seen["output"]
            return call["answer"]

        async def model() -> AsyncIterator[str]:
            for chunk in chunks:
                yield chunk

        gate = open_gate(reviewer=reviewer, review_sample=call["sample"], review_timeout=60)
        async for piece in gate.scrub(model(), call["release"]):
            seen["output"] += piece
        return seen

    runs: list[Json] = []
    for size in (1, 4, len(call["text"])):
        starts = range(0, len(call["text"]), size)
        seen = asyncio.run(run([call["text"][start : start + size] for start in starts]))
        runs += [] if seen in runs else [seen]
    return {"runs": runs}


def wire(call: Json, open_gate: OpenGate) -> Json:
    import httpx

    sent = []

    def provider(request: httpx.Request) -> httpx.Response:
        sent.append(request.content.decode())
        upstream = call["upstream"].encode()
        chunks = (upstream[start : start + 7] for start in range(0, len(upstream), 7))
        return httpx.Response(200, content=chunks)

    client = httpx.Client(transport=open_gate().wrap_transport(httpx.MockTransport(provider)))
    response = client.post("http://127.0.0.1" + call["target"], content=call["request"])
    return {"status": response.status_code, "output": response.text, "sent": sent}


CALLS: dict[str, Callable[[Json, OpenGate], Json]] = {
    make.__name__: make
    for make in (
        policy,
        check,
        redact,
        stream,
        conversation,
        tool,
        values,
        order,
        sign,
        verify,
        audit,
        review,
        reviewed_stream,
        sse,
        wire,
    )
}


def load_policy(source: dict[str, str]) -> Policy | PolicyError:
    try:
        if "toml" in source:
            return Policy.from_toml(source["toml"])
        if "base64" in source:
            return Policy.from_bytes(base64.b64decode(source["base64"]))
    except PolicyError as error:
        return error
    return Policy.food_safety()


def replay(call: Json, policies: list[Policy | PolicyError], model: Model | None) -> Json:
    options = call["gate"] | {"policy": policies[call["gate"]["policy"]]}
    options["model"] = model if options.get("model") else None
    if isinstance(options["policy"], PolicyError):
        first = options["policy"].diagnostics[0]
        place = {"line": first.line, "column": first.column}
        return {"error": first.code, "message": first.message} | place
    try:
        return CALLS[call["kind"]](call, partial(Gate, **options))
    except OrderError as error:
        return {"error": error.code, "pointer": error.pointer}
    except SignatureError as error:
        return {"error": error.code}
    except Exception as error:
        return {"crash": repr(error)}


def main() -> None:
    job = json.load(sys.stdin.buffer)
    if job["format"] != 1:
        sys.exit("this driver reads jobs of format 1")
    policies = [load_policy(source) for source in job["policies"]]
    model = Model.from_bytes(base64.b64decode(job["model"])) if "model" in job else None
    results = [replay(call, policies, model) for call in job["calls"]]
    print(json.dumps({"safe_response": SAFE_RESPONSE.encode().hex(), "results": results}))


if __name__ == "__main__":
    main()
