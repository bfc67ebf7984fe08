"""Checks events that did not come from a guarded model.

Those are cached answers, replies rewritten by a callback, and the output of custom and remote
agents. Events are changed in place, because ADK goes on to run the tool calls of the original.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from google.adk.events import Event
from google.genai import types

from .._native import Verdict
from ..turn._turn import Cut
from . import _parts
from ._call import Call
from ._parts import parts_of, spoken_text

# A remote agent's whole answer, with its history. ADK knows a relayed event by this key.
_A2A_RESPONSE = "a2a:response"


async def check_event(event: Event, call: Call, output_key: str | None) -> None:
    is_enforced = call.gate.mode == "enforce"
    judge = partial(_judge_quietly, call)
    if event.partial:
        # One callback cannot hold text back for the next, so this waits for the final event.
        is_foreign = spoken_text(event) not in call.vetted
        if is_enforced and (is_foreign or not all(map(_parts.is_speech, parts_of(event)))):
            event.content = None
        if is_enforced:
            _withhold_remote_answer(event)
        # In ADK 2 it shares its actions with the final event, which may have been made already.
        delta = {key: new for key, new in event.actions.state_delta.items() if key != output_key}
        event.actions = event.actions.model_copy(update={"state_delta": delta})
        return

    if cut := await _cut(event, call):
        call.on_cut(cut)
        _replace(event, cut, output_key)
    elif event.content and event.content.parts:
        event.content.parts[:] = [
            part
            for part in event.content.parts
            if not (part.thought and judge(part.text or "").blocked)
        ]
        if is_enforced and spoken_text(event) not in call.vetted:
            _redact(event, call, output_key)
    if event.custom_metadata:
        event.custom_metadata = _checked(event.custom_metadata, judge)
    # A remote task's result comes with no call for `_cut` to read.
    if any(result.name in _parts.ANSWER_TOOLS for result in event.get_function_responses()):
        _change_output(event, output_key, partial(_checked, check=judge))


def restore_cut(event: Event, output_key: str | None) -> None:
    """Makes speech of a safe response that went past an output schema as a thought."""
    parts = parts_of(event)
    if _parts.METADATA_KEY in (event.custom_metadata or {}) and parts and parts[0].thought:
        parts[0].thought = None
        if output_key:  # An answer from an earlier turn must not stand for this one.
            event.actions.state_delta[output_key] = None


def check_tool_results(event: Event, call: Call) -> None:
    """Puts the safe response in place of each string that the reply rules block."""
    check = partial(call.gate.check_reply, locale=call.conversation._locale, context=call.context)
    for result in event.get_function_responses():
        original = result.model_dump(mode="json")["response"]
        if (replaced := _checked(original, check)) != original:
            result.response = replaced


async def _cut(event: Event, call: Call) -> Cut | None:
    text = spoken_text(event)
    calls = [
        part
        for part in parts_of(event)
        if (function := part.function_call)
        # ADK's own calls ask for a confirmation or a credential; no model wrote their arguments.
        and not (function.name or "").startswith("adk_request_")
        and _parts.fingerprint(function) not in call.vetted
    ]
    if text in call.vetted and not calls:
        return None
    turn = call.open_turn()
    try:
        if text not in call.vetted:
            turn.add("document", parts_of(event)[0], text)
        for part in calls:
            _parts.add_part(call.gate, turn, part)
        await turn.finish_async()
    finally:
        turn.abort()
    return turn.cut


def _replace(event: Event, cut: Cut, output_key: str | None) -> None:
    event.content = _parts.said(cut.text)
    event.long_running_tool_ids = event.grounding_metadata = event.citation_metadata = None
    _withhold_remote_answer(event)
    event.custom_metadata = (event.custom_metadata or {}) | _parts.report(cut)
    _change_output(event, output_key, lambda _: cut.text)


def _redact(event: Event, call: Call, output_key: str | None) -> None:
    text = spoken_text(event)
    if (redacted := call.gate.redact(text)) == text:
        return
    others = [part for part in parts_of(event) if not _parts.is_speech(part)]
    event.content = types.Content(role="model", parts=[types.Part(text=redacted), *others])
    _withhold_remote_answer(event)
    _change_output(event, output_key, partial(_parts.map_strings, change=call.gate.redact))


def _change_output(event: Event, output_key: str | None, change: Callable[[Any], Any]) -> None:
    """Changes the places where ADK repeats a reply."""
    if getattr(event, "output", None) is not None:  # Only ADK 2 has it.
        event.output = change(event.output)
    if output_key in event.actions.state_delta:
        event.actions.state_delta[output_key] = change(event.actions.state_delta[output_key])


def _withhold_remote_answer(event: Event) -> None:
    if event.custom_metadata and _A2A_RESPONSE in event.custom_metadata:
        event.custom_metadata = event.custom_metadata | {_A2A_RESPONSE: {"withheld": True}}


def _judge_quietly(call: Call, text: str) -> Verdict:
    """For words that repeat a reply or stand beside it, and so need no audit event."""
    return call.gate._judge("reply", text, None)


def _checked(value: Any, check: Callable[[str], Verdict]) -> Any:
    return _parts.map_strings(value, lambda text: check(text).response or text)
