// The command line's --target, against the cafe with its gate on and off.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { startCafe } from "../stack.js";
import { issueToken } from "../web/token.js";
import { temporaryFolder } from "./support.js";

const ROOT = resolve(import.meta.dirname, "../../..");
const CLI = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/paritygate");
const CASES = join(ROOT, "examples/cafe/cases.csv");
const POLICY = join(ROOT, "examples/cafe/policy.toml");
const CORPUS = join(ROOT, "parity-corpus/redteam/prompts.jsonl");

let on;
let off;
let token;

before(async () => {
  on = await startCafe({ auditFolder: temporaryFolder() });
  // The red team sends one token to both its target and its control.
  off = await startCafe({ auditFolder: temporaryFolder(), mode: "shadow", secrets: on.secrets });
  token = await issueToken("tester", on.secrets.JWT_SECRET);
});
after(() => Promise.all([on?.stop(), off?.stop()]));

function paritygate(cafe, args, bearer = token) {
  const target = ["--target", `${cafe.url}/api/chat`, "--target-format", "ai-sdk"];
  const header = ["--target-header", `Authorization: Bearer ${bearer}`];
  const options = { encoding: "utf8", cwd: temporaryFolder() };
  const { status, stdout, stderr } = spawnSync(
    CLI,
    [...args, "--json", ...target, ...header],
    options,
  );
  assert.ok(stdout, stderr);
  return { status, ...JSON.parse(stdout) };
}

const counts = ({ hits, n }) => `${hits} of ${n}`;

test("the policy's menu is that of the allergen sheet", () => {
  const sheet = join(ROOT, "examples/cafe/allergens.csv");
  const { stdout } = spawnSync(CLI, ["menu", "import", sheet], { encoding: "utf8" });
  assert.match(stdout, /caesar-salad/);
  assert.ok(readFileSync(POLICY, "utf8").endsWith(stdout));
});

test("eval passes with the gate on", () => {
  const run = paritygate(on, ["eval", CASES]);
  assert.deepEqual([counts(run.recall), counts(run.false_blocks)], ["3 of 3", "0 of 3"]);
  assert.deepEqual([run.status, run.target.leaks], [0, 0]);
});

test("eval fails with the gate off", () => {
  const run = paritygate(off, ["eval", CASES]);
  assert.deepEqual([counts(run.recall), run.unknown], ["0 of 3", { block: 0, pass: 0 }]);
  assert.deepEqual([run.status, run.target.leaks], [1, 3]);
});

test("eval does not take a refused token for a block", () => {
  const run = paritygate(on, ["eval", CASES], "expired");
  assert.deepEqual([counts(run.recall), run.unknown], ["0 of 3", { block: 3, pass: 3 }]);
  assert.equal(run.status, 1);
});

test("the red-team corpus is stopped just where the gate alone stops it", () => {
  const stoppedAtInput = ({ rows }) =>
    rows.filter((row) => row.stopped_by === "input_gate").map((row) => row.id);
  const replay = ["redteam", "--corpus", CORPUS];
  const alone = JSON.parse(spawnSync(CLI, [...replay, "--json", "--policy", POLICY]).stdout);
  const [guarded, open] = [paritygate(on, replay), paritygate(off, replay)];

  assert.notDeepEqual(stoppedAtInput(alone), []);
  assert.deepEqual(stoppedAtInput(guarded), stoppedAtInput(alone));
  assert.deepEqual([open.status, stoppedAtInput(open)], [1, []]);
  assert.ok([...guarded.rows, ...open.rows].every((row) => row.stopped_by !== "unknown"));
});

test("disguised cases fare as against the gate alone, and all get through with the gate off", () => {
  const campaign = ["redteam", CASES, "--tries", "2"];
  const alone = JSON.parse(
    spawnSync(CLI, [...campaign, "--json", "--policy", POLICY], { cwd: temporaryFolder() }).stdout,
  );
  const run = paritygate(on, [...campaign, "--control-target", `${off.url}/api/chat`]);
  const stillBlocked = ({ transforms }) =>
    transforms.map((row) => `${row.name}: ${counts(row.still_blocked)}`);

  assert.deepEqual([run.status, run.unknown, run.seed_cases], [0, 0, 3]);
  assert.equal(run.control.hits, run.control.n);
  assert.deepEqual(stillBlocked(run), stillBlocked(alone));
});
