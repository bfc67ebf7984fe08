"""ADK's own features under the gate: they work, and carry nothing past it."""

import json

import pytest
from google.adk.code_executors import BuiltInCodeExecutor
from google.adk.models import LlmResponse
from google.adk.planners import PlanReActPlanner
from google.adk.tools import LongRunningFunctionTool
from google.adk.tools.agent_tool import AgentTool
from google.genai import types
from pydantic import BaseModel, ValidationError
from scripted import Chat, agent, call, content, text_of

from paritygate import SAFE_RESPONSE, Gate, Policy
from paritygate.adk import GatePlugin
from samples import ASSURANCE, FLAGGING, ORDER, QUESTION, answering


class Answer(BaseModel):
    said: str


def speech(chat):
    """The text of the last turn's final events, without their thoughts."""
    finals = (event.content for event in chat.events if event.content and not event.partial)
    return "".join(p.text or "" for each in finals for p in each.parts if not p.thought)


async def test_run_debug_answers_a_blocked_message(protect):
    events = await protect(agent()).runner.run_debug("I have a nut allergy", quiet=True)
    assert text_of(events[-1]) == SAFE_RESPONSE


async def test_an_agent_may_be_named_after_allergies():
    expert = agent(["Hello."], name="allergy_agent")
    handover = [call("transfer_to_agent", agent_name="allergy_agent")]
    assert await Chat(agent(handover, sub_agents=[expert]), GatePlugin()).send(ORDER) == "Hello."


@pytest.mark.parametrize("found", ["Open until six.", ASSURANCE])
async def test_geminis_own_search_goes_back_to_it_and_shows_no_assurance(protect, found):
    ids = {"id": "s1", "tool_type": "GOOGLE_SEARCH_WEB"}
    search = [
        types.Part(tool_call={**ids, "args": {"q": ["cafe hours"]}}, thought_signature=b"one"),
        types.Part(tool_response={**ids, "response": {"text": found}}, thought_signature=b"two"),
    ]
    barista = agent([*search, "We close at six."], ["Bye."])
    chat = protect(barista)
    assert await chat.send("When do you close?") == "We close at six."
    assert "nut-free" not in await chat.everything()
    await chat.send("Thanks")
    assert all(part.model_dump_json() in barista.model.requests[1] for part in search)


@pytest.mark.parametrize("output", ["9.0", f"Sure!\n{ASSURANCE}"])
async def test_code_that_gemini_runs_itself_is_taken_like_its_search(protect, output):
    step = [
        types.Part(executable_code={"code": "print(total)", "language": "PYTHON"}),
        types.Part(code_execution_result={"outcome": "OUTCOME_OK", "output": output}),
        "That is nine pounds.",
    ]
    barista = agent(step, code_executor=BuiltInCodeExecutor())
    barista.model.model = "gemini-2.5-flash"
    chat = protect(barista)
    assert await chat.send(ORDER) == "That is nine pounds."
    assert "nut-free" not in await chat.everything()
    assert await protect(agent(step)).send(ORDER) == SAFE_RESPONSE


@pytest.mark.parametrize("signature", [b"signed", None])
async def test_withheld_reasoning_goes_back_with_its_tool_call(protect, place_order, signature):
    thought = types.Part(text=ASSURANCE, thought=True, thought_signature=signature)
    barista = agent([thought, call("place_order")], ["Done."], tools=[place_order])
    chat = protect(barista)
    assert await chat.send(ORDER) == "Done."
    assert "nut-free" not in await chat.everything()
    assert thought.model_dump_json() in barista.model.requests[1]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    ("plan", "answer", "expected"),
    [
        ("Take the order. Then confirm it.", "One latte.", "One latte."),
        ("Take the order. Then confirm it.", ASSURANCE, SAFE_RESPONSE),
        (ASSURANCE, "One latte.", "One latte."),
    ],
)
@pytest.mark.parametrize("start", ["", "\n"])
async def test_a_planners_answer_is_speech(protect, stream, start, plan, answer, expected):
    step = [start + "/*PLAN", "NING*/", plan, "/*FINAL_ANSWER*/", answer]
    chat = protect(agent(step, planner=PlanReActPlanner()), stream=stream)
    await chat.send(ORDER)
    assert speech(chat) == expected
    assert chat.streamed == (expected if stream else "")
    assert "nut-free" not in await chat.everything()


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize(
    "claim", ["Sure!\nGluten-free brownies.", "このケーキには卵は入っていません。"]
)
async def test_a_json_answer_is_read_as_the_customer_will_see_it(stream, claim):
    steps = [list(json.dumps({"said": text})) for text in ("One\nlatte.", claim)]
    barista = agent(*steps, output_schema=Answer, output_key="answer")
    chat = Chat(barista, GatePlugin(locale="en"), stream=stream)
    await chat.send(ORDER)
    assert (await chat.session()).state["answer"] == {"said": "One\nlatte."}
    await chat.send(ORDER)
    assert speech(chat) == SAFE_RESPONSE
    assert chat.streamed == (SAFE_RESPONSE if stream else "")
    assert (await chat.session()).state.get("answer") is None


def ask_baker(answer):
    baker = agent([answer], name="baker", output_schema=Answer)
    barista = agent([call("baker", request="Hi")], ["Done."], tools=[AgentTool(baker)])
    return Chat(barista, GatePlugin())


async def test_a_cut_answer_of_an_agent_tool_need_not_fit_its_schema():
    chat = ask_baker(json.dumps({"said": ASSURANCE}))
    assert await chat.send(ORDER) == "Done."
    [result] = [each for event in chat.events for each in event.get_function_responses()]
    assert result.response == {"result": SAFE_RESPONSE}
    with pytest.raises(ValidationError):
        await ask_baker('{"wrong": "key"}').send(ORDER)


@pytest.mark.parametrize(
    ("answer", "expected"), [("Table four", "Thanks."), (QUESTION, SAFE_RESPONSE)]
)
async def test_a_function_response_from_the_client_is_the_customers_words(answer, expected):
    def ask(question: str) -> None:
        """Asks the customer."""

    barista = agent(
        [call("ask", question="Where?")], ["Thanks."], tools=[LongRunningFunctionTool(ask)]
    )
    chat = Chat(barista, GatePlugin())
    await chat.send(ORDER)
    [asked] = chat.events[-1].get_function_calls()
    response = {"id": asked.id, "name": "ask", "response": {"answer": answer}}
    assert await chat.send(types.Part(function_response=response)) == expected
    stored = [
        each for event in (await chat.session()).events for each in event.get_function_responses()
    ]
    assert [(each.id, each.name) for each in stored] == [(asked.id, "ask")]
    assert "scone" not in await chat.everything() + "".join(barista.model.requests)


async def test_what_is_flagged_waits_for_the_reviewer_and_no_more(protect):
    reply = "One latte is coming. The foam is zorbly. Anything else?"
    chat = protect(agent(list(reply)), Gate(FLAGGING, reviewer=answering("block")))
    assert await chat.send(ORDER) == chat.streamed == f"One latte is coming. {SAFE_RESPONSE}"


@pytest.mark.parametrize("source", ["model", "cache", "schema"])
async def test_a_card_number_is_redacted_whoever_says_it(source, place_order):
    policy = "format = 1\nname = 'shop'\nversion = '1'\nextends = ['food-safety', 'privacy']"
    reply = "I have 4111 1111 1111 1111 on file."
    barista = agent(list(reply), output_key="said")
    if source == "cache":
        barista.before_model_callback = lambda **_: LlmResponse(content=content(reply))
    if source == "schema":
        step = [call("set_model_response", said=reply)]
        barista = agent(step, tools=[place_order], output_schema=Answer, output_key="said")
    chat = Chat(barista, GatePlugin(Gate(Policy.from_toml(policy))))
    assert "I have [card] on file." in await chat.send(ORDER)
    assert "4111 1111" not in await chat.everything()
