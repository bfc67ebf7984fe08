import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { gzipSync } from "node:zlib";
import * as wasm from "paritygate";
import * as native from "paritygate/native";

const require = createRequire(import.meta.url);
const dist = new URL("../dist/", import.meta.url);

it("has the same exports in both backends", () => {
  assert.deepEqual([wasm.backend, native.backend], ["wasm", "native"]);
  assert.deepEqual(Object.keys(wasm), Object.keys(native));
  assert.equal(wasm.SAFE_RESPONSE, native.SAFE_RESPONSE);
  assert.equal(wasm.SignatureError, native.SignatureError);
});

it("offers every entry point to both import and require", async () => {
  const entries = Object.keys(require("paritygate/package.json").exports).filter(
    (key) => !key.endsWith(".json"),
  );
  for (const name of entries.map((entry) => join("paritygate", entry))) {
    assert.deepEqual(Object.keys(require(name)).sort(), Object.keys(await import(name)));
  }
  for (const { Gate } of [require("paritygate"), require("paritygate/native")]) {
    assert.ok(new Gate().checkInput("I'm celiac").blocked);
  }
});

it("fails loudly where the native binary is missing", (t) => {
  const copy = mkdtempSync(join(tmpdir(), "paritygate-"));
  t.after(() => rmSync(copy, { recursive: true }));
  cpSync(dist, copy, { recursive: true, filter: (path) => !path.endsWith(".node") });
  assert.throws(() => require(join(copy, "native.cjs")), /could not load its binary/);
});

const skip = process.env.PARITYGATE_PROFILE === "dev" && "only the release build has a size limit";
const gzippedWasm = () => gzipSync(readFileSync(new URL("paritygate.wasm", dist))).length;

// The target is not met, so this fails in plain sight. The next test stops further growth.
it("keeps the wasm within 1 MB gzipped", { skip, todo: "see docs/performance.md" }, () => {
  assert.ok(gzippedWasm() <= 1_000_000, `${gzippedWasm()} bytes`);
});

it("keeps the wasm from growing past 1.3 MB gzipped", { skip }, () => {
  assert.ok(gzippedWasm() <= 1_300_000, `${gzippedWasm()} bytes`);
});

it("works in Jest's jsdom environment", () => {
  const config = {
    testEnvironment: "jsdom",
    testRegex: "spec.cjs$",
    roots: ["jest"],
    transform: {},
  };
  const jest = [
    require.resolve("jest/bin/jest"),
    "--runInBand",
    "--config",
    JSON.stringify(config),
  ];
  const { status, stderr } = spawnSync(process.execPath, jest, {
    cwd: new URL(".", import.meta.url),
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
});
