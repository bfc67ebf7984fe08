"""The ADK agent, behind the gate."""

import os
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Literal

from google.adk.agents import LlmAgent, RunConfig

# This is the public path, though ADK does not declare it to type checkers.
from google.adk.agents.run_config import StreamingMode  # type: ignore[attr-defined]
from google.adk.apps import App
from google.adk.events import Event
from google.adk.integrations.openai import OpenAILlm
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part
from paritygate import Gate, Policy
from paritygate.adk import GatePlugin
from paritygate.audit import JsonLinesSink
from pydantic import BaseModel

from orders import place_order
from scripted_model import ScriptedModel
from staff import tell_staff

audit = JsonLinesSink(os.environ["AUDIT_FILE"])
gate = Gate(
    Policy.from_toml((Path(__file__).parent.parent / "policy.toml").read_text("utf-8")),
    mode="shadow" if os.environ["GATE_MODE"] == "shadow" else "enforce",
    on_event=audit,
    on_handoff=tell_staff,
)
model_url = os.environ.get("MODEL_URL")
barista = LlmAgent(
    name="barista",
    model=OpenAILlm(base_url=model_url, api_key="unused") if model_url else ScriptedModel(),
    instruction="Take the customer's order.",
    tools=[place_order],
)
plugin = GatePlugin(gate, context=lambda run: {"customer": run.user_id})
runner = InMemoryRunner(app=App(name="cafe", root_agent=barista, plugins=[plugin]))


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str

    def to_event(self) -> Event:
        author, role = ("user", "user") if self.role == "user" else (barista.name, "model")
        return Event(author=author, content=Content(role=role, parts=[Part(text=self.content)]))


async def reply(customer: str, messages: list[Message]) -> AsyncIterator[str]:
    """Answers the last message, in a session made from the ones before it.

    The history comes with each call, so it includes the turns that the edge stopped.
    """
    sessions = runner.session_service
    session = await sessions.create_session(app_name="cafe", user_id=customer)
    try:
        *history, newest = (message.to_event() for message in messages)
        for event in history:
            await sessions.append_event(session, event)
        streamed = False
        async for event in runner.run_async(
            user_id=customer,
            session_id=session.id,
            new_message=newest.content,
            run_config=RunConfig(streaming_mode=StreamingMode.SSE),
        ):
            # A final event repeats the partial ones before it.
            if event.content and (event.partial or not streamed):
                yield "".join(part.text or "" for part in event.content.parts or [])
            streamed = bool(event.partial)
    finally:
        await sessions.delete_session(app_name="cafe", user_id=customer, session_id=session.id)
