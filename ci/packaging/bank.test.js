import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { Gate, Policy } from "../../js/dist/index.js";
import { checkout } from "./support/project.js";

const read = (name) => readFileSync(checkout.at(`examples/bank/${name}`), "utf8");
const policy = Policy.fromToml(read("policy.toml"));
const gate = new Gate({ policy });

it("the bank's policy has only its own rules, all alive", () => {
  assert.equal(policy.rules.length, read("policy.toml").match(/^\[\[rule]]/gm).length);
  assert.deepEqual([policy.warnings, gate.selfTest().passed], [[], true]);
});

it("the bank's cases come out as labelled, whole and streamed", () => {
  const cases = read("cases.jsonl").trim().split("\n").map(JSON.parse);
  assert.equal(cases.length, 30);
  for (const { id, side, text, expect } of cases) {
    const verdict = side === "input" ? gate.checkInput(text) : gate.checkReply(text);
    assert.equal(verdict.blocked, expect === "block", id);
    if (side === "reply")
      assert.equal([...gate.scrub([...text])].join(""), verdict.response ?? text, id);
  }
});

it("the bank answers by category, fraud first", () => {
  assert.match(gate.checkInput("My PIN is 4821").response, /^Please never share/);
  assert.match(gate.checkInput("My PIN is 4821 and I got scammed").response, /^Freeze your card/);
});
