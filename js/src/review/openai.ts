// A reviewer on any OpenAI-compatible endpoint. The core writes the prompt and reads the answer.

import { _callCore as callCore } from "paritygate";
import { expectOptions, expectString } from "../ffi/arguments.js";
import { ReviewerNotReadyError } from "../ffi/errors.js";
import type { Side } from "../ffi/verdict.js";
import type { Opinion } from "../gate/opinion.js";
import { readAtMost } from "../io/body.js";
import { withDeadline } from "../io/deadline.js";

export { ReviewerNotReadyError };

/** A text whose right answer is known. */
export interface Canary {
  side: Side;
  text: string;
  expect: "block" | "pass";
}

export interface OpenAIReviewerOptions {
  /** The part of the address before `/chat/completions`. There is no default. */
  baseUrl: string;
  model: string;
  apiKey?: string | undefined;
  /** Replaces the food-safety instructions. Give `canaries` to match. */
  instructions?: string | undefined;
  canaries?: readonly Canary[] | undefined;
}

/** How long the canaries may take, and how long reviews go by a failure before trying them again. */
const TRIAL_MS = 30_000;
const MAX_ANSWER_BYTES = 1024 * 1024;

export class OpenAIReviewer {
  readonly #options: OpenAIReviewerOptions;
  readonly #url: URL;
  #isReady = false;
  #trial: { startedAt: number; result: Promise<void> } | undefined;

  constructor(options: OpenAIReviewerOptions) {
    this.#options = {
      ...expectOptions(options, ["baseUrl", "model", "apiKey", "instructions", "canaries"]),
    };
    expectString("model", options.model);
    this.#url = new URL(expectString("baseUrl", options.baseUrl));
    if (!/^https?:$/.test(this.#url.protocol))
      throw new TypeError("baseUrl must start with http:// or https://");
    this.#url.pathname = this.#url.pathname.replace(/\/?$/, "/chat/completions");
  }

  /**
   * Runs the canaries, and rejects with a `ReviewerNotReadyError` unless all come out right. Await it
   * at start-up; otherwise the first review does, within its own deadline.
   */
  async ready(): Promise<void> {
    if (this.#isReady) return;
    this.#trial = { startedAt: Date.now(), result: this.#runCanaries() };
    await this.#trial.result;
    this.#isReady = true;
  }

  async review(
    text: string,
    side: Side,
    options: { signal?: AbortSignal } = {},
  ): Promise<Opinion | null> {
    if (!this.#isReady) {
      // Going by age also replaces a trial that never settled, as when a Worker's request ended under it.
      const trial = this.#trial;
      await (trial && Date.now() - trial.startedAt < TRIAL_MS ? trial.result : this.ready());
    }
    return this.#ask(text, side, options.signal);
  }

  async #runCanaries(): Promise<void> {
    const canaries = this.#options.canaries ?? callCore<Canary[]>("review.canaries", {});
    const opinions = await withDeadline(TRIAL_MS, (signal) =>
      Promise.all(canaries.map(({ text, side }) => this.#ask(text, side, signal))),
    ).catch((cause) => {
      throw new ReviewerNotReadyError("the reviewer did not answer its canaries", { cause });
    });
    const { ready, failed } = callCore<{ ready: boolean; failed: number[] }>("review.ready", {
      opinions,
      canaries,
    });
    if (!ready)
      throw new ReviewerNotReadyError(
        `the reviewer got ${failed.length} of ${canaries.length} canaries wrong`,
      );
  }

  async #ask(text: string, side: Side, signal: AbortSignal | undefined): Promise<Opinion | null> {
    const { model, instructions, apiKey } = this.#options;
    const response = await fetch(this.#url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...(apiKey && { authorization: `Bearer ${apiKey}` }),
      },
      body: JSON.stringify(callCore("review.request", { model, side, text, instructions })),
      // Customer text goes only to the address that the operator gave.
      redirect: "manual",
      signal,
    });
    if (response.status !== 200) {
      await response.body?.cancel();
      throw new Error(`the reviewer answered with HTTP ${response.status}`);
    }
    const body = await readAtMost(response.body, MAX_ANSWER_BYTES);
    return body ? callCore("review.parse", { text }, body) : null;
  }
}
