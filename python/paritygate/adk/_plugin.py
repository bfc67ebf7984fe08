"""The plugin that covers every agent of a runner."""

from collections.abc import Callable
from dataclasses import dataclass, field

from google.adk.agents import LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.adk.plugins import BasePlugin
from google.genai import types

from ..api._gate import Gate
from ..conversation._conversation import Conversation, ConversationCheck
from ..ffi._types import Context, Release
from . import _backstop
from ._attached import Attached
from ._call import Call, said, spoken_text
from ._model import LIVE_REFUSAL, plugin_calls, serve_plugin, serves_plugin

HEALTH_RAISED_KEY = "paritygate_health_raised"
"""The session state key that turns true once a health matter was raised."""

_SENTENCE_ENDS = tuple(".!?\n\u3002\uff01\uff1f")


@dataclass
class _Turn:
    """What the plugin knows about one invocation."""

    conversation: Conversation
    locale: str | None
    vetted: set[str] = field(default_factory=lambda: {""}, repr=False)
    output_keys: dict[str, str | None] = field(default_factory=dict)
    unsaved_state: dict[str, bool] = field(default_factory=dict)


class GatePlugin(BasePlugin):
    """Checks the customer's message, every agent's replies and every tool call.

    List it first, because ADK skips the plugins after one that returns a value.

    Args:
        gate: `Gate()` if None.
        release: How soon text is released while the conversation gives no cause for care.
        locale: The customer's locale, or a function that finds it.
        check_tool_results: Runs the reply rules over tool results, for a client that shows them.
    """

    def __init__(
        self,
        gate: Gate | None = None,
        *,
        release: Release = "sentence",
        locale: str | Callable[[InvocationContext], str | None] | None = None,
        check_tool_results: bool = False,
    ) -> None:
        super().__init__("paritygate")
        self._gate = gate or Gate()
        self._gate._scrubber(release, None)  # Refuses a bad option now, and not at the first reply.
        self._release = release
        self._locale = locale
        self._check_tool_results = check_tool_results
        # By session object, which a runner loads afresh for each run, then by invocation id.
        self._turns: Attached[dict[str, _Turn]] = Attached()

    async def on_user_message_callback(
        self, *, invocation_context: InvocationContext, user_message: types.Content
    ) -> types.Content | None:
        """Has a note stored in place of a blocked message."""
        # Whatever role a client claims, it cannot speak as the assistant.
        message = _in_role(user_message, "user")
        stored = await self._begin_turn(invocation_context, message)
        return None if stored is user_message or self._gate.mode == "shadow" else stored

    async def before_run_callback(
        self, *, invocation_context: InvocationContext
    ) -> types.Content | None:
        """Answers a blocked message before any agent runs."""
        run_config = invocation_context.run_config
        if invocation_context.live_request_queue or (run_config and run_config.support_cfc):
            raise NotImplementedError(LIVE_REFUSAL)
        turn = await self._turn(invocation_context)
        state = invocation_context.session.state
        if turn.conversation.health_raised and not state.get(HEALTH_RAISED_KEY):
            state[HEALTH_RAISED_KEY] = turn.unsaved_state[HEALTH_RAISED_KEY] = True
        if (response := turn.conversation.response) is None:
            return None
        turn.vetted.add(response)
        return said(response)

    async def before_model_callback(
        self, *, callback_context: CallbackContext, llm_request: LlmRequest
    ) -> None:
        """Has the agent's model guard this request.

        A callback sees one response at a time, so it could neither add the held tail of a reply
        nor stop the model.
        """
        invocation = callback_context._invocation_context
        agent = invocation.agent
        turn = await self._turn(invocation)
        if isinstance(agent, LlmAgent):
            if not serves_plugin(model := agent.canonical_model):
                agent.model = serve_plugin(model)
            turn.output_keys[agent.name] = agent.output_key
            lead = _unfinished_sentence(invocation, agent.name)
            plugin_calls.set(llm_request, self._call(invocation, turn, agent.name, lead))

    async def on_event_callback(
        self, *, invocation_context: InvocationContext, event: Event
    ) -> None:
        if event.author == "user" or event.content is None:
            return
        turn = await self._turn(invocation_context)
        if not event.partial:
            # ADK stores a change of state only as part of an event.
            event.actions.state_delta.update(turn.unsaved_state)
            turn.unsaved_state.clear()
        call = self._call(invocation_context, turn, event.author)
        await _backstop.check_event(event, call, turn.output_keys.get(event.author))
        # A result that skips the model's summary is itself the reply.
        if self._check_tool_results or event.actions.skip_summarization:
            _backstop.check_tool_results(event, call)

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        self._turns_of(invocation_context).pop(invocation_context.invocation_id, None)

    def _turns_of(self, invocation: InvocationContext) -> dict[str, _Turn]:
        if (turns := self._turns.get(invocation.session)) is None:
            self._turns.set(invocation.session, turns := {})
        return turns

    async def _turn(self, invocation: InvocationContext) -> _Turn:
        turns = self._turns_of(invocation)
        if invocation.invocation_id not in turns:
            # The run was resumed, or an earlier plugin kept the message from us.
            await self._begin_turn(invocation, None)
        return turns[invocation.invocation_id]

    async def _begin_turn(
        self, invocation: InvocationContext, message: types.Content | None
    ) -> types.Content | None:
        """Checks the session with the new `message`, and returns what to store for that.

        The session is read, and not the request to the model, in which ADK presents other agents'
        words as the customer's. The history is cleaned in this run's copy of the session.
        """
        events = invocation.session.events
        spoken = {
            index: _in_role(event.content, _role_of(event))
            for index, event in enumerate(events)
            if event.content and event.content.parts
        }
        messages = [*spoken.values(), *([message] if message else [])]
        locale = self._locale(invocation) if callable(self._locale) else self._locale
        check = ConversationCheck(self._gate, messages, locale, "note", None, self._release)
        await check.review()
        conversation = check.conclude(_audit_context(invocation, None))
        self._turns_of(invocation)[invocation.invocation_id] = _Turn(conversation, locale)

        edits = check.edits()
        for position, index in enumerate(spoken):
            if position in edits:
                events[index] = events[index].model_copy(update={"content": edits[position]})
        return edits.get(len(spoken), message)

    def _call(self, invocation: InvocationContext, turn: _Turn, agent: str, lead: str = "") -> Call:
        context = _audit_context(invocation, agent)
        return Call(self._gate, turn.conversation.release, turn.locale, context, lead, turn.vetted)


def _audit_context(invocation: InvocationContext, agent: str | None) -> Context:
    return {
        "agent": agent or (invocation.agent and invocation.agent.name),
        "request_id": invocation.invocation_id,
    }


def _role_of(event: Event) -> str:
    is_customer = event.author == "user" and event.content and event.content.role != "model"
    return "user" if is_customer or event.get_function_responses() else "model"


def _in_role(content: types.Content, role: str) -> types.Content:
    return content if content.role == role else content.model_copy(update={"role": role})


def _unfinished_sentence(invocation: InvocationContext, agent: str) -> str:
    """What the agent said before its tool call, if it broke off mid-sentence."""
    for event in reversed(invocation.session.events):
        if event.invocation_id != invocation.invocation_id:
            break
        if event.author == agent and (text := spoken_text(event)):
            is_finished = text.rstrip(" ").endswith(_SENTENCE_ENDS)
            return "" if is_finished or not event.get_function_calls() else text
    return ""
