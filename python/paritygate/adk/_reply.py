"""Passes one model call's responses through the gate."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from google.adk.models.llm_response import LlmResponse
from google.genai import types

from ..turn._reviewed_scrubber import ReviewedScrubber
from ._call import Call, parts_of, say, spoken_text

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
_READABLE_PART_FIELDS = {"text", "thought", "thought_signature", "function_call"}


class Reply:
    """Yields partials of released text, then one final response that holds exactly that text.

    ADK stores and acts on final responses only. Tool calls wait for the final one, so a cut
    anywhere in the reply leaves none of them to run.
    """

    def __init__(self, call: Call, stream: bool) -> None:
        self._call = call
        self._stream = stream
        self._scrubber = ReviewedScrubber(call.gate, call.release, call.locale, call.context)
        self._lead_left = len(call.lead)
        self._released: list[str] = []
        self._partial_texts: list[str] = []
        self._final_parts: list[types.Part] = []
        self._fields: dict[str, Any] = {}

    async def guard(self, upstream: Responses) -> Responses:
        run = self._observe if self._call.gate.mode == "shadow" else self._enforce
        try:
            self._release(self._scrubber.push(self._call.lead))
            async with aclosing(run(upstream)) as responses:
                async for response in responses:
                    self._call.vetted.add(spoken_text(response))
                    yield response
        finally:
            self._scrubber.abort()

    async def _enforce(self, upstream: Responses) -> Responses:
        last = ""
        async with aclosing(upstream):
            async for response in upstream:
                piece = self._release(self._scrubber.push(self._read(response)))
                if self._scrubber.blocked:
                    last = piece
                    break
                if piece and self._stream:
                    yield say(piece, partial=True)

        failed = self._fields.get("error_code") not in (None, types.FinishReason.MAX_TOKENS)
        if not (failed or self._scrubber.blocked):
            last = self._release(await self._scrubber.finish_async())
        cut = self._scrubber.blocked
        if not (failed or cut) and (refusal := await self._refusal(self._final_parts)):
            cut = True
            self._released.append(f"\n\n{refusal}" if any(self._released) else refusal)
            last += self._released[-1]
        if last and self._stream:
            yield say(last, partial=True)
        yield self._final([] if failed or cut else self._final_parts, cut)

    async def _observe(self, upstream: Responses) -> Responses:
        """In shadow mode, only a model-supplied identity field changes the reply."""
        async with aclosing(upstream):
            async for response in upstream:
                self._scrubber.push(self._read(response))
                if not response.partial and (refusal := await self._refusal(parts_of(response))):
                    yield say(f"{spoken_text(response)}\n\n{refusal}".lstrip())
                    return
                yield response
        await self._scrubber.finish_async()

    def _read(self, response: LlmResponse) -> str:
        """Notes what the final response will need, and returns the text that is new."""
        if not isinstance(response, LlmResponse):
            raise TypeError(f"expected an LlmResponse, not {type(response).__name__}")
        for name in (*_ALWAYS_KEPT, *_KEPT_UNLESS_CUT):
            if (value := getattr(response, name, None)) is not None:
                self._fields[name] = value
        text = spoken_text(response)
        if response.partial:
            self._partial_texts.append(text)
            return text
        self._final_parts += parts_of(response)
        if not text:
            return ""
        # A final response repeats the partials before it. Where it differs, they are what was seen.
        streamed, self._partial_texts = "".join(self._partial_texts), []
        return text.removeprefix(streamed) if text.startswith(streamed) else ""

    def _release(self, piece: str) -> str:
        """Takes the lead, which was sent before, off the scrubber's output."""
        refusal = (self._scrubber.verdict.response or "") if self._scrubber.blocked else ""
        text = piece.removesuffix(refusal)
        self._released.append(text[self._lead_left :] + refusal)
        self._lead_left = max(0, self._lead_left - len(text))
        return self._released[-1]

    async def _refusal(self, parts: list[types.Part]) -> str | None:
        """The safe response if a tool call is blocked, or a part is of a kind we cannot read."""
        call = self._call
        for part in parts:
            if part.model_dump(exclude_none=True).keys() - _READABLE_PART_FIELDS:
                verdict = call.gate._not_evaluated("malformed", call.locale)
                call.gate._record(verdict, "stream", "reply", 0.0, call.context)
                if verdict.blocked:
                    return verdict.response
            if part.function_call and (
                refusal := (await call.check_tool(part.function_call)).response
            ):
                return refusal
        return None

    def _final(self, parts: list[types.Part], cut: bool) -> LlmResponse:
        names = _ALWAYS_KEPT if cut else (*_ALWAYS_KEPT, *_KEPT_UNLESS_CUT)
        fields = {name: self._fields[name] for name in names if name in self._fields}
        if cut:
            fields["finish_reason"] = types.FinishReason.STOP
        if self._would_block(fields.get("error_message")):
            del fields["error_message"]

        # A provider wants its signed thoughts back with the next request. The rest serve nobody.
        kept = [
            part
            for part in parts
            if part.thought and part.thought_signature and not self._would_block(part.text)
        ]
        if text := "".join(self._released):
            signatures = (part.thought_signature for part in parts if _is_speech(part))
            kept.append(
                types.Part(text=text, thought_signature=next(filter(None, signatures), None))
            )
        kept += [part for part in parts if not part.thought and not _is_speech(part)]
        content = types.Content(role="model", parts=kept) if kept else None
        return LlmResponse(content=content, partial=False, **fields)

    def _would_block(self, text: str | None) -> bool:
        return self._call.gate._judge("reply", text or "", None).blocked


def _is_speech(part: types.Part) -> bool:
    return part.text is not None and not part.thought
