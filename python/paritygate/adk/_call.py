"""The settings for one call to a model, and helpers for reading its responses."""

import json
from dataclasses import dataclass, field
from typing import Any

from google.adk.models.llm_response import LlmResponse
from google.genai import types

from .._native import Verdict
from ..api._gate import Gate
from ..ffi._types import Context, Release

# With an output schema and tools, ADK has the model give its answer as a call to this tool.
ANSWER_TOOL = "set_model_response"


@dataclass(frozen=True)
class Call:
    gate: Gate
    release: Release
    locale: str | None
    context: Context
    lead: str = field(default="", repr=False)
    """Text that the customer has seen, and that this reply would continue mid-sentence."""
    vetted: set[str] = field(default_factory=set, repr=False)
    """Collects the texts that were released, so that the plugin does not check them again."""

    async def check_tool(self, call: types.FunctionCall) -> Verdict:
        name, args = call.name or "", call.args or {}
        if name == ANSWER_TOOL:
            answer = json.dumps(args, ensure_ascii=False)
            return await self.gate.check_reply_async(answer, self.locale, context=self.context)
        return await self.gate.check_tool_call_async(name, args, self.locale, context=self.context)


def said(text: str) -> types.Content:
    return types.Content(role="model", parts=[types.Part(text=text)])


def say(text: str, **fields: Any) -> LlmResponse:
    return LlmResponse(content=said(text), **fields)


def parts_of(response: LlmResponse) -> list[types.Part]:
    return (response.content and response.content.parts) or []


def spoken_text(response: LlmResponse) -> str:
    return "".join(part.text for part in parts_of(response) if part.text and not part.thought)
