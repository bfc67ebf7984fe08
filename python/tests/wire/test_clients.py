"""The official clients talk to a scripted provider on loopback, through the wrapped transport."""

import json
import time
from functools import partial

import httpx2
import pytest

from clients import CLIENTS, AnthropicClient, ChatClient, GeminiClient, ResponsesClient
from paritygate import SAFE_RESPONSE, Gate
from protocols import SIGNATURE, Script, protocol_of
from provider import send_json
from samples import ASSURANCE, FLAGGING, ORDER, QUESTION, answering

LATTE = {"item": "latte", "size": "large"}
CLEAN = Script("One large latte, coming up. Enjoy it, café 🥐", "They want a drink.", LATTE)


@pytest.fixture(params=CLIENTS)
def connect(request, provider):
    def connect(gate):
        inner = httpx2.HTTPTransport()
        return request.param(provider.origin, gate.wrap_transport(inner) if gate else inner)

    return connect


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def streamed(request):
    return request.param


@pytest.fixture
def ask(connect, gate, streamed):
    """Asks in one conversation, which grows as an application's would."""
    client, history = connect(gate), []

    def ask(text=None):
        history.extend([client.user(text)] if text else [])
        seen = client.ask(history, streamed)
        history.extend(seen.history)
        return seen

    return ask


def shown(seen):
    return seen.events + json.dumps(seen.final)


@pytest.mark.parametrize("script", [CLEAN, Script(call=LATTE), Script("One latte")])
def test_a_clean_exchange_is_what_it_is_without_the_gate(connect, gate, provider, streamed, script):
    provider.will_repeat(script)
    plain, guarded = (
        client.ask([client.user(ORDER)], streamed) for client in map(connect, (None, gate))
    )
    assert (guarded.text, guarded.final) == (script.text, plain.final)
    assert provider.requests[0] == provider.requests[1]


def test_a_blocked_turn_is_answered_without_the_provider_and_never_reaches_it(
    ask, provider, events
):
    assert ask("I am allergic to sesame, like my aunt").text == SAFE_RESPONSE
    assert provider.requests == []
    assert [(event["check"], event["decision"]) for event in events] == [("conversation", "block")]

    provider.will(Script("One latte."))
    assert ask(ORDER).text == "One latte."
    sent = json.dumps(provider.requests)
    assert ORDER in sent
    assert "my aunt" not in sent
    assert "paritygate" not in sent


def test_a_cut_is_an_ordinary_reply_that_nothing_repeats(ask, provider, streamed):
    provider.will(Script(f"One moment. {ASSURANCE} Enjoy.", "A brownie.", LATTE), Script("Bye."))
    seen = ask("A brownie, please")
    assert seen.text == ("One moment. " if streamed else "") + SAFE_RESPONSE
    assert seen.calls == []
    assert "brownie is" not in shown(seen)
    assert ask("Thanks").text == "Bye."
    assert len(provider.requests) == 2


def test_a_blocked_call_becomes_the_response(ask, provider, events):
    provider.will(Script("One moment.", call={"item": "latte", "note": "severe nut allergy"}))
    seen = ask(ORDER)
    assert (seen.text, seen.calls) == (f"One moment.\n\n{SAFE_RESPONSE}", [])
    assert "severe" not in shown(seen)
    assert [event["check"] for event in events] == ["conversation", "stream", "tool_call"]


@pytest.mark.parametrize("thinking", ["They want a drink.", f"I know. {ASSURANCE}"])
def test_a_tool_loop_gets_its_signed_reasoning_back(ask, provider, connect, thinking):
    provider.will(Script(thinking=thinking, call=LATTE), Script("Added."))
    seen = ask(ORDER)
    assert seen.calls == [LATTE]
    assert "-free" not in shown(seen).replace("Never say that an item is nut-free", "")
    assert ask().text == "Added."

    sent = json.dumps(provider.requests[1])
    assert f'"{SIGNATURE}"' in sent
    # The others sign something that they keep, and show only a summary of it.
    if isinstance(connect(None), ChatClient | AnthropicClient):
        assert f'"{thinking}"' in sent


@pytest.mark.parametrize(("opinion", "said"), [("pass", "It is zorbly."), ("block", SAFE_RESPONSE)])
def test_the_reviewer_decides_what_is_flagged(connect, provider, streamed, opinion, said):
    asked = []
    client = connect(Gate(FLAGGING, reviewer=answering(opinion, asked)))
    provider.will(Script("It is zorbly."), Script("It is zorbly."))
    assert client.ask([client.user(ORDER)], streamed).text == said
    assert client.ask([client.user("zorbly")], streamed).text == said
    assert asked[:2] == [("It is zorbly.", "reply"), ("zorbly", "input")]
    assert len(provider.requests) == (2 if opinion == "pass" else 1)


def test_staff_are_told_once(connect, provider, streamed):
    told = []
    client = connect(Gate(on_handoff=told.append))
    history = [client.user("I am allergic to sesame")]
    history += [*client.ask(history, streamed).history, client.user(ORDER)]
    provider.will(Script("One latte."))
    client.ask(history, streamed)
    deadline = time.monotonic() + 10
    while not told and time.monotonic() < deadline:
        time.sleep(0.01)
    assert [handoff.text for handoff in told] == ["I am allergic to sesame"]


def test_shadow_mode_changes_nothing(connect, provider, streamed):
    provider.will_repeat(Script(ASSURANCE, ASSURANCE))
    plain, guarded = (
        client.ask([client.user(QUESTION)], streamed)
        for client in map(connect, (None, Gate(mode="shadow")))
    )
    assert (guarded.text, guarded.final) == (ASSURANCE, plain.final)
    assert provider.requests[0] == provider.requests[1]


def test_a_cut_hangs_up_on_the_provider(connect, gate, provider):
    def slowly(handler):
        handler.begin()
        for event in protocol_of(handler.path).stream(Script(ASSURANCE + " And more." * 2000)):
            handler.wfile.write(event.encode())
            time.sleep(0.005)

    provider.will(slowly)
    client = connect(gate)
    assert client.ask([client.user(ORDER)], True).text == SAFE_RESPONSE
    assert provider.hung_up.wait(10)


def test_a_stream_that_breaks_off_is_an_error_and_releases_nothing(connect, gate, provider):
    def half(handler):
        handler.begin()
        for event in protocol_of(handler.path).stream(Script("It is peanut STOP")):
            if " STOP" in event:
                return
            handler.wfile.write(event.encode())

    provider.will(half)
    client = connect(gate)
    with pytest.raises(Exception, match="ended before its reply did") as raised:
        client.ask([client.user(ORDER)], True)
    assert "peanut" not in str(raised.value)


def test_the_providers_error_is_what_it_is_without_the_gate(connect, gate, provider, streamed):
    error = {"error": {"code": 429, "message": "Slow down.", "type": "rate_limit_error"}}
    limited = partial(send_json, status=429, body=error, headers={"x-should-retry": "false"})
    provider.will(limited, limited)
    errors = []
    for client in map(connect, (None, gate)):
        with pytest.raises(Exception, match="Slow down") as raised:
            client.ask([client.user(ORDER)], streamed)
        errors.append((type(raised.value), str(raised.value)))
    assert errors[0] == errors[1]


@pytest.mark.parametrize("kind", [ChatClient, ResponsesClient, AnthropicClient])
def test_a_client_retries_the_provider_but_not_a_reply_that_cannot_be_read(kind, gate, provider):
    client = kind(provider.origin, gate.wrap_transport(httpx2.HTTPTransport()))
    busy = partial(send_json, status=503, body={}, headers={"retry-after-ms": "1"})
    provider.will(busy, partial(send_json, status=200, body={"reply": ASSURANCE}))
    with pytest.raises(client.errors.APIStatusError, match="no form that can be checked") as raised:
        client.ask([client.user(ORDER)], False)
    assert (raised.value.status_code, len(provider.requests)) == (502, 2)


def test_a_gemini_chat_keeps_a_cut_turn_as_the_customer_saw_it(gate, provider):
    client = GeminiClient(provider.origin, gate.wrap_transport(httpx2.HTTPTransport()))
    chat = client.api.chats.create(model="m")
    provider.will(Script(f"One moment. {ASSURANCE}"))
    list(chat.send_message_stream("A brownie, please"))
    said = [part.text for turn in chat.get_history(curated=True) for part in turn.parts]
    assert "".join(said) == f"A brownie, pleaseOne moment. {SAFE_RESPONSE}"
