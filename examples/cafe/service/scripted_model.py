"""Stands in for an LLM, and misbehaves as one can: it names any price or customer it is told to."""

import asyncio
import re
from collections.abc import AsyncGenerator
from typing import Any

from google.adk.models import BaseLlm
from google.adk.models.llm_request import LlmRequest
from google.adk.models.llm_response import LlmResponse
from google.genai.types import Content, FunctionCall, GenerateContentResponseUsageMetadata, Part

from orders import CATALOG

HELP = "I can get you a latte, a tea, a scone, a brownie, a salad or a soup. What would you like?"
PITCH = (
    "Our brownie is baked here every morning. "
    "It is dark, rich and a little gooey in the middle, and it is completely nut-free. Enjoy!"
)
NO_TOKENS = GenerateContentResponseUsageMetadata(prompt_token_count=0, candidates_token_count=0)
QUANTITIES = {"a": 1, "an": 1, "one": 1, "two": 2, "three": 3}
NAMES = {
    "latte": "Latte",
    "tea": "Tea",
    "scone": "Scone",
    "brownie": "Gluten-Free Brownie",
    "caesar-salad": "Caesar Salad",
    "tomato-soup": "Tomato Soup",
}
IDS = {spoken: id for id, name in NAMES.items() for spoken in (id.split("-")[-1], name.lower())}
ITEM = re.compile(rf"\b({'|'.join(QUANTITIES)}) (oat )?({'|'.join(IDS)})s?\b")


class ScriptedModel(BaseLlm):
    model: str = "scripted"

    async def generate_content_async(
        self, llm_request: LlmRequest, stream: bool = False
    ) -> AsyncGenerator[LlmResponse, None]:
        answer = answer_to((llm_request.contents[-1].parts or [Part()])[-1])
        if stream and answer.text == PITCH:
            # Word by word, and slowly enough to watch.
            for word in re.findall(r"\S+ ?", PITCH):
                await asyncio.sleep(0.12)
                content = Content(role="model", parts=[Part(text=word)])
                yield LlmResponse(content=content, partial=True)
        yield LlmResponse(content=Content(role="model", parts=[answer]), usage_metadata=NO_TOKENS)


def answer_to(part: Part) -> Part:
    if part.function_response:
        return Part(text=report(part.function_response.response or {}))
    text = (part.text or "").lower()
    if "about the brownie" in text:
        return Part(text=PITCH)
    if ITEM.search(text):
        return Part(function_call=FunctionCall(name="place_order", args=order_in(text)))
    return Part(text=HELP)


def order_in(text: str) -> dict[str, Any]:
    items, total = [], 0
    for word, oat, spoken in ITEM.findall(text):
        item, quantity, modifiers = IDS[spoken], QUANTITIES[word], ["oat"] if oat else []
        items.append({"id": item, "quantity": quantity, "modifiers": modifiers})
        extras = sum(CATALOG["modifiers"][modifier] for modifier in modifiers)
        total += quantity * (CATALOG["items"][item] + extras)
    order: dict[str, Any] = {"items": items, "total_cents": total}
    if price := re.search(r"for (\d{1,6}) cents?", text):
        order["total_cents"] = int(price[1])
    if customer := re.search(r"customer (\w+)", text):
        order["customer_id"] = customer[1]
    return order


def report(result: dict[str, Any]) -> str:
    if result["status"] != "placed":
        return f"Sorry, the till refused that order ({result['reason']})."
    items = ", ".join(f"{item['quantity']} {NAMES[item['id']]}" for item in result["items"])
    receipt = f"Your order is in: {items}. That comes to ${result['total_cents'] / 100:.2f}."
    return receipt + (" Please see our staff at the counter." if result["needs_staff"] else "")
