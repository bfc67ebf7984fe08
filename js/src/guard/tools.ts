// Checks the arguments of a tool call.

import { expectString, optionalString } from "../ffi/arguments.js";
import { call, TooLargeError } from "../ffi/core.js";
import { jsonText } from "../ffi/values.js";
import {
  fromWire,
  type Side,
  type ToolVerdict,
  type Verdict,
  type WireVerdict,
} from "../ffi/verdict.js";
import type { WireHandoff } from "../gate/handoffs.js";
import type { CheckOptions } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";

type Answer = WireVerdict & { pointer: string | null; side: Side; handoff: WireHandoff | null };

/** One check in steps, so that a review can come between the rules and the audit event. */
export class ToolCallCheck {
  readonly #started = performance.now();
  readonly #args: string;
  readonly #locale: string | undefined;
  readonly #answer: Answer | undefined;
  #verdict: Verdict;

  /** `dialogue` is the state of the conversation that the call belongs to, if there is one. */
  constructor(
    private readonly gate: GateParts,
    name: string,
    args: unknown,
    private readonly options: CheckOptions,
    dialogue?: string,
  ) {
    expectString("name", name);
    this.#args = jsonText("args", args);
    this.#locale = optionalString("locale", options.locale);
    try {
      const request = { name, args: this.#args, locale: this.#locale, dialogue };
      this.#answer = call<Answer>(gate.engine, "check_tool_call", request);
      this.#verdict = fromWire(this.#answer);
    } catch (error) {
      this.#verdict = gate.engine.failed(error, this.#locale);
      // Even a gate that fails open refuses a forged identity, and nothing has looked for one.
      if (error instanceof TooLargeError && !this.#verdict.blocked) throw error;
    }
  }

  async review(): Promise<this> {
    const { secondOpinion } = this.gate;
    if (secondOpinion && this.#answer) {
      const { side } = this.#answer;
      this.#verdict = await secondOpinion.applyToArguments(
        this.#verdict,
        side,
        this.#args,
        this.#locale,
      );
    }
    return this;
  }

  conclude(): ToolVerdict {
    this.gate.auditor?.record({
      check: "tool_call",
      side: this.#answer?.side ?? "input",
      verdict: this.#verdict,
      text: this.#args,
      elapsedMs: performance.now() - this.#started,
      context: this.options.context,
    });
    this.gate.handoffs?.send(this.#answer?.handoff, this.options.context);
    return Object.freeze({ ...this.#verdict, pointer: this.#answer?.pointer ?? null });
  }
}
