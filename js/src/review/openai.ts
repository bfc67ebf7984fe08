// A reviewer on any OpenAI-compatible endpoint. The core writes the request, reads the answer, and
// says when to ask again.

import { expectOptions, expectString } from "../ffi/arguments.js";
import { callCore } from "../ffi/core.js";
import { ReviewerNotReadyError } from "../ffi/errors.js";
import type { Side } from "../ffi/verdict.js";
import type { Opinion } from "../gate/opinion.js";
import { readAtMost } from "../io/body.js";
import { pause, withDeadline } from "../io/deadline.js";

export { ReviewerNotReadyError };

/** A text whose right answer is known. */
export interface Canary {
  side: Side;
  text: string;
  expect: "block" | "pass";
}

export interface OpenAIReviewerOptions {
  /** The part of the address before `/chat/completions`, with any query. There is no default. */
  baseUrl: string;
  model: string;
  apiKey?: string | undefined;
  /** Replaces the food-safety instructions. Give `canaries` to match. */
  instructions?: string | undefined;
  canaries?: readonly Canary[] | undefined;
}

type AfterRefusal = { dialect: string[]; wait_ms: number } | { cause: string };

/** How long the canaries may take, and how long reviews go by a failure before trying them again. */
const TRIAL_MS = 30_000;
const MAX_ANSWER_BYTES = 1024 * 1024;

export class OpenAIReviewer {
  readonly #options: OpenAIReviewerOptions;
  readonly #endpoint: { url: string; headers: Record<string, string> };
  /** The parameters that the endpoint refused while it answered the canaries. */
  #dialect: string[] = [];
  #isReady = false;
  #trial: { startedAt: number; result: Promise<void> } | undefined;

  constructor(options: OpenAIReviewerOptions) {
    this.#options = {
      ...expectOptions(options, ["baseUrl", "model", "apiKey", "instructions", "canaries"]),
    };
    expectString("model", options.model);
    const { baseUrl, apiKey } = options;
    if (!/^https?:$/.test(new URL(expectString("baseUrl", baseUrl)).protocol))
      throw new TypeError("baseUrl must start with http:// or https://");
    this.#endpoint = callCore("review.endpoint", { base_url: baseUrl, api_key: apiKey });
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
      Promise.all(canaries.map(({ text, side }) => this.#ask(text, side, signal, true))),
    ).catch((cause) => {
      throw new ReviewerNotReadyError(`the canaries got no answer: ${cause.message}`, { cause });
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

  async #ask(
    text: string,
    side: Side,
    signal: AbortSignal | undefined,
    isCanary = false,
  ): Promise<Opinion | null> {
    const { model, instructions } = this.#options;
    let dialect = this.#dialect;
    for (let requests = 1; ; requests++) {
      const { status, headers, body } = await fetch(this.#endpoint.url, {
        method: "POST",
        headers: this.#endpoint.headers,
        body: callCore<string>("review.request", { model, side, text, instructions, dialect }),
        // Customer text goes only to the address that the operator gave.
        redirect: "manual",
        signal,
      });
      const bytes = await readAtMost(body, MAX_ANSWER_BYTES);
      if (status === 200) {
        // An error that echoes a customer's text must not change later requests.
        if (isCanary) this.#dialect = dialect;
        return bytes ? callCore("review.parse", { text }, bytes) : null;
      }
      const refusal = {
        dialect,
        requests,
        status,
        retry_after: headers.get("retry-after"),
        is_canary: isCanary,
      };
      const next = callCore<AfterRefusal>("review.refused", refusal, bytes);
      if ("cause" in next) throw new Error(`the reviewer answered with ${next.cause}`);
      dialect = next.dialect;
      await pause(next.wait_ms, signal);
    }
  }
}
