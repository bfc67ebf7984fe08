// Does the I/O that the core asks for while it judges a reply.

import { call, irreplaceable, prepare, pushChunk } from "../ffi/core.js";
import { fromWire, type Side, type Verdict, type WireVerdict } from "../ffi/verdict.js";
import type { AuditEvent, Context } from "../gate/events.js";
import type { WireHandoff } from "../gate/handoffs.js";
import type { GateParts } from "../gate/parts.js";

export interface Question {
  side: Side;
  text: string;
}

export interface Effects {
  records: {
    check: AuditEvent["check"];
    side: Side;
    verdict: WireVerdict;
    text_hash: string | null;
  }[];
  handoffs: WireHandoff[];
  review: Question | null;
}

/** A session whose answers carry {@link Effects}. */
export class Driver {
  readonly #gate: GateParts;
  readonly #context: Context | undefined;
  readonly #session;
  #elapsedMs = 0;

  /** Adds to `fields` the gate's hash key, and a lot in the sampling if the gate has a reviewer. */
  constructor(gate: GateParts, context: Context | undefined, op: string, fields: object) {
    const { engine, auditor, secondOpinion: reviewer } = gate;
    const reviewing = reviewer && { sample_ppm: reviewer.samplePpm, draw: reviewer.draw() };
    this.#gate = gate;
    this.#context = context;
    this.#session = irreplaceable(() =>
      prepare(engine.get().session(), op, { reviewing, ...fields }, auditor?.hashKey),
    );
  }

  call<Answer>(op: string, fields: object, payload?: Uint8Array): Answer & Partial<Effects> {
    const started = performance.now();
    const answer = call<Answer & Partial<Effects>>(this.#session, op, fields, payload);
    this.#elapsedMs += performance.now() - started;
    for (const { check, side, verdict, text_hash } of answer.records ?? []) {
      this.#record(check, side, fromWire(verdict), text_hash);
    }
    for (const handoff of answer.handoffs ?? []) this.#gate.handoffs?.send(handoff, this.#context);
    return answer;
  }

  /** The direct call for a turn that is only text. `undefined` means that the turn is over. */
  push(chunk: string): string | undefined {
    const started = this.#gate.auditor ? performance.now() : 0;
    const output = pushChunk(this.#session, chunk);
    if (this.#gate.auditor) this.#elapsedMs += performance.now() - started;
    return output;
  }

  /** Asks the reviewer, and returns the fields in which the core takes the outcome. */
  async ask({ text, side }: Question): Promise<object | undefined> {
    const started = performance.now();
    const outcome = await this.#gate.secondOpinion?.ask(text, side);
    this.#elapsedMs += performance.now() - started;
    return outcome;
  }

  /** Records and returns the verdict for an internal failure. Any other error is thrown again. */
  failed(error: unknown, locale: string | undefined): Verdict {
    const verdict = this.#gate.engine.failed(error, locale);
    this.#record("stream", "reply", verdict, null);
    return verdict;
  }

  dispose(): void {
    this.#session.dispose();
  }

  #record(check: AuditEvent["check"], side: Side, verdict: Verdict, textHash: string | null) {
    const [elapsedMs, context] = [this.#elapsedMs, this.#context];
    this.#elapsedMs = 0;
    this.#gate.auditor?.record({ check, side, verdict, elapsedMs, context, textHash });
  }
}
