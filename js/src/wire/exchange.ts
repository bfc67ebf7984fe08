// One exchange of the core's, or one SSE filter: each takes bytes, and says what comes next.

import type { Context } from "../gate/events.js";
import type { GateParts } from "../gate/parts.js";
import { Driver, type Question } from "../turn/driver.js";

export type Step = { output: string; blocked?: boolean } & (
  | { next: "pass" | "read_request" | "read_reply" | "done" }
  | ({ next: "review" } & Question)
  | { next: "forward"; body: string | null; is_streamed: boolean }
  | { next: "respond"; status: number; content_type: string }
);

type Input = "start" | "request" | "answer" | "push" | "finish" | "abort";

const DONE: Step = { next: "done", output: "" };

export class Exchange {
  readonly #driver: Driver;
  readonly #operation: string;
  #isOver = false;
  step = DONE;

  constructor(gate: GateParts, area: "wire" | "sse", fields: object, context?: Context) {
    this.#driver = new Driver(gate, context, `${area}.open`, fields);
    this.#operation = `${area}.feed`;
    this.feed("start");
  }

  get isOver(): boolean {
    return this.#isOver;
  }

  feed(input: Input, bytes?: Uint8Array, fields?: object): Step {
    if (this.#isOver) return DONE;
    try {
      this.step = this.#driver.call<Step>(this.#operation, { input, ...fields }, bytes);
      this.#isOver = ["pass", "respond", "done"].includes(this.step.next);
      return this.step;
    } catch (error) {
      // Half-read frames went with the session, so even a gate that fails open cannot go on.
      this.#isOver = true;
      this.#driver.failed(error, undefined);
      throw error;
    } finally {
      if (this.#isOver) this.#driver.dispose();
    }
  }

  async review(question: Question): Promise<Step> {
    return this.feed("answer", undefined, await this.#driver.ask(question));
  }
}
