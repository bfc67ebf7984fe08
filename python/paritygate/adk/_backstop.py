"""Checks events that did not come from a guarded model.

Those are cached answers, replies rewritten by a callback, and the output of custom agents.
Events are changed in place, because ADK goes on to run the tool calls of the original.
"""

from typing import Any

from google.adk.events import Event

from ..guard._tools import ToolCallCheck
from ._call import ANSWER_TOOL, Call, parts_of, said, spoken_text


async def check_event(event: Event, call: Call, output_key: str | None) -> None:
    gate, text = call.gate, spoken_text(event)
    if event.partial:
        # One callback cannot hold text back for the next, so this waits for the final event.
        is_foreign = text not in call.vetted or any(part.thought for part in parts_of(event))
        if gate.mode == "enforce" and (is_foreign or event.get_function_calls()):
            event.content = None
        # In ADK 2 it shares its actions with the final event, which may have been made already.
        delta = {key: new for key, new in event.actions.state_delta.items() if key != output_key}
        event.actions = event.actions.model_copy(update={"state_delta": delta})
        return

    refusal = None
    if text not in call.vetted:
        refusal = (await gate.check_reply_async(text, call.locale, context=call.context)).response
    if refusal := refusal or _tool_call_refusal(event, call):
        event.content = said(refusal)
        event.long_running_tool_ids = None
        if getattr(event, "output", None) is not None:  # ADK 2 repeats the reply there.
            event.output = refusal
        if output_key in event.actions.state_delta:
            event.actions.state_delta[output_key] = refusal
    elif event.content and event.content.parts:
        event.content.parts[:] = [
            part
            for part in event.content.parts
            if not (part.thought and gate._judge("reply", part.text or "", None).blocked)
        ]


def check_tool_results(event: Event, call: Call) -> None:
    """Puts the safe response in place of each string that the reply rules block."""

    def checked(value: Any) -> Any:
        if isinstance(value, str):
            verdict = call.gate.check_reply(value, call.locale, context=call.context)
            return verdict.response or value
        if isinstance(value, dict):
            return {key: checked(child) for key, child in value.items()}
        if isinstance(value, list):
            return [checked(child) for child in value]
        return value

    for result in event.get_function_responses():
        original = result.model_dump(mode="json")["response"]
        if (replaced := checked(original)) != original:
            result.response = replaced


def _tool_call_refusal(event: Event, call: Call) -> str | None:
    for function in event.get_function_calls():
        name = function.name or ""
        # ADK's own calls ask for a confirmation or a credential; no model wrote their arguments.
        if name != ANSWER_TOOL and not name.startswith("adk_"):
            check = ToolCallCheck(call.gate, name, function.args or {}, call.locale)
            # A guarded model's call has had its audit event, so only a block is news.
            if check.verdict.blocked:
                return check.conclude(call.context).response
    return None
