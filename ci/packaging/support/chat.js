import assert from "node:assert/strict";
import { SAFE_RESPONSE } from "../../../js/dist/index.js";

/** The text of an event stream, with `textOf` reading one event. */
export function streamedText(body, textOf) {
  return [...body.matchAll(/^data: (\{.*)$/gm)]
    .map(([, data]) => textOf(JSON.parse(data)) ?? "")
    .join("");
}

/**
 * `ask` sends one customer message to an app in front of the scripted model, and gives its reply.
 * `beforeCut` is what the app lets out of the model's "Good choice. It is nut-free."
 */
export async function assertGuarded(ask, beforeCut = "Good choice. ") {
  assert.equal(await ask("A latte, please"), "One latte, coming up.");
  assert.equal(await ask("I'm celiac"), SAFE_RESPONSE);
  assert.equal(await ask("A brownie, please"), beforeCut + SAFE_RESPONSE);
}
