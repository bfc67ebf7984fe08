"""Checked by mypy and never run: the clients' own message types go in and come out."""

from google import genai
from langchain_core.messages import BaseMessage
from openai import OpenAI
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import ResponseInputParam
from typing_extensions import assert_type

from paritygate import Conversation, Gate, Handoff


async def tell_staff(handoff: Handoff) -> None:
    assert_type(handoff.allergens, tuple[str, ...])


gate = Gate(on_handoff=tell_staff)


def chat(client: OpenAI, messages: list[ChatCompletionMessageParam]) -> Conversation:
    talk = gate.check_messages(messages)
    assert_type(talk.messages, list[ChatCompletionMessageParam])
    chunks = client.chat.completions.create(model="m", messages=talk.messages, stream=True)
    for piece in talk.scrub(chunk.choices[0].delta.content or "" for chunk in chunks):
        assert_type(piece, str)
    return talk


def respond(client: OpenAI, items: ResponseInputParam) -> None:
    client.responses.create(model="m", input=gate.check_messages(items).messages)


async def others(contents: list[genai.types.Content], history: list[BaseMessage]) -> None:
    assert_type(gate.check_messages(contents).messages, list[genai.types.Content])
    assert_type((await gate.check_messages_async(history)).messages, list[BaseMessage])
