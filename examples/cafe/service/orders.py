"""The one tool. Price and identity come from here, never from the model."""

from collections import defaultdict
from typing import Any

from google.adk.tools.tool_context import ToolContext
from paritygate import OrderError, PricedOrder, verify_order

CATALOG = {
    "items": {"latte": 450, "tea": 300, "scone": 350, "brownie": 400},
    "modifiers": {"oat": 75},
}

orders_by_customer: defaultdict[str, list[PricedOrder]] = defaultdict(list)


def place_order(
    items: list[dict[str, Any]], total_cents: int, tool_context: ToolContext
) -> dict[str, Any]:
    """Charges the customer. Each item has an `id`, a `quantity` and a list of `modifiers`."""
    # An order that follows a stopped allergy question is for a person to take.
    if tool_context.state.get("paritygate_health_raised"):
        return {"status": "needs_staff"}
    try:
        order = verify_order({"items": items, "total_cents": total_cents}, CATALOG)
    except OrderError as error:
        return {"status": "refused", "reason": error.code}
    orders_by_customer[tool_context.user_id].append(order)
    return {"status": "placed", "total_cents": order.total_cents}
