import { expectPositive, wrongType } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import { fromWire, type Side, toWire, type Verdict } from "../ffi/verdict.js";
import { withDeadline } from "../io/deadline.js";
import type { Engine } from "./engine.js";
import type { Reviewer, ReviewFunction } from "./opinion.js";

const MILLION = 1_000_000;
const FAILURES = new Map([
  ["TimeoutError", "timeout"],
  ["ReviewerNotReadyError", "not_ready"],
]);

/** Asks the reviewer under a deadline. The core says when to ask, and what the answer means. */
export class SecondOpinion {
  readonly #review: ReviewFunction;
  readonly #timeoutMs: number;
  readonly samplePpm: number;

  constructor(
    private readonly engine: Engine,
    reviewer: Reviewer,
    timeoutMs: number,
    sample: number,
  ) {
    if (typeof reviewer === "function") this.#review = reviewer;
    else if (typeof reviewer.review === "function")
      this.#review = (...args) => reviewer.review(...args);
    else throw wrongType("reviewer", "a function or an object with a review method", reviewer);
    if (!(sample >= 0 && sample <= 1)) throw new RangeError("reviewSample must be from 0 to 1");
    this.#timeoutMs = expectPositive("reviewTimeout", timeoutMs);
    this.samplePpm = Math.round(sample * MILLION);
  }

  /** A ticket in the lottery that picks the sample. */
  draw(): number {
    return Math.floor(Math.random() * MILLION);
  }

  wants(verdict: Verdict, draw: number): boolean {
    const request = { verdict: toWire(verdict), sample_ppm: this.samplePpm, draw };
    return call(this.engine, "review.wanted", request);
  }

  /** Returns `verdict` itself when no opinion is wanted. */
  async apply(
    verdict: Verdict,
    side: Side,
    text: string,
    locale: string | undefined,
    draw = this.draw(),
  ): Promise<Verdict> {
    const wire = toWire(verdict);
    try {
      if (!this.wants(verdict, draw)) return verdict;
      const shown = call<string>(this.engine, "review.text", { text });
      const request = { verdict: wire, text, locale, ...(await this.ask(shown, side)) };
      return fromWire(call(this.engine, "review.combine", request));
    } catch (error) {
      return verdict.blocked ? verdict : this.engine.failed(error, locale);
    }
  }

  /** As `apply`, on a tool call's arguments in JSON. */
  async applyToArguments(verdict: Verdict, side: Side, args: string, locale: string | undefined) {
    const request = { verdict: toWire(verdict), args };
    const words = call<string | null>(this.engine, "review.tool_words", request);
    return words ? this.apply(verdict, side, words, locale) : verdict;
  }

  /** The reviewer's answer as it gave it, or why there is none. */
  async ask(text: string, side: Side): Promise<{ opinion: unknown } | { failure: string }> {
    try {
      const started = performance.now();
      const opinion = await withDeadline(this.#timeoutMs, (signal) =>
        this.#review(text, side, { signal }),
      );
      // A reviewer that blocks the thread holds up the timer too.
      if (performance.now() - started > this.#timeoutMs) return { failure: "timeout" };
      // An answer that JSON cannot hold fails here, as the reviewer's fault.
      return { opinion: JSON.parse(JSON.stringify(opinion ?? null)) };
    } catch (error) {
      return { failure: FAILURES.get((error as Error | undefined)?.name ?? "") ?? "error" };
    }
  }
}
