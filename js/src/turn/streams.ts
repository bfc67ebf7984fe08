// Runs a scrubber over iterables and web streams.

import type { Verdict } from "../ffi/verdict.js";
import type { Scrubber } from "./scrubber.js";

/** A stream of scrubbed text, with the state of the scrubber behind it. */
export type Scrubbed<Stream> = Stream & { readonly blocked: boolean; readonly verdict: Verdict };

function withState<Stream extends object>(stream: Stream, scrubber: Scrubber): Scrubbed<Stream> {
  return Object.defineProperties(stream, {
    blocked: { get: () => scrubber.blocked },
    verdict: { get: () => scrubber.verdict },
  }) as Scrubbed<Stream>;
}

// After a cut, both loops close the source before they yield: the model stops even if the reader does.

function* scrubSync(scrubber: Scrubber, chunks: Iterable<string>): Generator<string, void> {
  try {
    let last = "";
    for (const chunk of chunks) {
      const output = scrubber.push(chunk);
      if (scrubber.blocked) {
        last = output;
        break;
      }
      if (output) yield output;
    }
    last += scrubber.finish();
    if (last) yield last;
  } finally {
    scrubber.abort();
  }
}

async function* scrubAsync(
  scrubber: Scrubber,
  chunks: AsyncIterable<string>,
): AsyncGenerator<string, void> {
  try {
    let last = "";
    for await (const chunk of chunks) {
      const output = scrubber.push(chunk);
      if (scrubber.blocked) {
        last = output;
        break;
      }
      if (output) yield output;
    }
    last += await scrubber.finishAsync();
    if (last) yield last;
  } finally {
    scrubber.abort();
  }
}

/** @internal */
export function scrubIterable(
  scrubber: Scrubber,
  chunks: Iterable<string> | AsyncIterable<string>,
) {
  const isAsync = (source: object): source is AsyncIterable<string> =>
    Symbol.asyncIterator in Object(source);
  return withState(
    isAsync(chunks) ? scrubAsync(scrubber, chunks) : scrubSync(scrubber, chunks),
    scrubber,
  );
}

/** @internal `cancel` runs when either end of the stream gives up. TypeScript's library lacks it. */
export type Cancellable<Input, Output> = Transformer<Input, Output> & { cancel(): void };

/** @internal */
export function scrubTransform(scrubber: Scrubber): Scrubbed<TransformStream<string, string>> {
  const transformer: Cancellable<string, string> = {
    transform(chunk, controller) {
      const output = scrubber.push(chunk);
      if (output) controller.enqueue(output);
      // This closes the readable side, and makes a pipe cancel its source.
      if (scrubber.blocked) controller.terminate();
    },
    async flush(controller) {
      const rest = await scrubber.finishAsync();
      if (rest) controller.enqueue(rest);
    },
    cancel: () => scrubber.abort(),
  };
  return withState(new TransformStream(transformer), scrubber);
}
