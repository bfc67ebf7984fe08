"""Prices an order again from the caller's own catalog."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..ffi import _core
from ..ffi._errors import OrderError


@dataclass(frozen=True)
class PricedItem:
    """One line of an order. `unit_price_cents` includes the modifiers."""

    id: str
    quantity: int
    modifiers: tuple[str, ...]
    unit_price_cents: int
    total_cents: int


@dataclass(frozen=True)
class PricedOrder:
    """An order at the catalog's prices. Charge `total_cents`."""

    total_cents: int
    items: tuple[PricedItem, ...]


def verify_order(order: Mapping[str, Any] | str, catalog: Mapping[str, Any] | str) -> PricedOrder:
    """Prices `order` from `catalog`, each a mapping or JSON text, in integer cents.

    Raises `OrderError` for an unknown id, a bad quantity, or a price or total that differs.
    """
    priced = _core.call(
        "verify_order", order=_as_text(order, "order"), catalog=_as_text(catalog, "catalog")
    )
    items = [
        PricedItem(**item | {"modifiers": tuple(item["modifiers"])}) for item in priced["items"]
    ]
    return PricedOrder(priced["total_cents"], tuple(items))


def _as_text(value: object, name: str) -> str:
    try:
        return value if isinstance(value, str) else _core.to_json(value)
    except (TypeError, ValueError, RecursionError):
        raise OrderError(f"the {name} is not made of JSON values", f"invalid_{name}") from None
