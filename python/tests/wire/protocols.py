"""Writes one scripted reply as each provider would, whole and as a stream of events."""

import json
import re
from dataclasses import dataclass

SIGNATURE = "c2lnbmVkIGJ5IHRoZSBwcm92aWRlcg=="


@dataclass(frozen=True)
class Script:
    text: str = ""
    thinking: str = ""
    # The arguments of a call of `add_item`.
    call: dict | None = None
    # It numbers the ids, which differ from one reply to the next.
    serial: int = 0

    @property
    def arguments(self):
        return json.dumps(self.call)


def tokens(text):
    return re.findall(r" ?[^ ]{1,6}", text)


def event(data, name=None):
    head = f"event: {name}\n" if name else ""
    return f"{head}data: {json.dumps(data, ensure_ascii=False)}\n\n"


class Chat:
    path = "/v1/chat/completions"

    @staticmethod
    def whole(script):
        message = {"role": "assistant", "content": script.text or None}
        if script.thinking:
            message["reasoning_content"] = script.thinking
        if script.call:
            function = {"name": "add_item", "arguments": script.arguments}
            signed = {"google": {"thought_signature": SIGNATURE}}
            call = {"id": f"call_{script.serial}", "type": "function", "function": function}
            message["tool_calls"] = [call | {"extra_content": signed}]
        reason = "tool_calls" if script.call else "stop"
        return {
            "id": f"chatcmpl-{script.serial}",
            "object": "chat.completion",
            "created": 1,
            "model": "m",
            "system_fingerprint": "fp_1",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": 9, "completion_tokens": 7, "total_tokens": 16},
        }

    @classmethod
    def stream(cls, script):
        envelope = cls.whole(script) | {"object": "chat.completion.chunk"}
        usage, [choice] = envelope.pop("usage"), envelope.pop("choices")

        def chunk(delta, reason=None):
            entry = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": reason}
            return event(envelope | {"choices": [entry]})

        yield chunk({"role": "assistant", "content": "" if script.text else None, "refusal": None})
        yield from (chunk({"reasoning_content": token}) for token in tokens(script.thinking))
        yield from (chunk({"content": token}) for token in tokens(script.text))
        for call in choice["message"].get("tool_calls", []):
            opening = call | {"index": 0, "function": {"name": "add_item", "arguments": ""}}
            yield chunk({"tool_calls": [opening]})
            for token in tokens(script.arguments):
                yield chunk({"tool_calls": [{"index": 0, "function": {"arguments": token}}]})
        yield chunk({}, choice["finish_reason"])
        yield event(envelope | {"choices": [], "usage": usage})
        yield "data: [DONE]\n\n"


class Responses:
    path = "/v1/responses"

    @staticmethod
    def whole(script):
        output, serial = [], script.serial
        if script.thinking:
            summary = [{"type": "summary_text", "text": script.thinking}]
            item = {"id": f"rs_{serial}", "type": "reasoning", "summary": summary}
            output.append(item | {"encrypted_content": SIGNATURE})
        if script.text:
            part = {"type": "output_text", "text": script.text, "annotations": [], "logprobs": []}
            item = {"id": f"msg_{serial}", "type": "message", "role": "assistant"}
            output.append(item | {"status": "completed", "content": [part]})
        if script.call:
            item = {"id": f"fc_{serial}", "type": "function_call", "call_id": f"call_{serial}"}
            call = {"name": "add_item", "arguments": script.arguments}
            output.append(item | call | {"status": "completed"})
        return {
            "id": f"resp_{serial}",
            "object": "response",
            "created_at": 1,
            "status": "completed",
            "model": "m",
            "error": None,
            "instructions": "Never say that an item is nut-free.",
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": 9,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens": 7,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": 16,
            },
        }

    @classmethod
    def stream(cls, script):
        for number, (kind, members) in enumerate(cls._events(cls.whole(script))):
            name = f"response.{kind}"
            yield event({"type": name, "sequence_number": number} | members, name)

    @classmethod
    def _events(cls, whole):
        opening = whole | {"status": "in_progress", "output": [], "usage": None}
        yield "created", {"response": opening}
        yield "in_progress", {"response": opening}
        for index, item in enumerate(whole["output"]):
            blank = {"summary": [], "content": [], "arguments": "", "status": "in_progress"}
            added = {key: blank.get(key, value) for key, value in item.items()}
            yield "output_item.added", {"output_index": index, "item": added}
            for kind, members in cls._item_events(item):
                yield kind, {"output_index": index, "item_id": item["id"]} | members
            yield "output_item.done", {"output_index": index, "item": item}
        yield "completed", {"response": whole}

    @staticmethod
    def _item_events(item):
        if item["type"] == "function_call":
            for token in tokens(item["arguments"]):
                yield "function_call_arguments.delta", {"delta": token}
            yield "function_call_arguments.done", {"arguments": item["arguments"]}
            return
        [part], where, part_kind, text_kind = (
            (item["content"], {"content_index": 0, "logprobs": []}, "content_part", "output_text")
            if item["type"] == "message"
            else (
                item["summary"],
                {"summary_index": 0},
                "reasoning_summary_part",
                "reasoning_summary_text",
            )
        )
        yield f"{part_kind}.added", where | {"part": part | {"text": ""}}
        for token in tokens(part["text"]):
            yield f"{text_kind}.delta", where | {"delta": token}
        yield f"{text_kind}.done", where | {"text": part["text"]}
        yield f"{part_kind}.done", where | {"part": part}


class Anthropic:
    path = "/v1/messages"

    @staticmethod
    def whole(script):
        content = []
        if script.thinking:
            content.append(
                {"type": "thinking", "thinking": script.thinking, "signature": SIGNATURE}
            )
        if script.text:
            content.append({"type": "text", "text": script.text})
        if script.call:
            block = {"type": "tool_use", "id": f"toolu_{script.serial}", "name": "add_item"}
            content.append(block | {"input": script.call})
        return {
            "id": f"msg_{script.serial}",
            "type": "message",
            "role": "assistant",
            "model": "m",
            "content": content,
            "stop_reason": "tool_use" if script.call else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 9, "output_tokens": 7},
        }

    @classmethod
    def stream(cls, script):
        for kind, members in cls._events(cls.whole(script), script):
            yield event({"type": kind} | members, kind)

    @staticmethod
    def _events(whole, script):
        opening = {"content": [], "stop_reason": None}
        usage = {"usage": whole["usage"] | {"output_tokens": 1}}
        yield "message_start", {"message": whole | opening | usage}
        yield "ping", {}
        for index, block in enumerate(whole["content"]):
            blank = {"text": "", "thinking": "", "signature": "", "input": {}}
            start = {key: blank.get(key, value) for key, value in block.items()}
            yield "content_block_start", {"index": index, "content_block": start}
            kind, key, text = {
                "thinking": ("thinking_delta", "thinking", script.thinking),
                "text": ("text_delta", "text", script.text),
                "tool_use": ("input_json_delta", "partial_json", script.arguments),
            }[block["type"]]
            deltas = [{"type": kind, key: token} for token in tokens(text)]
            if "signature" in block:
                deltas.append({"type": "signature_delta", "signature": SIGNATURE})
            for delta in deltas:
                yield "content_block_delta", {"index": index, "delta": delta}
            yield "content_block_stop", {"index": index}
        delta = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
        yield "message_delta", {"delta": delta, "usage": {"output_tokens": 7}}
        yield "message_stop", {}


class Gemini:
    path = "/v1beta/models/m:generateContent"

    @classmethod
    def whole(cls, script):
        return cls._response(script, cls._parts(script, lambda text: [text] if text else []), True)

    @classmethod
    def stream(cls, script):
        parts = cls._parts(script, tokens)
        for part in parts:
            yield event(cls._response(script, [part], part is parts[-1])).replace("\n", "\r\n")

    @staticmethod
    def _parts(script, split):
        parts = [{"text": piece, "thought": True} for piece in split(script.thinking)]
        parts += [{"text": piece} for piece in split(script.text)]
        if script.call:
            call = {"name": "add_item", "args": script.call}
            parts.append({"functionCall": call, "thoughtSignature": SIGNATURE})
        return parts

    @staticmethod
    def _response(script, parts, is_last):
        candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
        return {
            "candidates": [candidate | ({"finishReason": "STOP"} if is_last else {})],
            "usageMetadata": {"promptTokenCount": 9, "totalTokenCount": 16 if is_last else 9},
            "modelVersion": "m",
            "responseId": f"r{script.serial}",
        }


def protocol_of(path):
    endings = {"completions": Chat, "responses": Responses, "messages": Anthropic}
    return endings.get(path.partition("?")[0].rpartition("/")[2], Gemini)
