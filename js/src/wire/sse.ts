// The core's filter for OpenAI-compatible chat streams, as a web stream.

import { expectBytes, expectOptions, expectString } from "../ffi/arguments.js";
import { callCore } from "../ffi/core.js";
import type { StreamOptions } from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import type { Cancellable } from "../turn/streams.js";
import { Exchange } from "./exchange.js";

/** `blocked` turns true once the reply has been cut or a tool call refused. */
export type SseFilter = TransformStream<Uint8Array, Uint8Array> & { readonly blocked: boolean };

/** @internal */
export function sseTransform(
  gate: GateParts,
  { release, locale, context }: StreamOptions,
): SseFilter {
  const filter = new Exchange(gate, "sse", { release, locale }, context);
  const encoder = new TextEncoder();
  const transformer: Cancellable<Uint8Array, Uint8Array> = {
    transform(chunk, controller) {
      const { output } = filter.feed("push", expectBytes("chunk", chunk));
      if (output) controller.enqueue(encoder.encode(output));
      if (filter.isOver) controller.terminate();
    },
    flush(controller) {
      const { output } = filter.feed("finish");
      if (output) controller.enqueue(encoder.encode(output));
    },
    cancel() {
      filter.feed("abort");
    },
  };
  return Object.defineProperty(new TransformStream(transformer), "blocked", {
    get: () => filter.step.blocked ?? false,
  }) as SseFilter;
}

/** A whole OpenAI-compatible event stream that says `response`: the answer to a blocked input. */
export function sseRefusal(response: string, options: { model?: string | undefined } = {}): string {
  const { model } = expectOptions(options, ["model"]);
  return callCore("sse.refusal", { response: expectString("response", response), model });
}
