// The core's filter for OpenAI-compatible chat streams, as a web stream.

import { expectBytes, expectOptions, expectString } from "../ffi/arguments.js";
import { call, callCore, irreplaceable } from "../ffi/core.js";
import { fromWire, type Side, type WireVerdict } from "../ffi/verdict.js";
import type { AuditEvent } from "../gate/events.js";
import type { StreamOptions } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import type { Cancellable } from "../turn/streams.js";

/** `blocked` turns true once the reply has been cut or a tool call refused. */
export type SseFilter = TransformStream<Uint8Array, Uint8Array> & { readonly blocked: boolean };

interface Step {
  output: string;
  done: boolean;
  blocked: boolean;
  outcomes: {
    check: AuditEvent["check"];
    side: Side;
    verdict: WireVerdict;
    text_hash: string | null;
  }[];
}

/** @internal */
export function sseTransform(
  { engine, auditor }: GateParts,
  { release, locale, context }: StreamOptions,
): SseFilter {
  const session = irreplaceable(() => engine.get().session());
  call(session, "sse.open", { release, locale }, auditor?.hashKey);
  const encoder = new TextEncoder();
  let elapsedMs = 0;
  let blocked = false;
  let isDone = false;

  function advance(op: string, bytes?: Uint8Array): string {
    if (isDone) return "";
    const started = performance.now();
    let step: Step;
    try {
      step = call(session, op, "{}", bytes);
    } catch (error) {
      // Half-parsed frames went with the session, so even a gate that fails open cannot go on.
      isDone = true;
      const verdict = engine.failed(error, locale ?? undefined);
      auditor?.record({ check: "stream", side: "reply", verdict, elapsedMs, context });
      throw error;
    }
    elapsedMs += performance.now() - started;
    ({ blocked, done: isDone } = step);
    if (isDone) session.dispose();
    for (const { check, side, verdict, text_hash: textHash } of step.outcomes) {
      auditor?.record({ check, side, verdict: fromWire(verdict), elapsedMs, context, textHash });
    }
    return step.output;
  }

  const transformer: Cancellable<Uint8Array, Uint8Array> = {
    transform(chunk, controller) {
      const output = advance("sse.push", expectBytes("chunk", chunk));
      if (output) controller.enqueue(encoder.encode(output));
      if (isDone) controller.terminate();
    },
    flush(controller) {
      const output = advance("sse.finish");
      if (output) controller.enqueue(encoder.encode(output));
    },
    cancel() {
      advance("sse.abort");
    },
  };
  return Object.defineProperty(new TransformStream(transformer), "blocked", {
    get: () => blocked,
  }) as SseFilter;
}

/** A whole OpenAI-compatible event stream that says `response`: the answer to a blocked input. */
export function sseRefusal(response: string, options: { model?: string | undefined } = {}): string {
  const { model } = expectOptions(options, ["model"]);
  return callCore("sse.refusal", { response: expectString("response", response), model });
}
