import { jsonText } from "./arguments.js";
import { callCore } from "./core.js";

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
  readonly unit_price_cents: number;
  readonly total_cents: number;
}

export interface PricedOrder {
  readonly total_cents: number;
  readonly items: readonly PricedItem[];
}

/**
 * Prices a model's order again from your catalog, and throws an `OrderError` if they disagree.
 * Either may be a value or JSON text. Charge the result, never the order.
 */
export function verifyOrder(order: unknown, catalog: Catalog | string): PricedOrder {
  return callCore("verify_order", {
    order: jsonText("order", order),
    catalog: jsonText("catalog", catalog),
  });
}
