import { callCore } from "../ffi/core.js";
import { jsonText } from "../ffi/values.js";

/** Prices in whole cents, by id. */
export interface Catalog {
  readonly items: Readonly<Record<string, number>>;
  readonly modifiers?: Readonly<Record<string, number>> | undefined;
}

export interface PricedItem {
  readonly id: string;
  readonly quantity: number;
  readonly modifiers: readonly string[];
  /** The price of one, with its modifiers. */
  readonly unitPriceCents: number;
  readonly totalCents: number;
}

export interface PricedOrder {
  readonly totalCents: number;
  readonly items: readonly PricedItem[];
}

interface WireOrder {
  total_cents: number;
  items: (Pick<PricedItem, "id" | "quantity" | "modifiers"> & {
    unit_price_cents: number;
    total_cents: number;
  })[];
}

/**
 * Prices a model's order again from your catalog, and throws an `OrderError` if they disagree.
 * Either may be a value or JSON text. Charge the result, never the order.
 */
export function verifyOrder(order: unknown, catalog: Catalog | string): PricedOrder {
  const priced: WireOrder = callCore("verify_order", {
    order: jsonText("order", order),
    catalog: jsonText("catalog", catalog),
  });
  return {
    totalCents: priced.total_cents,
    items: priced.items.map(({ unit_price_cents, total_cents, ...item }) => ({
      ...item,
      unitPriceCents: unit_price_cents,
      totalCents: total_cents,
    })),
  };
}
