// Real traps: the test overwrites the module's memory, so the core follows wild pointers.

import assert from "node:assert/strict";
import { it } from "node:test";

let memory;
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    if (instance.exports.maxScanBytes) memory = instance.exports.memory;
    return instance;
  },
});
const corrupt = () => new Uint8Array(memory.buffer).fill(0xf0);
const { Gate, Policy, SAFE_RESPONSE, Signer, Verifier } = await import("paritygate");

function assertFailedClosed({ decision, reason, blocked, response }) {
  assert.deepEqual(
    [decision, reason, blocked, response],
    ["not_evaluated", "internal_error", true, SAFE_RESPONSE],
  );
}

it("fails closed, records it, and poisons neither this gate nor another", () => {
  const events = [];
  const gate = new Gate({ onEvent: (event) => events.push(event.decision) });
  const source =
    'format = 1\nname = "kiwi"\nversion = "1"\nextends = ["food-safety"]\n[terms]\nallergen = ["zorblax"]';
  const other = new Gate({ policy: Policy.fromToml(source) });
  for (let round = 0; round < 3; round++) {
    corrupt();
    assertFailedClosed(gate.checkInput("One latte"));
    assert.equal(gate.checkInput("One latte").decision, "no_match");
    assert.equal(gate.checkInput("I'm celiac").decision, "block");
  }
  assert.equal(other.checkReply("It is zorblax-free.").decision, "block");
  assert.deepEqual(events.slice(0, 3), ["not_evaluated", "no_match", "block"]);
});

it("fails closed in conversations and tool calls", () => {
  const gate = new Gate();
  corrupt();
  assertFailedClosed(gate.checkMessages([{ role: "user", content: "One latte" }]).verdict);
  corrupt();
  assertFailedClosed(gate.checkToolCall("order", { item: "latte" }));
});

it("cuts every open stream", () => {
  const gate = new Gate();
  const [first, second] = [gate.scrubber(), gate.scrubber()];
  second.push("It is nut");
  corrupt();
  assert.equal(first.push("One latte"), SAFE_RESPONSE);
  assert.equal(second.finish(), SAFE_RESPONSE);
  assertFailedClosed(second.verdict);
  assert.equal([...gate.scrub(["One latte"])].join(""), "One latte");
});

it("lets text through when told to fail open", () => {
  const gate = new Gate({ onFailure: "open" });
  const scrubber = gate.scrubber();
  corrupt();
  const { decision, blocked } = gate.checkInput("One latte");
  assert.deepEqual([decision, blocked], ["not_evaluated", false]);
  assert.equal(scrubber.push("One ") + scrubber.push("latte") + scrubber.finish(), "One latte");
});

it("does not accept a replay because its memory was lost", () => {
  const secrets = [`whsec_${Buffer.alloc(32, 1).toString("base64")}`];
  const [gate, signer, verifier] = [new Gate(), new Signer(secrets), new Verifier(secrets)];
  const headers = signer.sign("{}", { timestamp: 1000 });
  verifier.verify("{}", headers, { now: 1000 });
  corrupt();
  assertFailedClosed(gate.checkInput("One latte"));
  assert.throws(() => verifier.verify("{}", headers, { now: 1001 }), {
    code: "replay_store_unavailable",
  });
  assert.equal(
    verifier.verify("{}", signer.sign("{}", { timestamp: 1001 }), { now: 1001 }).timestamp,
    1001,
  );
});
