import { backend } from "#backend";
import type { Engine } from "../gate/engine.js";
import type { SecondOpinion } from "../gate/second-opinion.js";

/**
 * Keeps back the part of a reply that a reviewer may yet stop, since what has been sent cannot be
 * taken back: all from the first flagged sentence, or the whole of a sampled reply.
 */
export class ReviewQueue {
  readonly draw: number;
  /** All that the rules have released. */
  text = "";
  /** The end of `text` that has not been sent. */
  waiting = "";
  readonly #isSampled: boolean;

  constructor(
    private readonly engine: Engine,
    secondOpinion: SecondOpinion,
    private readonly locale: string | undefined,
  ) {
    this.draw = secondOpinion.draw();
    this.#isSampled = secondOpinion.wants(engine.check(true, "", undefined), this.draw);
  }

  /** Takes what the rules released, and returns the part that need not wait. */
  sift(piece: string): string {
    if (piece === "") return "";
    // Only a gate that fails open gets this far, and it asks no reviewer about so long a reply.
    if (this.text.length > backend.maxScanBytes) return this.release() + piece;
    this.text += piece;
    const waits =
      this.waiting !== "" ||
      this.#isSampled ||
      this.engine.check(true, piece, this.locale).decision === "flag";
    if (!waits) return piece;
    this.waiting += piece;
    return "";
  }

  release(): string {
    const { waiting } = this;
    this.waiting = "";
    return waiting;
  }
}
