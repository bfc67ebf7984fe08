"""The plugin that covers every agent of a runner."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from google.adk.agents import BaseAgent, LlmAgent
from google.adk.agents.callback_context import CallbackContext
from google.adk.agents.invocation_context import InvocationContext
from google.adk.events import Event
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.adk.plugins import BasePlugin
from google.adk.tools.agent_tool import AgentTool
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext
from google.genai import types
from pydantic import ValidationError

from ..api._gate import Gate
from ..conversation._conversation import CheckedConversation
from ..ffi._types import Context, Release
from ..turn._turn import Cut
from . import _backstop
from ._attached import Attached
from ._call import Call
from ._history import SessionCheck
from ._model import LIVE_REFUSAL, plugin_calls, serve_plugin, serves_plugin
from ._parts import said, say

HEALTH_RAISED_KEY = "paritygate_health_raised"
"""The session state key that turns true once a health matter was raised."""


@dataclass
class _Delegation:
    """What an agent that is called as a tool shares with its caller."""

    agent: BaseAgent | None = None
    outer: Sequence[types.Content] = field(default=(), repr=False)
    """The caller's conversation."""
    refusal: str | None = None
    """The response that took the place of the agent's answer."""


# An `AgentTool` runs its agent in a new session, in the task that ADK makes for the tool call.
_delegation: ContextVar[_Delegation | None] = ContextVar("paritygate_delegation", default=None)


@dataclass
class _Run:
    """What the plugin knows about one invocation."""

    locale: str | None
    delegation: _Delegation
    conversation: CheckedConversation[types.Content] = field(init=False)
    words: str | None = field(default=None, repr=False)
    """The newest customer turn that has been checked."""
    vetted: set[str] = field(default_factory=lambda: {""}, repr=False)
    output_keys: dict[str, str | None] = field(default_factory=dict)
    unsaved_state: dict[str, bool] = field(default_factory=dict)

    def raise_health(self, invocation: InvocationContext) -> None:
        if not invocation.session.state.get(HEALTH_RAISED_KEY):
            invocation.session.state[HEALTH_RAISED_KEY] = True
            self.unsaved_state[HEALTH_RAISED_KEY] = True


class GatePlugin(BasePlugin):
    """Checks the customer's message, every agent's replies and every tool call.

    List it first, because ADK skips the plugins after one that returns a value.

    Args:
        gate: `Gate()` if None.
        release: How soon text is released while the conversation gives no cause for care.
        locale: The customer's locale, or a function that finds it.
        context: Labels for audit events and handoffs, or a function that finds them.
        check_tool_results: Runs the reply rules over tool results, for a client that shows them.
    """

    def __init__(
        self,
        gate: Gate | None = None,
        *,
        release: Release = "sentence",
        locale: str | Callable[[InvocationContext], str | None] | None = None,
        context: Context | Callable[[InvocationContext], Context] | None = None,
        check_tool_results: bool = False,
    ) -> None:
        super().__init__("paritygate")
        self._gate = gate or Gate()
        self._gate._scrubber(release, None)  # Refuses a bad option now, and not at the first reply.
        self._release = release
        self._locale = locale
        self._context = context or {}
        self._check_tool_results = check_tool_results
        # By session object, which a runner loads afresh for each run, then by invocation id.
        self._runs: Attached[dict[str, _Run]] = Attached()

    async def on_user_message_callback(
        self, *, invocation_context: InvocationContext, user_message: types.Content
    ) -> types.Content | None:
        """Has a note stored in place of a blocked message."""
        # Whatever role a client claims, it cannot speak as the assistant.
        message = types.Content(role="user", parts=user_message.parts)
        event = Event(author="user", content=message)
        await self._begin_run(invocation_context, event)
        is_unchanged = event.content is message and user_message.role == "user"
        return None if is_unchanged or self._gate.mode == "shadow" else event.content

    async def before_run_callback(
        self, *, invocation_context: InvocationContext
    ) -> types.Content | None:
        """Answers a blocked message before any agent runs."""
        run_config = invocation_context.run_config
        if invocation_context.live_request_queue or (run_config and run_config.support_cfc):
            raise NotImplementedError(LIVE_REFUSAL)
        response = (await self._run(invocation_context)).conversation.response
        return None if response is None else said(response)

    async def before_model_callback(
        self, *, callback_context: CallbackContext, llm_request: LlmRequest
    ) -> LlmResponse | None:
        """Has the agent's model guard this request.

        A callback sees one response at a time, so it could neither add the held tail of a reply
        nor stop the model.
        """
        invocation = callback_context._invocation_context
        agent = invocation.agent
        run = await self._run(invocation)
        if run.conversation.response is not None:  # A tool has brought the customer's words.
            return say(run.conversation.response, finish_reason=types.FinishReason.STOP)
        if isinstance(agent, LlmAgent):
            if not serves_plugin(model := agent.canonical_model):
                agent.model = serve_plugin(model)
            run.output_keys[agent.name] = agent.output_key
            call = self._call(invocation, run, agent.name, agent.output_schema is not None)
            plugin_calls.set(llm_request, call)
        return None

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext
    ) -> None:
        """Lets an agent that is called as a tool know of the customer's allergies."""
        if isinstance(tool, AgentTool):
            run = await self._run(tool_context._invocation_context)
            _delegation.set(_Delegation(tool.agent, run.conversation.messages))

    async def on_tool_error_callback(
        self,
        *,
        tool: BaseTool,
        tool_args: dict[str, Any],
        tool_context: ToolContext,
        error: Exception,
    ) -> dict[str, str] | None:
        """Gives the caller the response that ADK held against the called agent's output schema."""
        delegation = _delegation.get()
        is_delegated = isinstance(tool, AgentTool) and isinstance(error, ValidationError)
        if is_delegated and delegation and delegation.refusal:
            return {"result": delegation.refusal}
        return None

    async def on_event_callback(
        self, *, invocation_context: InvocationContext, event: Event
    ) -> None:
        if event.author == "user":
            return
        run = await self._run(invocation_context)
        output_key = run.output_keys.get(event.author)
        call = self._call(invocation_context, run, event.author)
        _backstop.restore_cut(event, output_key)
        await _backstop.check_event(event, call, output_key)
        if event.partial:
            return
        if event.get_function_responses():
            await self._check(invocation_context, run, event)
            # A result that skips the model's summary is itself the reply.
            if self._check_tool_results or event.actions.skip_summarization:
                _backstop.check_tool_results(event, call)
        # ADK stores a change of state only as part of an event.
        event.actions.state_delta.update(run.unsaved_state)
        run.unsaved_state.clear()

    async def after_run_callback(self, *, invocation_context: InvocationContext) -> None:
        self._runs_of(invocation_context).pop(invocation_context.invocation_id, None)

    def _runs_of(self, invocation: InvocationContext) -> dict[str, _Run]:
        if (runs := self._runs.get(invocation.session)) is None:
            self._runs.set(invocation.session, runs := {})
        return runs

    async def _run(self, invocation: InvocationContext) -> _Run:
        # There is none if the run was resumed, or an earlier plugin kept the message from us.
        run = self._runs_of(invocation).get(invocation.invocation_id)
        return run or await self._begin_run(invocation, None)

    async def _begin_run(self, invocation: InvocationContext, message: Event | None) -> _Run:
        locale = self._locale(invocation) if callable(self._locale) else self._locale
        delegation = _delegation.get()
        if delegation is None or delegation.agent is not invocation.agent:
            delegation = _Delegation()
        run = _Run(locale, delegation)
        await self._check(invocation, run, message)
        self._runs_of(invocation)[invocation.invocation_id] = run
        return run

    async def _check(self, invocation: InvocationContext, run: _Run, newest: Event | None) -> None:
        """Reads the session again, with an event that is about to be stored."""
        outer, events = run.delegation.outer, invocation.session.events
        check = SessionCheck(self._gate, outer, events, newest, run.locale, self._release)
        if check.text == run.words:
            if not run.conversation.blocked:
                run.conversation = check.result()
            return
        run.words = check.text
        await check.review()
        run.conversation = check.conclude(self._labels(invocation, None))
        await self._gate._let_handoffs_start()
        check.clean()
        run.vetted.add(run.conversation.response or "")
        run.delegation.refusal = run.conversation.response
        if run.conversation.health_raised:
            run.raise_health(invocation)

    def _call(
        self, invocation: InvocationContext, run: _Run, agent: str, has_schema: bool = False
    ) -> Call:
        def on_cut(cut: Cut) -> None:
            run.delegation.refusal = cut.text
            if cut.health_raised:
                run.raise_health(invocation)

        holds_whole = bool(invocation.session.state.get(HEALTH_RAISED_KEY))
        context = self._labels(invocation, agent)
        return Call(
            self._gate, run.conversation, context, holds_whole, has_schema, run.vetted, on_cut
        )

    def _labels(self, invocation: InvocationContext, agent: str | None) -> Context:
        return {
            "agent": agent or (invocation.agent and invocation.agent.name),
            "request_id": invocation.invocation_id,
            **(self._context(invocation) if callable(self._context) else self._context),
        }
