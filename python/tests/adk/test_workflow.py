"""Workflows, which only ADK 2 has."""

import pytest
from google.adk.models import LlmResponse
from google.adk.workflow import Workflow
from scripted import Chat, agent, content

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
