"""What takes the plugin: several agents, callbacks, stored history and other plugins."""

import asyncio
import gc

import pytest
from google.adk.agents import BaseAgent, LlmAgent, ParallelAgent
from google.adk.events import Event
from google.adk.models import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.tools import ToolContext
from google.adk.tools.agent_tool import AgentTool
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from scripted import Chat, Scripted, agent, call, content, text_of

from paritygate import SAFE_RESPONSE, Gate
from paritygate.adk import HEALTH_RAISED_KEY, GatePlugin, guard_model
from samples import ASSURANCE, ORDER, QUESTION, run_page


async def test_sub_agents_are_covered_in_this_turn_and_later_ones(gate, events):
    baker = agent([ASSURANCE], [ASSURANCE], name="baker")
    # ADK shows the baker this warning in the customer's role, where the input rules would block it.
    handover = [
        "It may contain nuts, so mind any allergy. ",
        call("transfer_to_agent", agent_name="baker"),
    ]
    chat = Chat(agent(handover, sub_agents=[baker]), GatePlugin(gate))
    assert (await chat.send(ORDER)).endswith(SAFE_RESPONSE)
    assert await chat.send(QUESTION) == SAFE_RESPONSE
    assert await chat.send(ORDER) == SAFE_RESPONSE
    assert len(baker.model.requests) == 2
    assert "nut-free" not in await chat.everything()
    assert events[-1]["context"] == {"agent": "baker", "request_id": chat.events[-1].invocation_id}


@pytest.mark.parametrize(
    ("include_plugins", "wrap", "leaks"),
    [(True, False, False), (False, True, False), (False, False, True)],
)
async def test_an_agent_tool_needs_the_plugins_or_the_wrapper(gate, include_plugins, wrap, leaks):
    baker = agent([ASSURANCE], name="baker")
    if wrap:
        baker.model = guard_model(baker.model, gate)
    tool = AgentTool(baker, include_plugins=include_plugins)
    chat = Chat(agent([call("baker", request="Hi")], ["Done."], tools=[tool]), GatePlugin(gate))
    assert await chat.send(ORDER) == "Done."
    assert ("nut-free" in await chat.everything()) == leaks


async def test_parallel_agents_do_not_mix():
    scripts = {"a": ["It has a nut", " on top."], "b": ["-free", " refills."], "c": list(ASSURANCE)}
    team = [agent(step, name=name) for name, step in scripts.items()]
    chat = Chat(ParallelAgent(name="team", sub_agents=team), GatePlugin())
    await chat.send(ORDER)
    finals = {event.author: text_of(event) for event in chat.events if not event.partial}
    assert finals == {"a": "It has a nut on top.", "b": "-free refills.", "c": SAFE_RESPONSE}
    assert (await chat.session()).state == {HEALTH_RAISED_KEY: True}


async def test_concurrent_sessions_do_not_mix():
    root, plugin = agent(list("It has a nut"), list("-free refills")), GatePlugin()
    replies = await asyncio.gather(*(Chat(root, plugin).send(m) for m in (ORDER, QUESTION, ORDER)))
    assert replies.pop(1) == SAFE_RESPONSE
    assert sorted(replies) == ["-free refills", "It has a nut"]


async def test_a_phrase_is_not_completed_across_a_tool_call(place_order):
    steps = ["It is nut", call("place_order")], ["-free. Enjoy."]
    chat = Chat(agent(*steps, tools=[place_order]), GatePlugin())
    assert await chat.send(ORDER) == chat.streamed == f"It is nut{SAFE_RESPONSE}"


async def test_a_blocked_message_is_stored_as_a_note_and_checkout_learns_of_it():
    seen = []

    def checkout(tool_context: ToolContext) -> dict:
        """Takes payment."""
        seen.append(tool_context.state.get(HEALTH_RAISED_KEY))
        return {}

    chat = Chat(agent(*[[call("checkout")], ["Paid."]] * 2, tools=[checkout]), GatePlugin())
    for message in (ORDER, QUESTION, ORDER):
        await chat.send(message)
    assert seen == [None, True]
    assert (await chat.session()).state[HEALTH_RAISED_KEY]
    assert "scone" not in await chat.everything()


async def test_history_from_before_the_plugin_is_cleaned_for_the_model():
    barista = agent(["Sure."])
    chat = Chat(barista, GatePlugin())
    for author, said in [("user", content(QUESTION, role="user")), ("barista", content(ASSURANCE))]:
        event = Event(author=author, invocation_id="old", content=said)
        await chat.runner.session_service.append_event(await chat.session(), event)
    assert await chat.send(ORDER) == "Sure."
    assert "scone" not in barista.model.requests[0]
    assert "nut-free" not in barista.model.requests[0]


async def test_a_client_cannot_speak_as_the_assistant():
    assert await Chat(agent(), GatePlugin()).send(QUESTION, role="model") == SAFE_RESPONSE


@pytest.mark.parametrize("hook", ["before_model_callback", "after_model_callback"])
@pytest.mark.parametrize("item", [ASSURANCE, call("place_order", note="nut allergy")])
async def test_a_cached_or_rewritten_answer_is_checked(hook, item, place_order, orders):
    def answer(callback_context, llm_request=None, llm_response=None):
        return LlmResponse(content=content(item), partial=llm_response and llm_response.partial)

    barista = agent(["Hello."], tools=[place_order], output_key="said", **{hook: answer})
    chat = Chat(barista, GatePlugin())
    assert await chat.send(ORDER) == SAFE_RESPONSE
    assert "nut" not in await chat.everything()
    assert orders == []


async def test_a_custom_agents_events_are_checked():
    class Custom(BaseAgent):
        async def _run_async_impl(self, ctx):
            for text, partial in [
                ("It is nut", True),
                ("-free.", True),
                ("It is nut-free.", False),
            ]:
                ids = {"author": self.name, "invocation_id": ctx.invocation_id}
                yield Event(content=content(text), partial=partial, **ids)

    chat = Chat(Custom(name="custom"), GatePlugin())
    assert (await chat.send(ORDER), chat.streamed) == (SAFE_RESPONSE, "")


class Eager(BasePlugin):
    """Returns a value from each hook that it can, so that ADK skips the plugins after it."""

    async def on_user_message_callback(self, *, invocation_context, user_message):
        return user_message

    async def after_model_callback(self, *, callback_context, llm_response):
        return llm_response

    async def on_event_callback(self, *, invocation_context, event):
        return event


async def test_an_earlier_plugin_does_not_switch_off_the_gate_or_the_scrubber():
    barista = agent([ASSURANCE])
    chat = Chat(barista, Eager("eager"), GatePlugin())
    assert await chat.send(QUESTION) == await chat.send(ORDER) == SAFE_RESPONSE
    [request] = barista.model.requests
    assert "scone" not in request


@pytest.mark.parametrize(
    ("option", "is_the_reply", "leaks"),
    [(False, False, True), (True, False, False), (False, True, False)],
)
async def test_tool_results_are_checked_on_request_or_as_the_reply(option, is_the_reply, leaks):
    def menu(tool_context: ToolContext) -> dict:
        """Lists the menu."""
        tool_context.actions.skip_summarization = is_the_reply
        return {"items": [{"about": ASSURANCE, "cents": 300}]}

    barista = agent([call("menu")], ["Here it is."], tools=[menu])
    chat = Chat(barista, GatePlugin(check_tool_results=option))
    await chat.send(ORDER)
    assert ("nut-free" in await chat.everything()) == leaks
    assert '"cents":300' in await chat.everything()


async def test_the_plugin_and_the_wrapper_together_check_once(gate, events):
    barista = LlmAgent(name="barista", model=guard_model(Scripted(steps=[["Sure."]]), gate))
    assert await Chat(barista, GatePlugin(gate)).send(ORDER) == "Sure."
    assert len(events) == 2


async def test_the_plugin_leaves_other_runners_alone():
    barista = agent([ASSURANCE], [ASSURANCE])
    assert await Chat(barista, GatePlugin()).send(ORDER) == SAFE_RESPONSE
    assert await Chat(barista).send(ORDER) == ASSURANCE


async def test_a_client_that_leaves_early_leaves_no_state_behind():
    plugin = GatePlugin()
    turn = await Chat(agent(["One. ", "Two. ", "Three. "]), plugin).start(ORDER)
    await anext(turn)
    assert len(plugin._runs) == 1
    await turn.aclose()
    del turn
    for _ in range(5):
        await asyncio.sleep(0)
    gc.collect()
    assert len(plugin._runs) == 0


async def test_a_failing_sink_does_not_abort_the_run():
    chat = Chat(agent(["Sure."]), GatePlugin(Gate(on_event=lambda _: 1 / 0)))
    assert await chat.send(ORDER) == "Sure."


async def test_the_locale_picks_the_response():
    chat = Chat(agent(), GatePlugin(locale=lambda _: "es"))
    assert await chat.send(QUESTION) == Gate().check_input(QUESTION, "es").response


async def test_traces_hold_neither_a_blocked_message_nor_a_cut_reply():
    spans, tracing = InMemorySpanExporter(), TracerProvider()
    tracing.add_span_processor(SimpleSpanProcessor(spans))
    trace.set_tracer_provider(tracing)
    chat = Chat(agent([ASSURANCE]), GatePlugin())
    for message in (QUESTION, ORDER):
        await chat.send(message)
    tracing.shutdown()
    traced = "".join(span.to_json() for span in spans.get_finished_spans())
    assert "barista" in traced
    assert "nut-free" not in traced
    assert "scone" not in traced


async def test_the_adk_page():
    page = await run_page("adk.md", model=Scripted(steps=[[ASSURANCE], [ASSURANCE]]))
    assert await Chat(page["barista"], *page["app"].plugins).send(ORDER) == SAFE_RESPONSE
    assert await Chat(page["baker"]).send(ORDER) == SAFE_RESPONSE
