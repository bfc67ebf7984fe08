import { backend } from "#backend";
import { wrongType } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import { writeJson } from "../ffi/values.js";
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

/** A value that JSON cannot hold becomes text, so that it does not cost the event. */
function labels(context: Context): object {
  const label = (value: unknown): unknown => {
    try {
      return JSON.parse(writeJson("context", value));
    } catch {
      return String(value);
    }
  };
  const entries = context instanceof Map ? [...context] : Object.entries(context);
  return Object.fromEntries(entries.map(([key, value]) => [key, label(value)]));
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
    try {
      const request = {
        check,
        side,
        verdict: toWire(verdict),
        runtime: `js-${backend.name}`,
        time_ms: Date.now(),
        latency_us: Math.round(elapsedMs * 1000),
        context: context && labels(context),
        // A text that is too large to hash must not cost its event.
        text: this.hashKey && (text ?? "").length < backend.maxCallSize / 2 ? text : undefined,
        text_hash: textHash,
      };
      const result = this.#deliver(call(this.engine, "audit.event", request, this.hashKey));
      if (result) Promise.resolve(result).catch(() => this.lost++);
    } catch {
      this.lost++;
    }
  }
}
