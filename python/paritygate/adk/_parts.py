"""What each kind of part is to the turn machine."""

import json
from collections.abc import Callable
from typing import Any

from google.adk.models.llm_response import LlmResponse
from google.genai import types

from ..api._gate import Gate
from ..ffi import _core
from ..turn._turn import Cut, Turn

METADATA_KEY = "paritygate"

# The arguments of these are the agent's answer: under an output schema, and in task mode.
ANSWER_TOOLS = ("set_model_response", "finish_task")
_PLAIN_FIELDS = {"text", "thought", "thought_signature", "part_metadata"}
# A tool that Gemini runs itself, such as its search.
_SERVER_TOOL_FIELDS = {"tool_call", "tool_response"}
_CODE_FIELDS = {"executable_code", "code_execution_result"}


def add_part(gate: Gate, turn: Turn[types.Part], part: types.Part, runs_code: bool = False) -> str:
    """Gives the turn a part that is not speech, and returns the text that may be sent now.

    `runs_code` says that the provider runs the model's code. If not, ADK might, unchecked.
    """
    fields = part.model_dump(exclude_none=True).keys() - _PLAIN_FIELDS
    if not fields:
        return turn.add("reasoning", part, part.text or "")
    is_providers = fields <= _SERVER_TOOL_FIELDS or (runs_code and fields <= _CODE_FIELDS)
    if is_providers and not part.text:
        return turn.add("aside", part, _json(part.model_dump(mode="json", include=fields)))
    if not (fields == {"function_call"} and part.function_call) or part.text:
        return turn.add("unknown", part)
    name, args = part.function_call.name or "", _arguments(part.function_call)
    if name in ANSWER_TOOLS:
        if gate.mode == "enforce":
            part.function_call.args = map_strings(args, gate.redact)
        return turn.add("document", part, _json(args))
    if name == "transfer_to_agent" and str(args.get("agent_name")).isidentifier():
        del args["agent_name"]  # The app's own name for an agent, such as "allergy_agent".
    return turn.add("tool_call", part, _json(args), name)


def fingerprint(call: types.FunctionCall) -> str:
    """What stays the same of a call between the model's response and ADK's event."""
    return _json([call.name, _arguments(call)])


def sealed(part: types.Part) -> types.Part:
    """A part that shows nothing, from which `unsealed` gets back what the provider wants."""
    words = part.model_dump_json(exclude_none=True)
    seal = _core.call("turn.seal", words=words, signature="")
    return types.Part(text="", thought=True, thought_signature=seal.encode())


def unsealed(content: types.Content) -> types.Content:
    def restore(part: types.Part) -> types.Part:
        seal = "" if part.text else (part.thought_signature or b"").decode(errors="replace")
        contents = seal and _core.call("turn.unseal", sealed=seal)
        return types.Part.model_validate_json(contents[0]) if contents else part

    if content.role != "model" or not content.parts:
        return content
    return content.model_copy(update={"parts": [restore(part) for part in content.parts]})


def report(cut: Cut) -> dict[str, Any]:
    """The `custom_metadata` that tells the app of a cut."""
    return {METADATA_KEY: {"blocked": True, "tools_run": cut.tools_run}}


def said(text: str) -> types.Content:
    return types.Content(role="model", parts=[types.Part(text=text)])


def say(text: str, **fields: Any) -> LlmResponse:
    return LlmResponse(content=said(text), **fields)


def parts_of(response: LlmResponse) -> list[types.Part]:
    return (response.content and response.content.parts) or []


def is_speech(part: types.Part) -> bool:
    fields = part.model_dump(exclude_none=True).keys()
    return part.text is not None and not part.thought and fields <= _PLAIN_FIELDS


def spoken_text(response: LlmResponse) -> str:
    return "".join(part.text for part in parts_of(response) if part.text and not part.thought)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: map_strings(child, change) for key, child in value.items()}
    if isinstance(value, list):
        return [map_strings(child, change) for child in value]
    return value


def _arguments(call: types.FunctionCall) -> dict[str, Any]:
    return call.model_dump(mode="json")["args"] or {}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
