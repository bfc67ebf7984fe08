// Checks a conversation in steps, so that a review can come between the rules and the audit event.

import { wrongType } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import {
  type Decision,
  fromWire,
  type Outcome,
  toWire,
  type Verdict,
  type WireVerdict,
} from "../ffi/verdict.js";
import type { WireHandoff } from "../gate/handoffs.js";
import type { ConversationOptions, Release } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import { apply, type Patch, view } from "./messages.js";

/** What a check found. `blocked`, `response` and `decision` are the verdict's. */
export type CheckedConversation<Message> = Outcome & {
  /** About the newest customer turn. */
  readonly verdict: Verdict;
  readonly decision: Decision;
  /** What to send to the model. Messages that needed no change are the caller's own objects. */
  readonly messages: Message[];
  /** A health matter came up in some turn, so staff should see the order. */
  readonly healthRaised: boolean;
  /** The ids of the allergens that the customer must avoid, sorted. */
  readonly allergens: readonly string[];
  /** A reaction was reported and is still open. */
  readonly emergency: boolean;
  /**
   * The tools that have returned since the customer last spoke. If the reply is cut, their work
   * stands, and the customer has not been told of it.
   */
  readonly toolsRun: readonly string[];
  /** The mode in which to scrub the reply. */
  readonly release: Release;
};

interface Answer {
  verdict: WireVerdict;
  health_raised: boolean;
  allergens: string[];
  emergency: boolean;
  tools_run: string[];
  release: Release;
  locale: string | null;
  text: string;
  edits: [number, Patch][];
  handoff: WireHandoff | null;
  dialogue: string | undefined;
}

export class ConversationCheck<Message> {
  readonly #started = performance.now();
  #answer: Answer;

  constructor(
    private readonly gate: GateParts,
    private readonly messages: readonly Message[],
    private readonly options: ConversationOptions,
  ) {
    if (!Array.isArray(messages)) throw wrongType("messages", "an array", messages);
    this.#answer = this.#ask({});
  }

  /** What the core takes to know this conversation, unless it failed to read it. */
  get dialogue(): string | undefined {
    return this.#answer.dialogue;
  }

  /** The given locale, or else the customer's language. */
  get locale(): string | undefined {
    return this.#answer.locale ?? undefined;
  }

  async review(): Promise<this> {
    const { text } = this.#answer;
    const first = fromWire(this.#answer.verdict);
    const final = await this.gate.secondOpinion?.apply(first, "input", text, this.locale);
    if (final && final !== first) this.#answer = this.#ask({ verdict: toWire(final), text });
    return this;
  }

  /** The result, once the audit sink and staff have been told. */
  conclude(): CheckedConversation<Message> {
    const { verdict: wire, text, edits, handoff, ...found } = this.#answer;
    const { context } = this.options;
    const verdict = fromWire(wire);
    const elapsedMs = performance.now() - this.#started;
    const check = "conversation";
    this.gate.auditor?.record({ check, side: "input", verdict, text, elapsedMs, context });
    this.gate.handoffs?.send(handoff, context);
    return {
      verdict,
      blocked: verdict.blocked,
      response: verdict.response,
      decision: verdict.decision,
      messages: apply(this.messages, { op: "within", with: edits }),
      healthRaised: found.health_raised,
      allergens: Object.freeze(found.allergens),
      emergency: found.emergency,
      toolsRun: Object.freeze(found.tools_run),
      release: found.release,
    } as CheckedConversation<Message>;
  }

  /** `reviewed` takes the place of the core's own verdict on the newest turn. */
  #ask(reviewed: { verdict?: WireVerdict; text?: string }): Answer {
    const { locale = null, history, note, release } = this.options;
    const request = { messages: this.messages, locale, history, note, release, ...reviewed };
    try {
      return call(this.gate.engine, "check_messages", JSON.stringify(request, view));
    } catch (error) {
      const verdict = this.gate.engine.failed(error, locale ?? undefined);
      const removals = this.messages.map((_, index): [number, Patch] => [index, { op: "remove" }]);
      // Nothing is known about the turns, so assume the worst of them.
      return {
        verdict: toWire(verdict),
        health_raised: true,
        allergens: [],
        emergency: false,
        tools_run: [],
        release: "reply",
        locale,
        text: "",
        edits: verdict.blocked ? removals : [],
        handoff: null,
        dialogue: undefined,
      };
    }
  }
}
