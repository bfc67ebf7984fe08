import { backend } from "#backend";
import { wrongType } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import { type Side, toWire, type Verdict } from "../ffi/verdict.js";
import type { Engine } from "./engine.js";
import type { AuditEvent, Context, EventSink } from "./events.js";

export interface Decided {
  check: AuditEvent["check"];
  side: Side;
  verdict: Verdict;
  elapsedMs: number;
  context: Context | undefined;
  text?: string;
  textHash?: string | null;
}

/** Turns decisions into events. A gate with no sink has no auditor. */
export class Auditor {
  lost = 0;
  readonly #deliver: (event: AuditEvent) => unknown;

  constructor(
    private readonly engine: Engine,
    sink: EventSink,
    readonly hashKey: Uint8Array | undefined,
  ) {
    if (typeof sink === "function") this.#deliver = sink;
    else if (typeof sink.record === "function") this.#deliver = (event) => sink.record(event);
    else throw wrongType("onEvent", "a function or a sink", sink);
  }

  record({ check, side, verdict, elapsedMs, context, text, textHash }: Decided): void {
    const request = {
      check,
      side,
      verdict: toWire(verdict),
      runtime: `js-${backend.name}`,
      time_ms: Date.now(),
      latency_us: Math.round(elapsedMs * 1000),
      context,
      text: this.hashKey && text,
      text_hash: textHash,
    };
    try {
      const result = this.#deliver(call(this.engine, "audit.event", request, this.hashKey));
      if (result) Promise.resolve(result).catch(() => this.lost++);
    } catch {
      this.lost++;
    }
  }
}
