"""Each official client behind one interface: ask, and get what an application would see."""

import json
from dataclasses import dataclass

import anthropic
import openai
from google import genai
from google.genai import types


@dataclass
class Seen:
    text: str
    calls: list
    # All that the client parsed, and the events that it gave on the way.
    final: object
    events: str
    # What an application adds to its history, with a result for each call.
    history: list


def dump(model):
    return model.model_dump(mode="json", exclude_none=True, warnings=False)


class OpenAiClient:
    errors = openai

    def __init__(self, origin, transport, **options):
        http = openai.DefaultHttpxClient(transport=transport)
        self.api = openai.OpenAI(base_url=f"{origin}/v1", api_key="k", http_client=http, **options)

    @staticmethod
    def user(text):
        return {"role": "user", "content": text}


def _finish(manager, final):
    with manager as stream:
        events = [dump(event) for event in stream]
        return getattr(stream, final)(), json.dumps(events)


class ChatClient(OpenAiClient):
    def ask(self, history, streamed):
        api, request = self.api.chat.completions, {"model": "m", "messages": history}
        final, events = (
            _finish(api.stream(**request), "get_final_completion")
            if streamed
            else (api.create(**request), "")
        )
        message = final.choices[0].message
        calls = message.tool_calls or []
        results = [{"role": "tool", "tool_call_id": call.id, "content": "ok"} for call in calls]
        arguments = [json.loads(call.function.arguments) for call in calls]
        added = [dump(message), *results]
        return Seen(message.content or "", arguments, dump(final), events, added)


class ResponsesClient(OpenAiClient):
    def ask(self, history, streamed, **more):
        api, request = self.api.responses, {"model": "m", "input": history, **more}
        final, events = (
            _finish(api.stream(**request), "get_final_response")
            if streamed
            else (api.create(**request), "")
        )
        calls = [item for item in final.output if item.type == "function_call"]
        result = {"type": "function_call_output", "output": "ok"}
        added = [*map(dump, final.output), *(result | {"call_id": call.call_id} for call in calls)]
        arguments = [json.loads(call.arguments) for call in calls]
        return Seen(final.output_text, arguments, dump(final), events, added)


class AnthropicClient:
    errors = anthropic
    user = staticmethod(OpenAiClient.user)

    def __init__(self, origin, transport, **options):
        http = anthropic.DefaultHttpxClient(transport=transport)
        self.api = anthropic.Anthropic(base_url=origin, api_key="k", http_client=http, **options)

    def ask(self, history, streamed):
        api, request = self.api.messages, {"model": "m", "max_tokens": 99, "messages": history}
        final, events = (
            _finish(api.stream(**request), "get_final_message")
            if streamed
            else (api.create(**request), "")
        )
        calls = [block for block in final.content if block.type == "tool_use"]
        added = [{"role": "assistant", "content": [dump(block) for block in final.content]}]
        result = {"type": "tool_result", "content": "ok"}
        added += [self.user([result | {"tool_use_id": call.id}]) for call in calls]
        text = "".join(block.text for block in final.content if block.type == "text")
        return Seen(text, [call.input for call in calls], dump(final), events, added)


class GeminiClient:
    def __init__(self, origin, transport):
        options = types.HttpOptions(base_url=origin, client_args={"transport": transport})
        self.api = genai.Client(api_key="k", http_options=options)

    @staticmethod
    def user(text):
        return types.UserContent(text)

    def ask(self, history, streamed):
        api, request = self.api.models, {"model": "m", "contents": history}
        frames = (
            list(api.generate_content_stream(**request))
            if streamed
            else [api.generate_content(**request)]
        )
        parts = [part for frame in frames for part in frame.parts]
        calls = [part.function_call for part in parts if part.function_call]
        result = types.Part.from_function_response(name="add_item", response={"output": "ok"})
        added = [types.ModelContent(parts), *(types.UserContent([result]) for _ in calls)]
        text = "".join(part.text or "" for part in parts if not part.thought)
        # The client does not put a stream together, so only the splits of its text may differ.
        last = frames[-1].model_copy(update={"sdk_http_response": None}, deep=True)
        if streamed:
            last.candidates[0].content = None
        others = [dump(part) for part in parts if part.thought or not part.text]
        events = json.dumps([dump(frame) for frame in frames])
        return Seen(text, [call.args for call in calls], [dump(last), others], events, added)


CLIENTS = [ChatClient, ResponsesClient, AnthropicClient, GeminiClient]
