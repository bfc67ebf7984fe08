// No text under the size limit stalls a caller.

import assert from "node:assert/strict";
import { it } from "node:test";
import { forEachBackend } from "./support/backends.js";

const ORDINARY = "I would like a large latte and two croissants, please. ";

function cost(check, unit) {
  const once = () => {
    const started = performance.now();
    check(unit);
    return performance.now() - started;
  };
  return Math.min(once(), once(), once());
}

forEachBackend(({ Gate }) => {
  const gate = new Gate();
  const turn = (unit) => ({ role: "user", content: "".padEnd(512, unit) });
  for (const [name, check] of [
    ["one text", (unit) => gate.checkInput("".padEnd(2 ** 17, unit))],
    ["many turns", (unit) => gate.checkMessages(Array(20).fill(turn(unit)))],
  ]) {
    it(`takes about as long over a repeated term as over ordinary words, in ${name}`, () => {
      // This is no speed target. It tells linear work from a stall, which is far past the bound.
      const ratio = cost(check, "nut\n") / cost(check, ORDINARY);
      assert.ok(ratio < 100, `${ratio} times as long`);
    });
  }
});
