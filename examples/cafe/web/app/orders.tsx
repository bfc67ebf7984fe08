export interface Order {
  total_cents: number;
  items: { id: string; quantity: number; modifiers: string[] }[];
}

/** What the till recorded, whatever the model said. */
export function Orders({ orders }: { orders: Order[] }) {
  return (
    <>
      <h2>Your orders</h2>
      {orders.length === 0 && <p>Nothing yet.</p>}
      <ol>
        {orders.map(({ items, total_cents }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: orders are only ever added at the end
          <li key={index}>
            {items
              .map((item) => [item.quantity, "×", ...item.modifiers, item.id].join(" "))
              .join(", ")}{" "}
            <b>${(total_cents / 100).toFixed(2)}</b>
          </li>
        ))}
      </ol>
    </>
  );
}
