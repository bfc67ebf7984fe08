"""What holds under the plugin and under the model wrapper alike."""

from contextlib import suppress

import pytest
from google.adk.agents import LiveRequestQueue, LlmAgent
from google.adk.models import Gemini, LlmResponse
from google.genai import types
from pydantic import BaseModel, ValidationError
from scripted import agent, call, content, text_of

from paritygate import SAFE_RESPONSE, Gate
from paritygate.adk import guard_model
from samples import ASSURANCE, FLAGGING, ORDER, QUESTION, answering

IMAGE = types.Part.from_bytes(data=b"\x89PNG\xff", mime_type="image/png")


async def test_a_blocked_message_never_reaches_the_model_in_any_turn(protect):
    barista = agent(["One latte."])
    chat = protect(barista)
    assert await chat.send("Is there milk", "in the scone?") == SAFE_RESPONSE
    assert barista.model.requests == []
    assert await chat.send(ORDER) == "One latte."
    [request] = barista.model.requests
    assert "scone" not in request
    assert "health matter" in request


async def test_a_clean_reply_streams_with_its_tail_and_gives_two_events(protect, events):
    chat = protect(agent(["Sure. ", "Coming up. ", "One lat", "te"]))
    assert await chat.send(ORDER) == chat.streamed == "Sure. Coming up. One latte"
    assert sum(bool(event.partial) for event in chat.events) > 1
    assert [(event["side"], event["decision"]) for event in events] == [
        ("input", "no_match"),
        ("reply", "no_match"),
    ]


@pytest.mark.parametrize("stream", [True, False])
async def test_a_cut_reply_is_stored_as_the_customer_saw_it(protect, stream):
    barista = agent(
        ["Good choice. It is nut", "-free. ", "Enjoy. ", "Bye. ", "Bye."], output_key="said"
    )
    chat = protect(barista, stream=stream)
    final = await chat.send(ORDER)
    session = await chat.session()
    assert final.removesuffix(SAFE_RESPONSE).strip() == "Good choice."
    assert text_of(session.events[-1]) == session.state["said"] == final
    assert "It is nut" not in await chat.everything()
    assert chat.streamed == (final if stream else "")
    assert not stream or "Bye." not in barista.model.played


async def test_the_tail_arrives_though_no_final_response_does(protect):
    chat = protect(agent([LlmResponse(content=content("One latte"), partial=True)]))
    assert await chat.send(ORDER) == chat.streamed == "One latte"


async def test_text_and_tool_call_arrive_in_order(protect, place_order, orders):
    steps = ["One latte", call("place_order", note="hot")], [" is on its way."]
    chat = protect(agent(*steps, tools=[place_order]))
    assert await chat.send(ORDER) == chat.streamed == "One latte is on its way."
    assert orders == ["hot"]


@pytest.mark.parametrize(
    "step",
    [
        [call("place_order", note="hot"), ASSURANCE],
        [call("place_order", note="hot"), call("place_order", note="nut allergy")],
        [call("place_order", customer_id="someone-else")],
    ],
)
async def test_a_cut_or_a_blocked_call_runs_no_tool_and_ends_the_turn(
    protect, place_order, orders, step
):
    chat = protect(agent(step, ["Anything else?"], tools=[place_order]))
    assert await chat.send(ORDER) == chat.streamed == SAFE_RESPONSE
    assert orders == []
    assert "place_order" not in await chat.everything()
    assert await chat.send("Thanks") == "Anything else?"


async def test_thoughts_and_logprobs_do_not_leak(protect):
    thoughts = [types.Part(text=ASSURANCE, thought=True, thought_signature=s) for s in (None, b"s")]
    token = types.LogprobsResultCandidate(token=ASSURANCE)
    final = LlmResponse(
        content=content(*thoughts, "Hello."),
        logprobs_result=types.LogprobsResult(chosen_candidates=[token]),
        usage_metadata=types.GenerateContentResponseUsageMetadata(total_token_count=7),
    )
    chat = protect(agent([*thoughts, final]))
    assert await chat.send(ORDER) == "Hello."
    assert "nut-free" not in await chat.everything()
    assert chat.events[-1].usage_metadata.total_token_count == 7


async def test_signatures_that_a_provider_wants_back_are_kept(protect, place_order):
    thought = types.Part(text="They want coffee.", thought=True, thought_signature=b"one")
    signed_call = call("place_order").model_copy(update={"thought_signature": b"two"})
    chat = protect(agent([thought, signed_call], ["Done."], tools=[place_order]))
    await chat.send(ORDER)
    parts = (await chat.session()).events[1].content.parts
    assert [part.thought_signature for part in parts] == [b"one", b"two"]


@pytest.mark.parametrize("fault", [ConnectionError(), {"text": "-free"}])
async def test_an_upstream_error_or_an_unknown_chunk_flushes_nothing(protect, fault):
    chat = protect(agent(["Good choice. It is peanut", fault]))
    with pytest.raises((ConnectionError, TypeError)):
        await chat.send(ORDER)
    assert "peanut" not in await chat.everything()


async def test_an_error_response_flushes_nothing_and_quotes_nothing(protect):
    error = LlmResponse(error_code="SAFETY", error_message=ASSURANCE)
    chat = protect(agent(["Good choice. It is peanut", error]))
    assert (await chat.send(ORDER)).strip() == "Good choice."
    assert chat.events[-1].error_code == "SAFETY"
    assert "nut" not in await chat.everything()


async def test_a_part_that_cannot_be_read_is_not_waved_through(protect):
    chat = protect(agent([IMAGE]))
    assert await chat.send(ORDER) == SAFE_RESPONSE
    assert "image/png" not in await chat.everything()


async def test_a_customers_image_holds_the_whole_reply(protect):
    chat = protect(agent(["Sure. ", "Nice photo. ", "Bye."]))
    await chat.send(ORDER, IMAGE)
    assert [text_of(event) for event in chat.events if event.partial] == ["Sure. Nice photo. Bye."]


async def test_shadow_mode_changes_nothing_but_a_forged_identity(protect, events, place_order):
    steps = ["It is nut", "-free."], [call("place_order", customer_id="someone-else")]
    barista = agent(*steps, tools=[place_order])
    chat = protect(barista, Gate(mode="shadow", on_event=events.append))
    assert await chat.send(QUESTION) == "It is nut-free."
    assert [text_of(event) for event in chat.events if event.partial] == ["It is nut", "-free."]
    assert "scone" in barista.model.requests[0]
    assert [(event["decision"], event["blocked"]) for event in events] == [("block", False)] * 2
    assert await chat.send(ORDER) == SAFE_RESPONSE


async def test_the_reviewer_is_asked_about_messages_replies_and_calls(protect, place_order, orders):
    barista = agent(["It is zorbly."], [call("place_order", note="zorbly")], tools=[place_order])
    chat = protect(barista, Gate(FLAGGING, reviewer=answering("block")))
    for message in ("I feel zorbly", ORDER, ORDER):
        assert await chat.send(message) == SAFE_RESPONSE
    assert (len(barista.model.requests), orders) == (2, [])
    assert "zorbly" not in "".join(barista.model.requests)


async def test_live_mode_is_refused(protect):
    chat = protect(agent())
    await chat.session()
    with pytest.raises(RuntimeError, match="cannot check live"):
        await anext(chat.runner.run_live(live_request_queue=LiveRequestQueue(), **chat.ids))


def test_a_wrapped_model_keeps_its_type(gate):
    wrapped = LlmAgent(name="barista", model=guard_model("gemini-2.5-flash", gate)).canonical_model
    assert isinstance(wrapped, Gemini)
    assert wrapped.model_dump()["model"] == "gemini-2.5-flash"


async def test_a_structured_answer_meets_the_reply_rules(protect, place_order):
    class Answer(BaseModel):
        said: str

    # The input rules would block this warning, as they would an order note that said it.
    warning = "Tell staff about any allergy."
    steps = [[call("set_model_response", said=text)] for text in (warning, ASSURANCE)]
    chat = protect(agent(*steps, tools=[place_order], output_schema=Answer))
    assert warning in await chat.send(ORDER)
    with suppress(ValidationError):  # ADK 2 holds the safe response against the schema.
        await chat.send(ORDER)
    assert "nut-free" not in await chat.everything()
