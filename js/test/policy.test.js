import assert from "node:assert/strict";
import { it } from "node:test";
import * as wasm from "paritygate";
import * as native from "paritygate/native";
import { forEachBackend, TEST_POLICY } from "./support/backends.js";

forEachBackend(({ Gate, Policy, PolicyError }) => {
  it("compiles a policy, and keeps a gate working after the policy is disposed", () => {
    const policy = Policy.fromToml(TEST_POLICY);
    const gate = new Gate({ policy });
    assert.deepEqual([policy.name, policy.version, policy.rules.length], ["test", "1", 3]);
    policy.dispose();
    const verdict = gate.checkInput("A refund, now");
    assert.deepEqual([verdict.response, verdict.policy], ["Please ask our staff.", policy.id]);
  });

  it("picks a response by locale", () => {
    const policy = Policy.fromToml(`${TEST_POLICY}\n[responses.refunds]\nes = "Pregunte en caja."`);
    const gate = new Gate({ policy });
    assert.equal(gate.checkInput("refund", { locale: "es" }).response, "Pregunte en caja.");
    assert.equal(gate.checkInput("refund").response, "Please ask our staff.");
  });

  it("reads a file saved on Windows like any other", () => {
    const saved = `\uFEFF${TEST_POLICY.replaceAll("\n", "\r\n")}`;
    assert.equal(Policy.fromToml(saved).id, Policy.fromToml(TEST_POLICY).id);
  });

  it("points to a fault's line, with a remedy", () => {
    assert.throws(
      () => Policy.fromToml('format = 1\nname = "x"\nversion = "1"\ncolour = "red"\n'),
      (error) =>
        error instanceof PolicyError && error.line === 4 && error.diagnostics[0].remedy !== "",
    );
  });

  it("refuses compiled bytes that are truncated, altered or empty", () => {
    const bytes = Policy.fromToml(TEST_POLICY).toBytes();
    for (const bad of [bytes.subarray(0, -1), bytes.with(60, bytes[60] ^ 1), new Uint8Array()]) {
      assert.throws(() => Policy.fromBytes(bad), PolicyError);
    }
    assert.throws(() => Policy.fromBytes(TEST_POLICY), TypeError);
  });
});

it("compiles to the same bytes in both backends, and each loads the other's", () => {
  const [fromWasm, fromNative] = [wasm, native].map(({ Policy }) => Policy.fromToml(TEST_POLICY));
  assert.deepEqual(fromWasm.toBytes(), fromNative.toBytes());
  assert.equal(wasm.Policy.fromBytes(fromNative.toBytes().buffer).id, fromNative.id);
  assert.equal(native.Policy.fromBytes(fromWasm.toBytes()).id, fromWasm.id);
  assert.throws(() => new wasm.Gate({ policy: fromNative }), /same import/);
});
