// A turn's text arrives in blocks, over several steps. A page shows the blocks apart, while
// `result.text` joins them, so "nut" + "-free" and "Sure" + "Nut-free" must both be caught.

import type { Gate } from "../api/gate.js";
import type { StreamOptions } from "../gate/options.js";
import type { Scrubber } from "../turn/scrubber.js";

/** `isNew` is false for text that is only there to be scanned: earlier steps, and separators. */
interface Piece {
  text: string;
  isNew: boolean;
}

/** One scrubber's view of the turn. A scrubber never rewrites, so counting its output is enough. */
class Reading {
  /** How much of the new text may be sent. */
  cleared = 0;
  readonly #waiting: { length: number; isNew: boolean }[] = [];

  constructor(readonly scrubber: Scrubber) {}

  get response(): string | undefined {
    return this.scrubber.blocked ? (this.scrubber.verdict.response ?? "") : undefined;
  }

  push({ text, isNew }: Piece): void {
    this.#waiting.push({ length: text.length, isNew });
    this.#count(this.scrubber.push(text));
  }

  finish(rest: string): void {
    this.#count(rest);
    if (!this.scrubber.blocked) this.cleared = Number.POSITIVE_INFINITY;
  }

  #count(output: string): void {
    let left = output.length - (this.response?.length ?? 0);
    for (let piece = this.#waiting[0]; piece && left > 0; piece = this.#waiting[0]) {
      const taken = Math.min(left, piece.length);
      if (piece.isNew) this.cleared += taken;
      left -= taken;
      piece.length -= taken;
      if (piece.length === 0) this.#waiting.shift();
    }
  }
}

/** Scrubs the text of one step, in the light of the turn's earlier steps. */
export class ReplyText {
  readonly #gate: Pick<Gate, "scrubber">;
  readonly #options: StreamOptions;
  readonly #earlier: readonly string[];
  readonly #pieces: Piece[] = [];
  #block: unknown;
  /** Reads a space between blocks. It opens with the first text, so a step without any has no event. */
  #spaced: Reading | undefined;
  /** Reads the blocks run together. It opens only where that could make a different word. */
  #joined: Reading | undefined;

  constructor(gate: Pick<Gate, "scrubber">, options: StreamOptions, earlier: readonly string[]) {
    this.#gate = gate;
    this.#options = options;
    this.#earlier = earlier;
  }

  /** How many UTF-16 units of this step's text may be sent. */
  get cleared(): number {
    return Math.min(this.#spaced?.cleared ?? 0, this.#joined?.cleared ?? Number.POSITIVE_INFINITY);
  }

  /** The safe response, once the text has been cut. */
  get response(): string | undefined {
    return this.#spaced?.response ?? this.#joined?.response;
  }

  get text(): string {
    return this.#pieces.map((piece) => piece.text).join("");
  }

  push(block: unknown, text: string): void {
    if (text === "") return;
    if (!this.#spaced) {
      this.#spaced = new Reading(this.#gate.scrubber(this.#options));
      for (const earlier of this.#earlier) this.#add(Symbol(), { text: earlier, isNew: false });
    }
    this.#add(block, { text, isNew: true });
  }

  async finish(): Promise<void> {
    this.#joined?.finish(this.#joined.scrubber.finish());
    this.#spaced?.finish(await this.#spaced.scrubber.finishAsync());
  }

  abort(): void {
    this.#spaced?.scrubber.abort();
    this.#joined?.scrubber.abort();
  }

  #add(block: unknown, piece: Piece): void {
    const before = this.#pieces.at(-1)?.text.at(-1);
    if (before !== undefined && block !== this.#block && !/\s/.test(before + piece.text[0])) {
      this.#spaced?.push({ text: " ", isNew: false });
      if (!".!?".includes(before)) this.#joined ??= this.#openJoined();
    }
    this.#block = block;
    this.#pieces.push(piece);
    this.#spaced?.push(piece);
    this.#joined?.push(piece);
  }

  #openJoined(): Reading {
    const context = { ...this.#options.context, reading: "joined" };
    const reading = new Reading(this.#gate.scrubber({ ...this.#options, context }));
    for (const piece of this.#pieces) reading.push(piece);
    return reading;
  }
}
