"""Passes one model call's responses through the turn machine."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import Any

from google.adk.models import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.planners import plan_re_act_planner as planner
from google.genai import types

from . import _parts
from ._call import Call
from ._parts import is_speech, parts_of, say, spoken_text

Responses = AsyncGenerator[LlmResponse, None]

# These hold none of the model's words. A field that is in neither list is dropped, which covers
# log probabilities, transcriptions and whatever a later ADK adds.
_ALWAYS_KEPT = ("model_version", "usage_metadata", "cache_metadata", "cache_creation_token_count")
# These can quote the reply, or point to the provider's copy of it.
_KEPT_UNLESS_CUT = (
    "finish_reason",
    "error_code",
    "error_message",
    "turn_complete",
    "grounding_metadata",
    "citation_metadata",
    "custom_metadata",
    "interaction_id",
    "environment_id",
)
# `PlanReActPlanner` takes a text that opens with one of these for a thought.
_PLAN_TAGS = (
    planner.PLANNING_TAG,
    planner.REPLANNING_TAG,
    planner.REASONING_TAG,
    planner.ACTION_TAG,
    planner.FINAL_ANSWER_TAG,
)


class Reply:
    """Yields partials of released text, then one final response that holds exactly that text.

    ADK stores and acts on final responses only, so all but the text waits for that one.
    """

    def __init__(self, call: Call) -> None:
        self._call = call
        self._turn = call.open_turn()
        self._released = ""
        self._streamed = ""
        """The text of the partials since the last final response."""
        self._final_parts: list[types.Part] = []
        self._fields: dict[str, Any] = {}
        self._runs_code = False

    async def guard(self, model: BaseLlm, request: LlmRequest, stream: bool) -> Responses:
        for text in reversed(list(_said_this_turn(request.contents))):
            self._turn.earlier(text)
        request.contents = [_parts.unsealed(content) for content in request.contents]
        tools = request.config.tools or []
        self._runs_code = any(getattr(tool, "code_execution", None) for tool in tools)
        upstream = model.generate_content_async(request, stream)
        is_shadow = self._call.gate.mode == "shadow"
        try:
            run = self._observe(upstream) if is_shadow else self._enforce(upstream, stream)
            async with aclosing(run) as responses:
                async for response in responses:
                    calls = (part.function_call for part in parts_of(response))
                    self._call.vetted.update(map(_parts.fingerprint, filter(None, calls)))
                    self._call.vetted.add(spoken_text(response))
                    yield response
        finally:
            self._turn.abort()

    async def _enforce(self, upstream: Responses, stream: bool) -> Responses:
        last = ""
        async with aclosing(upstream):
            async for response in upstream:
                piece = self._read(response)
                if self._turn.cut:
                    last = piece
                    break
                self._released += piece
                if piece and stream:
                    yield say(piece, partial=True)

        if self._fields.get("error_code") in (None, types.FinishReason.MAX_TOKENS):
            if self._streamed:  # No final response came.
                last += self._read(say(self._streamed))
            last += await self._turn.finish_async()
        self._released += last
        if last and stream:
            yield say(last, partial=True)
        yield self._final()

    async def _observe(self, upstream: Responses) -> Responses:
        """In shadow mode, only a model-supplied identity field changes the reply."""
        held: list[LlmResponse] = []
        async with aclosing(upstream):
            async for response in upstream:
                self._released += self._read(response)
                if response.partial:
                    yield response
                else:
                    held.append(response)
        self._released += await self._turn.finish_async()
        for response in [self._final()] if self._turn.cut else held:
            yield response

    def _read(self, response: LlmResponse) -> str:
        """Gives the turn what is new in a response, and returns the text that may be sent."""
        if not isinstance(response, LlmResponse):
            raise TypeError(f"expected an LlmResponse, not {type(response).__name__}")
        for name in (*_ALWAYS_KEPT, *_KEPT_UNLESS_CUT):
            if (value := getattr(response, name, None)) is not None:
                self._fields[name] = value
        text, before = spoken_text(response), self._streamed
        seen = "" if _may_be_plan(before) else before
        if response.partial:
            self._streamed += text
            return (
                "" if _may_be_plan(self._streamed) else self._turn.push(self._streamed[len(seen) :])
            )

        self._streamed = "" if text else before
        parts, output = parts_of(response), ""
        if text.lstrip().startswith(_PLAN_TAGS) and not seen:
            plan, tag, text = text.rpartition(planner.FINAL_ANSWER_TAG)
            plan, text = (plan + tag, text) if tag else (text, "")
            parts = [types.Part(text=plan), *(part for part in parts if not is_speech(part))]
            output = self._turn.add("reasoning", parts[0], plan)
        self._final_parts += parts
        # A final response repeats the partials before it. Where it differs, they are what was seen.
        if text.startswith(seen) and text != seen:
            output += self._turn.push(text.removeprefix(seen))
        return output + "".join(
            _parts.add_part(self._call.gate, self._turn, part, self._runs_code)
            for part in parts
            if not is_speech(part)
        )

    def _final(self) -> LlmResponse:
        cut = self._turn.cut
        names = _ALWAYS_KEPT if cut else (*_ALWAYS_KEPT, *_KEPT_UNLESS_CUT)
        fields = {name: self._fields[name] for name in names if name in self._fields}
        if self._call.gate._judge("reply", fields.get("error_message") or "", None).blocked:
            del fields["error_message"]
        if cut:
            self._call.on_cut(cut)
            self._call.vetted.add(self._released)
            fields |= {
                "finish_reason": types.FinishReason.STOP,
                "custom_metadata": _parts.report(cut),
            }
            # ADK validates no thought. The plugin makes speech of this one again.
            parts = [types.Part(text=self._released, thought=self._call.has_schema or None)]
        else:
            parts = self._released_parts()
        content = types.Content(role="model", parts=parts) if parts else None
        return LlmResponse(content=content, partial=False, **fields)

    def _released_parts(self) -> list[types.Part]:
        """The model's own parts in their order, as far as they were released."""
        withheld = {id(part): is_withheld for part, is_withheld in self._turn.items}
        has_call = any(part.function_call for part, _ in self._turn.items)
        speech = [
            part for part in self._final_parts if is_speech(part) and id(part) not in withheld
        ]
        is_as_written = "".join(part.text or "" for part in speech) == self._released
        kept = []
        for part in self._final_parts:
            if id(part) not in withheld:
                kept += [part] if is_as_written and is_speech(part) else []
            elif part.thought and not part.thought_signature:
                # Nobody is shown these, and a provider wants them back only with a tool call.
                kept += [_parts.sealed(part)] if has_call else []
            elif not withheld[id(part)]:
                kept.append(part)
            elif not is_speech(part):
                kept.append(_parts.sealed(part))
        if self._released and not is_as_written:
            signature = next(filter(None, (part.thought_signature for part in speech)), None)
            first_call = next((at for at, part in enumerate(kept) if part.function_call), len(kept))
            kept.insert(first_call, types.Part(text=self._released, thought_signature=signature))
        return kept


def _may_be_plan(text: str) -> bool:
    """A plan is not streamed, since only its end tells the thought from the answer."""
    start = text.lstrip()
    return any(start.startswith(tag) or tag.startswith(start) for tag in _PLAN_TAGS)


def _said_this_turn(contents: list[types.Content]) -> Iterator[str]:
    """What the model said beside its tool calls since anyone else spoke, newest first."""
    for content in reversed(contents):
        parts = content.parts or []
        if not any(part.function_call or part.function_response for part in parts):
            return
        if content.role == "model":
            yield "".join(part.text for part in parts if part.text and not part.thought)
