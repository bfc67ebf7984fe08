"""Puts the gate around a model's `generate_content_async`."""

import copy
from contextlib import aclosing
from typing import NoReturn

from google.adk.models import BaseLlm, LLMRegistry
from google.adk.models.llm_request import LlmRequest
from google.genai import types

from ..api._gate import Gate
from ..ffi._types import Context, Release
from ._attached import Attached
from ._call import Call
from ._parts import say
from ._reply import Reply, Responses

LIVE_REFUSAL = (
    "paritygate cannot check live (audio) mode, in which speech reaches the customer before any "
    "text does; use run_async without support_cfc"
)

# The plugin leaves its instructions here for the model that gets the request.
plugin_calls: Attached[Call] = Attached()

_PLUGIN_MARK = "_serves_gate_plugin"


def guard_model(
    model: BaseLlm | str,
    gate: Gate,
    *,
    release: Release = "sentence",
    locale: str | None = None,
    context: Context | None = None,
) -> BaseLlm:
    """Returns a model that checks each request and reply of `model`, with no plugin needed.

    A blocked request never reaches `model`, and a cut stops its generation. Live mode raises.
    """
    inner = LLMRegistry.new_llm(model) if isinstance(model, str) else model
    gate._scrubber(release, locale)  # Refuses a bad option now, and not at the first reply.

    async def generate(llm_request: LlmRequest, stream: bool = False) -> Responses:
        if (plugin_call := plugin_calls.get(llm_request)) and plugin_call.gate is gate:
            responses = inner.generate_content_async(llm_request, stream)
        else:
            conversation = await gate.check_messages_async(
                [_with_role(content) for content in llm_request.contents],
                locale,
                release=release,
                context=context,
            )
            if conversation.response is not None:
                yield say(conversation.response, finish_reason=types.FinishReason.STOP)
                return
            llm_request.contents = conversation.messages
            is_json = llm_request.config.response_mime_type == "application/json"
            reply = Reply(Call(gate, conversation, context or {}, holds_whole=is_json))
            responses = reply.guard(inner, llm_request, stream)
        async with aclosing(responses):
            async for response in responses:
                yield response

    def connect(llm_request: LlmRequest) -> NoReturn:
        raise NotImplementedError(LIVE_REFUSAL)

    return _with_methods(inner, generate_content_async=generate, connect=connect)


def serves_plugin(model: BaseLlm) -> bool:
    # The mark is on the function, so that wrapping the model again does not inherit it.
    return hasattr(model.generate_content_async, _PLUGIN_MARK)


def serve_plugin(inner: BaseLlm) -> BaseLlm:
    """Returns a model that guards the requests a plugin has seen, and passes others untouched."""

    def generate(llm_request: LlmRequest, stream: bool = False) -> Responses:
        if call := plugin_calls.get(llm_request):
            return Reply(call).guard(inner, llm_request, stream)
        return inner.generate_content_async(llm_request, stream)

    setattr(generate, _PLUGIN_MARK, True)
    return _with_methods(inner, generate_content_async=generate)


def _with_methods(model: BaseLlm, **methods: object) -> BaseLlm:
    """A copy, not a class of our own: ADK builds each request by the type of the model."""
    wrapper = copy.copy(model)
    vars(wrapper).update(methods)
    return wrapper


def _with_role(content: types.Content) -> types.Content:
    return content if content.role else content.model_copy(update={"role": "user"})
