import { wrongType } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import { type Side, toWire, type Verdict } from "../ffi/verdict.js";
import type { Engine } from "./engine.js";
import type { Context } from "./events.js";

/** A new disclosure or emergency, for staff. */
export interface Handoff {
  /** That of the rule which stopped the text, such as `allergen` or `emergency`. */
  readonly category: string;
  /** That rule's id. */
  readonly rule: string;
  /** The ids of all the allergens that the customer must avoid, sorted. */
  readonly allergens: readonly string[];
  /** `emergency` while a reaction is under way. */
  readonly urgency: "emergency" | "routine";
  /** The given locale, or else the customer's language if that is plain. */
  readonly language: string | null;
  /** The customer's own words, or the argument of a tool call that was stopped. */
  readonly text: string;
  /** The index of the message, if it came in a list. */
  readonly turn: number | null;
  /** What you passed to the check. */
  readonly context: Context;
}

export type WireHandoff = Omit<Handoff, "context">;
export type OnHandoff = (handoff: Handoff) => unknown;

interface CheckedText {
  verdict: Verdict;
  side: Side;
  text: string;
  locale: string | undefined;
  dialogue?: string | undefined;
}

/** Takes handoffs to staff, without making the customer wait. */
export class Handoffs {
  lost = 0;
  readonly #onHandoff: OnHandoff;
  readonly #pending = new Set<Promise<unknown>>();

  constructor(
    private readonly engine: Engine,
    onHandoff: OnHandoff,
  ) {
    if (typeof onHandoff !== "function") throw wrongType("onHandoff", "a function", onHandoff);
    this.#onHandoff = onHandoff;
  }

  /** Never throws: whatever happens to the handoff, the verdict stands. */
  send(handoff: WireHandoff | null | undefined, context: Context | undefined): void {
    if (!handoff) return;
    const onHandoff = this.#onHandoff;
    try {
      const delivery: Promise<unknown> = Promise.resolve(
        onHandoff(Object.freeze({ ...handoff, context: { ...context } })),
      )
        .catch(() => this.lost++)
        .then(() => this.#pending.delete(delivery));
      this.#pending.add(delivery);
    } catch {
      this.lost++;
    }
  }

  /** Sends what the core makes of a text that was checked by itself. */
  sendText({ verdict, ...checked }: CheckedText, context: Context | undefined): void {
    if (verdict.decision !== "block") return;
    try {
      this.send(call(this.engine, "handoff", { ...checked, verdict: toWire(verdict) }), context);
    } catch {
      this.lost++;
    }
  }

  async flush(): Promise<void> {
    await Promise.all(this.#pending);
  }
}
