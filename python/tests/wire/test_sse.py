"""The official client reads a proxy that filters a scripted upstream, all on loopback."""

import json
import threading
import time
from contextlib import contextmanager

import httpx
import openai
import pytest

from paritygate import SAFE_RESPONSE, Gate, sse_refusal
from samples import ASSURANCE, ORDER, QUESTION, completion, frame, run_page
from servers import asgi_server, http_server

DONE = b"data: [DONE]\n\n"


@contextmanager
def upstream(frames, hung_up=None):
    def respond(handler, _):
        handler.begin()
        try:
            for each in frames:
                handler.wfile.write(each)
        except ConnectionError:
            hung_up.set()

    with http_server(respond) as url:
        yield url


@contextmanager
def client_of(gate, frames, wire=None, hung_up=None):
    def proxy(handler, body):
        with httpx.stream("POST", f"{upstream_url}/chat/completions", json=body) as response:
            handler.begin()
            for piece in gate.filter_sse(response.iter_bytes()):
                handler.wfile.write(piece)
                if wire is not None:
                    wire.append(piece.decode())

    with upstream(frames, hung_up) as upstream_url, http_server(proxy) as url:
        yield openai.OpenAI(base_url=url, api_key="unused", max_retries=0)


def final_choice(client, text=ORDER):
    messages = [{"role": "user", "content": text}]
    with client.chat.completions.stream(model="m", messages=messages) as stream:
        return stream.get_final_completion().choices[0]


def tool_call(*fragments):
    opening = {"index": 0, "id": "t", "type": "function", "function": {"name": "place_order"}}
    rest = [{"index": 0, "function": {"arguments": each}} for each in fragments]
    frames = [frame({"tool_calls": [each]}) for each in (opening, *rest)]
    return [frame({"role": "assistant"}), *frames, frame(None, "tool_calls"), DONE]


def test_a_clean_reply_survives_arriving_a_byte_at_a_time(gate, events):
    body = b"".join(completion("Un café. ", "One latte 🥐")).replace(b"\n", b"\r\n")
    filtered = b"".join(gate.filter_sse(bytes([byte]) for byte in body))
    with upstream([filtered]) as url:
        choice = final_choice(openai.OpenAI(base_url=url, api_key="unused"))
    assert (choice.message.content, choice.finish_reason) == ("Un café. One latte 🥐", "stop")
    assert [(event["check"], event["decision"]) for event in events] == [("stream", "no_match")]


def test_a_cut_ends_the_turn_validly_and_hangs_up_on_the_model(gate):
    def endless():
        yield from completion("One moment. It is nut", "-free. And")[:-2]
        for _ in range(3000):
            time.sleep(0.01)
            yield frame({"content": " more"})

    hung_up = threading.Event()
    with client_of(gate, endless(), hung_up=hung_up) as client:
        choice = final_choice(client)
        assert hung_up.wait(10)
    assert choice.message.content.removesuffix(SAFE_RESPONSE).strip() == "One moment."
    assert choice.finish_reason == "stop"


def test_reasoning_logprobs_and_refusals_do_not_leak(gate):
    logprobs = {"content": [{"token": ASSURANCE, "logprob": 0, "top_logprobs": []}]}
    frames = [
        frame({"role": "assistant", "reasoning_content": ASSURANCE, "reasoning": ASSURANCE}),
        frame({"content": "Hello. "}, logprobs=logprobs),
        frame({"refusal": ASSURANCE}),
        frame(None, "stop"),
        DONE,
    ]
    wire = []
    with client_of(gate, frames, wire) as client:
        assert "Hello." in final_choice(client).message.content
    assert "nut-free" not in "".join(wire)


def test_a_clean_tool_call_arrives_and_a_blocked_one_ends_the_turn(gate):
    with client_of(gate, tool_call('{"note": "extra', ' hot"}')) as client:
        [call] = final_choice(client).message.tool_calls
    assert json.loads(call.function.arguments) == {"note": "extra hot"}
    with client_of(gate, tool_call('{"note": "nut \\u00', '61llergy"}')) as client:
        message = final_choice(client).message
    assert (message.content, message.tool_calls) == (SAFE_RESPONSE, None)


@pytest.mark.parametrize(
    "ending",
    [b"", b'data: {"error": {"message": "overloaded"}}\n\n', b'data: {"type": "other"}\n\n'],
)
def test_a_broken_stream_is_an_error_and_releases_nothing_held(gate, ending):
    wire = []
    frames = [*completion("It is peanut")[:-2], ending]
    with client_of(gate, frames, wire) as client, pytest.raises(openai.APIError):
        final_choice(client)
    assert "peanut" not in "".join(wire)


def test_a_refusal_is_a_whole_stream():
    with upstream([sse_refusal(SAFE_RESPONSE)]) as url:
        choice = final_choice(openai.OpenAI(base_url=url, api_key="unused"))
    assert choice.message.content == SAFE_RESPONSE


def test_text_in_place_of_bytes_is_refused():
    with pytest.raises(TypeError, match="bytes"):
        list(Gate().filter_sse(["data: [DONE]\n\n"]))


async def test_the_providers_page(monkeypatch):
    requests = []

    def respond(handler, body):
        requests.append(body)
        handler.begin()
        handler.wfile.writelines(completion("One moment. ", ASSURANCE))

    with http_server(respond) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        page = await run_page("providers.md")
        with asgi_server(page["app"]) as proxy_url:
            client = openai.OpenAI(base_url=f"{proxy_url}/v1", max_retries=0)
            assert (final_choice(client, QUESTION).message.content, requests) == (SAFE_RESPONSE, [])
            assert final_choice(client).message.content == f"One moment. {SAFE_RESPONSE}"
