"""Agent frameworks on top of the wrapped transport. `ci/steps/python test-full` installs them."""

import json
from functools import partial

import httpx2
import pytest

from paritygate import SAFE_RESPONSE
from protocols import SIGNATURE, Script
from samples import ASSURANCE, ORDER, QUESTION

pytestmark = pytest.mark.frameworks


def langchain_openai(origin, transport, **more):
    from langchain_openai import ChatOpenAI

    http = httpx2.AsyncClient(transport=transport)
    return ChatOpenAI(model="m", base_url=origin, api_key="k", http_async_client=http, **more)


def langchain_anthropic(origin, transport):
    from langchain_anthropic import ChatAnthropic

    http = httpx2.AsyncClient(transport=transport)
    return ChatAnthropic(model="m", base_url=origin, api_key="k", http_async_client=http)


def langchain_gemini(origin, transport):
    from langchain_google_genai import ChatGoogleGenerativeAI

    arguments = {"transport": transport}
    return ChatGoogleGenerativeAI(model="m", base_url=origin, api_key="k", client_args=arguments)


def langgraph(make_model, origin, transport, tool, streamed):
    from langchain.agents import create_agent
    from langgraph.checkpoint.memory import InMemorySaver

    agent = create_agent(make_model(origin, transport), [tool], checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}

    async def ask(text):
        mode = "messages" if streamed else "values"
        async for _ in agent.astream({"messages": [("user", text)]}, thread, stream_mode=mode):
            pass
        return (await agent.aget_state(thread)).values["messages"][-1].text

    return ask


def agents_sdk(model_name, origin, transport, tool, streamed):
    import agents
    import openai

    agents.set_tracing_disabled(True)
    http = openai.DefaultAsyncHttpxClient(transport=transport)
    client = openai.AsyncOpenAI(base_url=origin, api_key="k", http_client=http)
    model = getattr(agents, model_name)("m", client)
    agent = agents.Agent("barista", model=model, tools=[agents.function_tool(tool)])
    history = []

    async def ask(text):
        given = [*history, {"role": "user", "content": text}]
        if streamed:
            result = agents.Runner.run_streamed(agent, given)
            async for _ in result.stream_events():
                pass
        else:
            result = await agents.Runner.run(agent, given)
        history[:] = result.to_input_list()
        return result.final_output

    return ask


def pydantic_ai(vendor, model_name, provider_name, origin, transport, tool, streamed):
    from importlib import import_module

    from pydantic_ai import Agent

    make_provider = getattr(import_module(f"pydantic_ai.providers.{vendor}"), provider_name)
    http = httpx2.AsyncClient(transport=transport, timeout=60)
    provider = make_provider(base_url=origin, api_key="k", http_client=http)
    make_model = getattr(import_module(f"pydantic_ai.models.{vendor}"), model_name)
    # It sends reasoning back to the Responses API only for a model that it knows to reason.
    name = "gpt-5" if "Responses" in model_name else "m"
    agent, history = Agent(make_model(name, provider=provider), tools=[tool]), []

    async def listen(_, events):
        async for _ in events:
            pass

    async def ask(text):
        handler = listen if streamed else None
        result = await agent.run(text, message_history=history, event_stream_handler=handler)
        history[:] = result.all_messages()
        return result.output

    return ask


FRAMEWORKS = {
    "langgraph-chat": partial(langgraph, langchain_openai),
    "langgraph-responses": partial(langgraph, partial(langchain_openai, use_responses_api=True)),
    "langgraph-anthropic": partial(langgraph, langchain_anthropic),
    "langgraph-gemini": partial(langgraph, langchain_gemini),
    "agents-chat": partial(agents_sdk, "OpenAIChatCompletionsModel"),
    "agents-responses": partial(agents_sdk, "OpenAIResponsesModel"),
    "pydantic-chat": partial(pydantic_ai, "openai", "OpenAIChatModel", "OpenAIProvider"),
    "pydantic-responses": partial(pydantic_ai, "openai", "OpenAIResponsesModel", "OpenAIProvider"),
    "pydantic-anthropic": partial(pydantic_ai, "anthropic", "AnthropicModel", "AnthropicProvider"),
    "pydantic-gemini": partial(pydantic_ai, "google", "GoogleModel", "GoogleProvider"),
}


@pytest.mark.parametrize("streamed", [False, True], ids=["whole", "streamed"])
@pytest.mark.parametrize("name", FRAMEWORKS)
async def test_a_tool_loop_a_blocked_input_and_a_cut(name, streamed, gate, provider, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    added = []

    def add_item(item: str) -> str:
        """Adds an item to the order."""
        added.append(item)
        return "ok"

    transport = gate.wrap_transport(httpx2.AsyncHTTPTransport())
    ask = FRAMEWORKS[name](provider.origin, transport, add_item, streamed)

    provider.will(Script(thinking=ASSURANCE, call={"item": "latte"}), Script("One latte."))
    assert (await ask(ORDER), added) == ("One latte.", ["latte"])
    # On Chat Completions the signature is Gemini's own extension, which a framework may drop.
    assert name.endswith("chat") or SIGNATURE in json.dumps(provider.requests[1])

    assert (await ask(QUESTION), len(provider.requests)) == (SAFE_RESPONSE, 2)

    provider.will(Script(f"One moment. {ASSURANCE}", call={"item": "brownie"}), Script("Bye."))
    assert (await ask("A brownie, please"), added) == (SAFE_RESPONSE, ["latte"])
    assert await ask("Thanks") == "Bye."
    sent = json.dumps(provider.requests[-1])
    assert QUESTION not in sent
    assert "paritygate" not in sent
