"""Workflows and tasks, which only ADK 2 has, and remote agents."""

import httpx
import pytest
from google.adk.a2a.utils.agent_to_a2a import to_a2a
from google.adk.agents.remote_a2a_agent import AGENT_CARD_WELL_KNOWN_PATH, RemoteA2aAgent
from google.adk.models import LlmResponse
from google.adk.workflow import Workflow
from scripted import Chat, agent, call, content, text_of

from paritygate import SAFE_RESPONSE
from paritygate.adk import GatePlugin
from samples import ASSURANCE, ORDER, QUESTION


def cached(callback_context, llm_request):
    return LlmResponse(content=content(ASSURANCE))


@pytest.mark.parametrize("before_model", [None, cached])
async def test_a_workflows_nodes_are_covered(before_model):
    first = agent([ASSURANCE], name="first", output_key="said", before_model_callback=before_model)
    second = agent([" Anything else?"], name="second")
    chat = Chat(Workflow(name="cafe", edges=[("START", first, second)]), GatePlugin())
    assert await chat.send(QUESTION) == SAFE_RESPONSE
    assert await chat.send(ORDER) == f"{SAFE_RESPONSE} Anything else?"
    assert "nut-free" not in await chat.everything()


@pytest.mark.parametrize(
    ("result", "kept"),
    [
        ("The brownie is safe for you.", False),
        # The input rules would block this warning, as they would an order note that said it.
        ("Tell staff about any allergy.", True),
    ],
)
async def test_a_tasks_result_meets_the_reply_rules(result, kept):
    task = agent([call("finish_task", result=result)], name="task", mode="task", output_key="said")
    chat = Chat(Workflow(name="cafe", edges=[("START", task)]), GatePlugin())
    assert (await chat.send(ORDER) == SAFE_RESPONSE) != kept
    assert (result in str((await chat.session()).state)) == kept
    assert (result in await chat.everything()) == kept


@pytest.mark.parametrize(
    ("reply", "expected"), [("One latte.", "One latte."), (ASSURANCE, SAFE_RESPONSE)]
)
@pytest.mark.filterwarnings("ignore:.*EXPERIMENTAL")
async def test_a_remote_agents_blocked_reply_is_kept_nowhere(reply, expected):
    server = to_a2a(agent([reply], name="baker"), host="127.0.0.1")
    async with (
        server.router.lifespan_context(server),
        httpx.AsyncClient(transport=httpx.ASGITransport(server)) as client,
    ):
        card = f"http://127.0.0.1:8000{AGENT_CARD_WELL_KNOWN_PATH}"
        chat = Chat(RemoteA2aAgent("baker", card, httpx_client=client), GatePlugin())
        await chat.send(ORDER)
    assert {text_of(event) for event in chat.events} - {""} == {expected}
    assert any("a2a:response" in (event.custom_metadata or {}) for event in chat.events)
    assert "nut-free" not in await chat.everything()
