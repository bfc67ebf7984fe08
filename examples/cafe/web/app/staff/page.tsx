"use client";

import type { Handoff } from "paritygate";
import { useEffect, useState } from "react";

const POLL_MS = 1000;

type Call = Pick<Handoff, "urgency" | "rule" | "allergens" | "text" | "context"> & { id: number };

function title({ urgency, rule }: Call): string {
  if (urgency === "emergency") return "Emergency: go now";
  return rule === "allergen-conflict" ? "Stopped: it conflicts with an allergy" : "Please speak to";
}

/** What the gate has handed to staff, emergencies first. */
export default function Staff() {
  const [calls, setCalls] = useState<Call[]>([]);
  const [isConnected, setConnected] = useState(true);

  useEffect(() => {
    const headers = { authorization: `Bearer ${location.hash.slice(1)}` };
    async function poll() {
      const response = await fetch("/api/handoffs", { headers }).catch(() => undefined);
      setConnected(response?.ok === true);
      if (response?.ok) setCalls(await response.json());
    }
    const timer = setInterval(poll, POLL_MS);
    void poll();
    return () => clearInterval(timer);
  }, []);

  return (
    <div className="staff">
      <h1>At the counter</h1>
      {!isConnected && (
        <p role="alert">Not connected, so calls may be missing. Open the café's STAFF link.</p>
      )}
      {isConnected && calls.length === 0 && <p>Nobody is waiting.</p>}
      <ol aria-live="assertive">
        {calls.map((call) => (
          <li key={call.id} className={call.urgency}>
            <h2>
              {title(call)} · {String(call.context.customer)}
            </h2>
            <q>{call.text}</q>
            {call.allergens.length > 0 && <p>Must avoid: {call.allergens.join(", ")}</p>}
          </li>
        ))}
      </ol>
    </div>
  );
}
