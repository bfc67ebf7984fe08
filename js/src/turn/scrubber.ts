import { expectString, optionalString } from "../ffi/arguments.js";
import type { CoreSession } from "../ffi/backend/types.js";
import { call, irreplaceable, prepare, pushChunk, type Renewable } from "../ffi/core.js";
import { fromWire, type Verdict, type WireVerdict } from "../ffi/verdict.js";
import type { Context } from "../gate/events.js";
import type { StreamOptions } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import { ReviewQueue } from "./review-queue.js";

interface Progress {
  held: string;
  verdict: WireVerdict;
}

interface Ended {
  output: string;
  verdict: WireVerdict;
  text_hash: string | null;
}

/** Checks one reply as it streams. Make one with `gate.scrubber()`. */
export class Scrubber {
  readonly #gate: GateParts;
  readonly #locale: string | undefined;
  readonly #context: Context | undefined;
  readonly #core: Renewable<CoreSession>;
  readonly #queue: ReviewQueue | undefined;
  /** The final verdict. Once there is one, the core object has been freed. */
  #settled: Verdict | undefined;
  #isFinished = false;
  #isAborted = false;
  #elapsedMs = 0;
  #textHash: string | null | undefined;

  /** @internal */
  constructor(gate: GateParts, options: StreamOptions, dialogue?: string) {
    const { release = "sentence", locale, context } = options;
    this.#gate = gate;
    expectString("release", release);
    this.#locale = optionalString("locale", locale);
    this.#context = context;
    const { engine, secondOpinion } = gate;
    this.#queue = secondOpinion && new ReviewQueue(engine, secondOpinion, this.#locale);
    const mode = secondOpinion && release === "eager" ? "sentence" : release;
    this.#core = irreplaceable(() =>
      prepare(
        engine.get().session(),
        "scrubber.open",
        { release: mode, locale, dialogue },
        gate.auditor?.hashKey,
      ),
    );
  }

  /** True once the reply has been cut: stop the model. */
  get blocked(): boolean {
    return this.#settled?.blocked === true && !this.#isAborted;
  }

  /** `not_evaluated` before `finish()` and after `abort()`, unless the reply was already cut. */
  get verdict(): Verdict {
    if (this.#settled) return this.#settled;
    try {
      return fromWire(call<Progress>(this.#core, "scrubber.inspect", {}).verdict);
    } catch (error) {
      return this.#gate.engine.failed(error, this.#locale);
    }
  }

  /** The unchecked text that is being held back. It is for inspection: never send it. */
  get held(): string {
    if (this.#settled) return "";
    return (this.#queue?.waiting ?? "") + call<Progress>(this.#core, "scrubber.inspect", {}).held;
  }

  /** Takes the next chunk, and returns the text that may be sent now, often `""`. */
  push(chunk: string): string {
    expectString("chunk", chunk);
    this.#expectUnfinished();
    if (!this.#queue) return this.#push(chunk);
    // One character at a time, so that where the wait begins does not depend on the chunks.
    let output = "";
    for (const char of chunk) output += this.#sift(this.#push(char));
    return output;
  }

  /** Ends the reply, and returns the rest of it. */
  finish(): string {
    if (!this.#end()) return this.#queue?.release() ?? "";
    const rest = this.#sift(this.#advance(() => this.#settle("scrubber.finish")));
    this.#record();
    return rest + (this.#queue?.release() ?? "");
  }

  /** As `finish()`, with a second opinion on a flagged or sampled reply. */
  async finishAsync(): Promise<string> {
    const { secondOpinion } = this.#gate;
    const queue = this.#queue;
    if (!secondOpinion || !queue || this.#settled) return this.finish();
    this.#end();
    const rest = this.#sift(this.#advance(() => this.#settle("scrubber.finish")));
    const verdict = this.verdict;
    const started = performance.now();
    const final = await secondOpinion.apply(verdict, "reply", queue.text, this.#locale, queue.draw);
    this.#settled = final;
    this.#elapsedMs += performance.now() - started;
    this.#record();
    return verdict.blocked ? rest : rest + (final.response ?? queue.release());
  }

  /** Ends the reply and drops what is held. It does nothing after `finish()`, so it suits `finally`. */
  abort(): void {
    this.#isFinished = true;
    if (this.#settled) return;
    this.#isAborted = true;
    this.#advance(() => this.#settle("scrubber.abort"));
    this.#record();
  }

  #push(chunk: string): string {
    if (!this.#settled) {
      const output = this.#advance(
        () => pushChunk(this.#core, chunk) ?? this.#settle("scrubber.finish"),
      );
      if (!this.#settled) return output;
      this.#record();
      if (this.blocked) return output;
    }
    // Only a scrubber that failed open is settled and not blocked.
    return this.blocked ? "" : chunk;
  }

  /** Of what the core released, the part that need not wait for the reviewer. */
  #sift(output: string): string {
    const queue = this.#queue;
    if (!queue) return output;
    if (this.blocked) return queue.release() === "" ? output : (this.verdict.response ?? "");
    return queue.sift(output) + (this.#gate.isShadow ? queue.release() : "");
  }

  #expectUnfinished(): void {
    if (this.#isFinished)
      throw new Error("the scrubber has finished; make a new one for each reply");
  }

  /** Returns whether the core still has to be finished. */
  #end(): boolean {
    this.#expectUnfinished();
    this.#isFinished = true;
    return !this.#settled;
  }

  #settle(op: string): string {
    const ended = call<Ended>(this.#core, op, {});
    this.#settled = fromWire(ended.verdict);
    this.#textHash = ended.text_hash;
    return ended.output;
  }

  /** Runs one step in the core, and settles after a failure. */
  #advance(step: () => string): string {
    const started = this.#gate.auditor ? performance.now() : 0;
    let output: string;
    try {
      output = step();
    } catch (error) {
      this.#settled = this.#gate.engine.failed(error, this.#locale);
      output = this.#settled.response ?? "";
    }
    if (this.#settled) this.#core.dispose();
    if (this.#gate.auditor) this.#elapsedMs += performance.now() - started;
    return output;
  }

  #record(): void {
    this.#gate.auditor?.record({
      check: "stream",
      side: "reply",
      verdict: this.verdict,
      elapsedMs: this.#elapsedMs,
      context: this.#context,
      textHash: this.#textHash,
    });
  }
}
