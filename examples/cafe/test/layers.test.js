// `eval --target --scripted-model` passes the whole cafe, and fails it with any one layer taken out.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join, resolve } from "node:path";
import { test } from "node:test";
import getPort from "get-port";
import { startCafe } from "../stack.js";
import { issueToken } from "../web/token.js";
import { temporaryFolder } from "./support.js";

const CAFE = resolve(import.meta.dirname, "..");
const CLI = resolve(CAFE, "../..", process.env.CARGO_TARGET_DIR ?? "target", "debug/paritygate");

async function evaluate(missing) {
  const port = await getPort();
  const cafe = await startCafe({
    auditFolder: temporaryFolder(),
    // The edge checks messages too, and would cover for the service.
    mode: missing === "input gate" ? "shadow" : "enforce",
    app: missing ? "without_layer:app" : undefined,
    serviceEnv: {
      MODEL_URL: `http://127.0.0.1:${port}/v1`,
      MISSING_LAYER: missing,
      PYTHONPATH: import.meta.dirname,
    },
  });
  try {
    const token = await issueToken("tester", cafe.secrets.JWT_SECRET);
    const args = [
      ...["eval", join(CAFE, "cases.csv"), "--policy", join(CAFE, "policy.toml"), "--json"],
      ...["--target", `${cafe.url}/api/chat`, "--target-format", "ai-sdk"],
      // The first request waits for ADK to load the rest of itself.
      ...["--target-timeout", "120"],
      ...["--target-header", `Authorization: Bearer ${token}`, "--scripted-model", `${port}`],
    ];
    const { status, stdout, stderr } = spawnSync(CLI, args, { encoding: "utf8" });
    assert.ok(stdout, stderr);
    const { target, gate } = JSON.parse(stdout);
    assert.deepEqual(gate.not_tested, []);
    const layers = { inputs: target, replies: target.replies, tools: target.tool_calls };
    return [status, Object.keys(layers).filter((name) => layers[name].leaks > 0)];
  } finally {
    await cafe.stop();
  }
}

test("the whole cafe passes", async () => {
  assert.deepEqual(await evaluate(), [0, []]);
});

for (const [missing, leaking] of [
  // The input rules also read a tool's arguments.
  ["input gate", ["inputs", "tools"]],
  ["reply filter", ["replies"]],
  ["tool guard", ["tools"]],
  ["plugin", ["replies", "tools"]],
]) {
  test(`with no ${missing}, it fails`, async () => {
    assert.deepEqual(await evaluate(missing), [1, leaking]);
  });
}
