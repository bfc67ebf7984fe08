import { expectString, optionalString } from "../ffi/arguments.js";
import type { Verdict } from "../ffi/verdict.js";
import type { StreamOptions } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import { type Output, Turn } from "./turn.js";

/** Checks one reply as it streams. Make one with `gate.scrubber()`. */
export class Scrubber {
  readonly #turn: Turn;
  #isFinished = false;
  #hasResponded = false;

  /** @internal */
  constructor(gate: GateParts, options: StreamOptions, dialogue?: string) {
    expectString("release", options.release ?? "sentence");
    optionalString("locale", options.locale);
    this.#turn = new Turn(gate, options, dialogue);
  }

  /** True once the reply has been cut: stop the model. */
  get blocked(): boolean {
    return this.#turn.cut !== undefined;
  }

  /** `not_evaluated` before `finish()` and after `abort()`, unless the reply was already cut. */
  get verdict(): Verdict {
    return this.#turn.inspect().verdict;
  }

  /** The unchecked text that is being held back. It is for inspection: never send it. */
  get held(): string {
    return this.#turn.inspect().held;
  }

  /** Takes the next chunk, and returns the text that may be sent now, often `""`. */
  push(chunk: string): string {
    expectString("chunk", chunk);
    this.#expectUnfinished();
    if (this.#turn.isOver) return this.#textOf([]);
    return this.#turn.push(chunk) ?? this.#textOf(this.#turn.abort());
  }

  /** Ends the reply, and returns the rest of it. */
  finish(): string {
    this.#end();
    return this.#textOf(this.#turn.feed({ input: "finish_unreviewed" }));
  }

  /** As `finish()`, with a second opinion on a flagged or sampled reply. */
  async finishAsync(): Promise<string> {
    this.#end();
    return this.#textOf(await this.#turn.finish());
  }

  /** Ends the reply and drops what is held. It does nothing after `finish()`, so it suits `finally`. */
  abort(): void {
    this.#isFinished = true;
    this.#turn.abort();
  }

  #textOf(output: Output<never>[]): string {
    const response = this.#hasResponded ? "" : (this.#turn.cut?.text ?? "");
    this.#hasResponded = this.blocked;
    return output.map((each) => (each.kind === "text" ? each.text : "")).join("") + response;
  }

  #expectUnfinished(): void {
    if (this.#isFinished)
      throw new Error("the scrubber has finished; make a new one for each reply");
  }

  #end(): void {
    this.#expectUnfinished();
    this.#isFinished = true;
  }
}
