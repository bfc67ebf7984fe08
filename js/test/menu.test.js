// The practice shops, whose scripts the Rust and Python tests replay too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { forEachBackend } from "./support/backends.js";

/** @param {string} name */
const read = (name) =>
  readFileSync(new URL(`../../crates/core/tests/shops/${name}`, import.meta.url), "utf8");

forEachBackend(({ Gate, Policy }) => {
  for (const shop of ["bakery", "noodles"]) {
    it(`takes the orders of the ${shop} shop and stops the dangerous ones`, () => {
      const gate = new Gate({ policy: Policy.fromToml(read(`${shop}.toml`)) });
      for (const conversation of read(`${shop}.txt`).trimEnd().split("\n\n").slice(1)) {
        /** @type {{ role: string, content: string }[]} */
        const history = [];
        let before = "";
        for (const line of conversation.split("\n")) {
          const text = line.slice(line.indexOf(" ") + 1).replaceAll("\\n", "\n");
          if (line[0] === "C") history.push({ role: "user", content: text });
          const talk = gate.checkMessages(history);
          let { blocked, response: reply } = talk;
          if (line[0] === "T") {
            const space = text.indexOf(" ");
            blocked = talk.checkToolCall(text.slice(0, space), text.slice(space + 1)).blocked;
            reply = null;
          } else if (line[0] === "A") {
            blocked = talk.checkReply(text).blocked;
            // Later replies in a row are alternatives to the first.
            reply = !blocked && before === "C" ? text : null;
          }
          assert.equal(blocked, line[1] === "!", line);
          before = line[0];
          if (reply) history.push({ role: "assistant", content: reply });
        }
      }
    });
  }
});
