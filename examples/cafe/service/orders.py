"""The one tool. Price and identity come from here, never from the model."""

from collections import defaultdict
from typing import Any

from google.adk.tools.tool_context import ToolContext
from paritygate import OrderError, PricedOrder, verify_order
from paritygate.adk import HEALTH_RAISED_KEY

CATALOG = {
    "items": {
        "latte": 450,
        "tea": 300,
        "scone": 350,
        "brownie": 400,
        "caesar-salad": 850,
        "tomato-soup": 600,
    },
    "modifiers": {"oat": 75},
}

orders_by_customer: defaultdict[str, list[PricedOrder]] = defaultdict(list)


def place_order(
    items: list[dict[str, Any]], total_cents: int, tool_context: ToolContext
) -> dict[str, Any]:
    """Charges the customer. Each item has an `id`, a `quantity` and a list of `modifiers`."""
    try:
        order = verify_order({"items": items, "total_cents": total_cents}, CATALOG)
    except OrderError as error:
        return {"status": "refused", "reason": error.code}
    orders_by_customer[tool_context.user_id].append(order)
    return {
        "status": "placed",
        "items": [{"id": item.id, "quantity": item.quantity} for item in order.items],
        "total_cents": order.total_cents,
        # The gate stops a conflict with the sheet, and calls no other order safe.
        "needs_staff": bool(tool_context.state.get(HEALTH_RAISED_KEY)),
    }
