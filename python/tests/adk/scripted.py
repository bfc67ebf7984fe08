"""A scripted model, and a chat that runs real ADK agents on it."""

import asyncio

from google.adk.agents import LlmAgent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.apps import App
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.genai import types


def as_part(item):
    return types.Part(text=item) if isinstance(item, str) else item


def content(*items, role="model"):
    return types.Content(role=role, parts=[as_part(item) for item in items])


def call(name, **args):
    return types.Part(function_call=types.FunctionCall(name=name, args=args))


def text_of(event):
    parts = (event.content and event.content.parts) or []
    return "".join(part.text or "" for part in parts)


class Scripted(BaseLlm):
    """Plays one step for each call, as Gemini does: a partial for each item, then a final.

    An item is a text, a part, a whole response, which ends the step, or an error to raise.
    """

    model: str = "scripted"
    steps: list
    requests: list = []  # noqa: RUF012 (pydantic copies it)
    played: list = []  # noqa: RUF012

    async def generate_content_async(self, llm_request, stream=False):
        self.requests.append(" ".join(each.model_dump_json() for each in llm_request.contents))
        step = self.steps.pop(0)
        for item in step:
            self.played.append(item)
            await asyncio.sleep(0)
            if isinstance(item, Exception):
                raise item
            if not isinstance(item, str | types.Part):
                yield item
                if not item.partial:
                    return
            elif stream:
                yield LlmResponse(content=content(item), partial=True)
        if items := [item for item in step if isinstance(item, str | types.Part)]:
            yield LlmResponse(content=content(*items), finish_reason=types.FinishReason.STOP)


def agent(*steps, name="barista", **options):
    return LlmAgent(name=name, model=Scripted(steps=list(steps)), **options)


class Chat:
    def __init__(self, root, *plugins, stream=True):
        self.runner = InMemoryRunner(app=App(name="cafe", root_agent=root, plugins=list(plugins)))
        self.config = RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE)
        self.ids = {"user_id": "u", "session_id": "s"}
        self.events = []

    async def session(self):
        sessions = self.runner.session_service
        found = await sessions.get_session(app_name="cafe", **self.ids)
        return found or await sessions.create_session(app_name="cafe", **self.ids)

    async def start(self, *items, role="user"):
        await self.session()
        message = content(*items, role=role)
        return self.runner.run_async(new_message=message, run_config=self.config, **self.ids)

    async def send(self, *items, role="user"):
        """Runs one turn, and returns the text of its final events."""
        self.events = []
        async for event in await self.start(*items, role=role):
            self.events.append(event.model_copy(deep=True))
        return "".join(text_of(event) for event in self.events if not event.partial)

    @property
    def streamed(self):
        return "".join(text_of(event) for event in self.events if event.partial)

    async def everything(self):
        """All that the client received in the last turn, and all that the session stores."""
        return "".join(each.model_dump_json() for each in (*self.events, await self.session()))
