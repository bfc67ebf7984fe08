// The core's turn machine, with the caller's own items.

import { callCore } from "../ffi/core.js";
import { fromWire, type Verdict, type WireVerdict } from "../ffi/verdict.js";
import type { StreamOptions } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import { Driver, type Question } from "./driver.js";

/** A method of the core's `Turn`, and its arguments. */
export interface Input {
  input: string;
  block?: number;
  name?: string | undefined;
  text?: string | undefined;
}

export type Output<Item> =
  { kind: "text"; block: number; text: string } | { kind: "item" | "withheld"; item: Item };

export interface Cut {
  /** The last text to send: the response, after a blank line if it needs one. */
  text: string;
  response: string;
  toolsRun: readonly string[];
  healthRaised: boolean;
}

interface Fed<Item> {
  output: Output<Item>[];
  is_over: boolean;
  cut: { text: string; verdict: WireVerdict; tools_run: string[]; health_raised: boolean } | null;
}

/** One reply. Each method that takes a piece of it returns what may go on now. */
export class Turn<Item = never> {
  isOver = false;
  cut: Cut | undefined;
  /** The verdict on the text, once there is one. */
  verdict: Verdict | undefined;
  readonly #driver: Driver;
  readonly #locale: string | undefined;
  readonly #waiting: Item[] = [];
  #question: Question | null | undefined;
  #hasFailedOpen = false;

  constructor(gate: GateParts, { release, locale, context }: StreamOptions, dialogue?: string) {
    this.#locale = locale ?? undefined;
    this.#driver = new Driver(gate, context, "turn.open", { release, locale, dialogue });
  }

  feed(input: Input, ...items: Item[]): Output<Item>[] {
    this.#question = undefined;
    if (this.isOver) return [];
    this.#waiting.push(...items);
    if (this.#hasFailedOpen) return this.#unchecked(input);
    try {
      const fed = this.#driver.call<Fed<Item>>("turn.feed", input);
      const { output, cut, records } = fed;
      for (const each of output)
        if (each.kind !== "text") each.item = this.#waiting.shift() as Item;
      const spoken = records?.find(({ check }) => check === "stream");
      if (spoken) this.verdict = fromWire(spoken.verdict);
      if (cut) {
        const { text, verdict, tools_run: toolsRun, health_raised: healthRaised } = cut;
        this.cut = { text, response: verdict.response ?? text, toolsRun, healthRaised };
      }
      this.#question = fed.review;
      this.isOver = fed.is_over;
      if (this.isOver) this.#driver.dispose();
      return output;
    } catch (error) {
      this.#fail(error);
      return this.isOver ? [] : this.#unchecked(input);
    }
  }

  /** A faster `feed` for a turn that is only text. After a cut, `abort` has its last output. */
  push(chunk: string): string | undefined {
    if (this.#hasFailedOpen) return chunk;
    try {
      return this.#driver.push(chunk);
    } catch (error) {
      this.#fail(error);
      return this.isOver ? undefined : chunk;
    }
  }

  /** Ends the reply, and asks the reviewer whatever the core wants asked. */
  async finish(isTruncated = false): Promise<Output<Item>[]> {
    const output = this.feed({ input: isTruncated ? "finish_truncated" : "finish" });
    while (this.#question) {
      const outcome = await this.#driver.ask(this.#question);
      output.push(...this.feed({ input: "answer", ...outcome }));
    }
    return output;
  }

  abort(): Output<Item>[] {
    return this.feed({ input: "abort" });
  }

  /** What is held, and the verdict so far. */
  inspect(): { held: string; verdict: Verdict } {
    try {
      if (!this.verdict) {
        const now = this.#driver.call<{ held: string; verdict: WireVerdict }>("turn.inspect", {});
        return { held: now.held, verdict: fromWire(now.verdict) };
      }
    } catch (error) {
      this.#fail(error);
    }
    return { held: "", verdict: this.verdict as Verdict };
  }

  // The adapters are bundled apart from the core, and reach it through a turn.

  seal(words: string, signature: string): string {
    return callCore("turn.seal", { words, signature });
  }

  unseal(sealed: string): [words: string, signature: string] | null {
    return callCore("turn.unseal", { sealed });
  }

  #fail(error: unknown): void {
    this.verdict = this.#driver.failed(error, this.#locale);
    this.#driver.dispose();
    const { response } = this.verdict;
    this.#hasFailedOpen = response === null;
    this.isOver = response !== null;
    if (response !== null)
      this.cut = { text: response, response, toolsRun: [], healthRaised: true };
  }

  /** The text that the core held went with it. The items did not. */
  #unchecked({ input, block = 0, text }: Input): Output<Item>[] {
    this.isOver = /^(finish|abort|answer)/.test(input);
    const items = this.#waiting.splice(0).map((item) => ({ kind: "item" as const, item }));
    if (input === "abort") return [];
    return input === "text" && text ? [...items, { kind: "text", block, text }] : items;
  }
}
