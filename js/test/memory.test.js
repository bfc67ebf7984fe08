import assert from "node:assert/strict";
import { it } from "node:test";
import * as native from "paritygate/native";

let memory;
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    memory = instance.exports.memory;
    return instance;
  },
});
const wasm = await import("paritygate");
const MIB = 2 ** 20;

it("frees a native policy when it is disposed", () => {
  const bytes = native.Policy.foodSafety().toBytes();
  const growth = (after) => {
    const before = process.memoryUsage.rss();
    for (let round = 0; round < 40; round++) after(native.Policy.fromBytes(bytes));
    return process.memoryUsage.rss() - before;
  };
  const disposed = growth((policy) => policy.dispose());
  const kept = [];
  const notDisposed = growth((policy) => kept.push(policy));
  assert.ok(disposed < notDisposed / 2, `${disposed} bytes against ${notDisposed}`);
});

it("copies no huge argument into wasm", () => {
  const huge = "tea ".repeat(12 * MIB);
  const events = [];
  const gate = new wasm.Gate({ onEvent: (event) => events.push(event.reason), hashKey: "key" });
  const scrubber = gate.scrubber();
  scrubber.push(huge);
  const verdicts = [
    scrubber.verdict,
    gate.checkInput(huge),
    gate.checkToolCall("order", { note: huge }),
    gate.checkMessages([{ role: "user", content: huge }]).verdict,
  ];
  for (const { blocked, reason } of verdicts)
    assert.deepEqual([blocked, reason], [true, "too_long"]);
  assert.ok(memory.buffer.byteLength < huge.length, `${memory.buffer.byteLength} bytes`);
  assert.deepEqual(events, Array(4).fill("too_long"));
  const secrets = [`whsec_${Buffer.alloc(32, 1).toString("base64")}`];
  for (const refused of [
    () => wasm.Policy.fromToml(huge),
    () => wasm.Policy.fromBytes(Buffer.from(huge)),
    () => wasm.verifyOrder(huge, { items: {} }),
    () => new wasm.Signer(secrets).sign(huge),
    () => new wasm.Gate({ onFailure: "open" }).checkToolCall("order", { note: huge }),
  ]) {
    assert.throws(refused, { name: "RangeError", message: /over 32 MiB/ });
  }
  assert.ok(memory.buffer.byteLength < huge.length, `${memory.buffer.byteLength} bytes`);
});
