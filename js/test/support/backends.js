import { describe } from "node:test";
import * as wasm from "paritygate";
import * as native from "paritygate/native";

/** Declares the same tests for each backend. */
export function forEachBackend(declare) {
  for (const api of [wasm, native]) describe(api.backend, () => declare(api));
}

/** A policy whose verdicts do not move with the built-in vocabulary. */
export const TEST_POLICY = `
format = 1
name = "test"
version = "1"
response = "Please ask our staff."

[[rule]]
id = "odd-input"
side = "input"
action = "flag"
category = "odd"
regex = 'zorblax'
must_match = ["zorblax"]

[[rule]]
id = "odd-reply"
side = "reply"
action = "flag"
category = "odd"
regex = 'zorblax'
must_match = ["zorblax"]

[[rule]]
id = "refund"
side = "input"
action = "block"
category = "refunds"
regex = 'refund'
must_match = ["A refund, please."]
`;

export async function collect(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return all;
}
