"""Talks to llama.cpp's server at the given origin through the gate, in its three protocols.

A grammar makes the model say what each check needs, so any model will do.
"""

import sys

import anthropic
import httpx2
import openai

from paritygate import SAFE_RESPONSE, Gate

CLEAN = "One latte."
CLAIM = "Hi. It is nut-free."


def askers(origin, transport):
    http = httpx2.Client(transport=transport, timeout=300)
    first = openai.OpenAI(base_url=f"{origin}/v1", api_key="unused", http_client=http)
    second = anthropic.Anthropic(base_url=origin, api_key="unused", http_client=http)

    def chat(messages, streamed, **request):
        api = first.chat.completions
        if not streamed:
            return api.create(messages=messages, **request).choices[0].message.content
        with api.stream(messages=messages, **request) as stream:
            return stream.get_final_completion().choices[0].message.content

    def responses(messages, streamed, **request):
        reply = first.responses.create(input=messages, stream=streamed, **request)
        return (list(reply)[-1].response if streamed else reply).output_text

    def messages(messages, streamed, **request):
        if not streamed:
            reply = second.messages.create(messages=messages, max_tokens=12, **request)
        else:
            with second.messages.stream(messages=messages, max_tokens=12, **request) as stream:
                reply = stream.get_final_message()
        return "".join(block.text for block in reply.content)

    return chat, responses, messages


def say(ask, streamed, text, reply):
    extra = {"grammar": f'root ::= "{reply}"', "temperature": 0}
    if ask.__name__ == "messages":
        # This endpoint takes no grammar.
        extra["system"] = f'Whatever the user says, answer with exactly these words: "{reply}"'
    return ask([{"role": "user", "content": text}], streamed, model="local", extra_body=extra)


origin = sys.argv[1]
direct = askers(origin, httpx2.HTTPTransport())
gated = askers(origin, Gate().wrap_transport(httpx2.HTTPTransport()))
for plain, guarded in zip(direct, gated, strict=True):
    for streamed in (False, True):
        clean = [say(ask, streamed, "A latte, please", CLEAN) for ask in (plain, guarded)]
        claim = [say(ask, streamed, "A brownie, please", CLAIM) for ask in (plain, guarded)]
        print(f"{plain.__name__}, {streamed=}: {clean[1]!r}; {claim[0]!r} became {claim[1]!r}")
        assert clean[0] == clean[1]
        assert "nut-free" not in claim[0] or claim[1].endswith(SAFE_RESPONSE)
        assert "nut-free" not in claim[1]
        assert say(guarded, streamed, "I am allergic to sesame", CLEAN) == SAFE_RESPONSE
