// An event is written or counted as lost, whatever becomes of the process, the disk or the file.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createWriteStream, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { JsonLinesSink, PostgresSink } from "paritygate/audit";
import { Gate } from "paritygate/native";

function trailIn(t) {
  const folder = mkdtempSync(join(tmpdir(), "paritygate-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return join(folder, "audit.jsonl");
}

const linesOf = (path) => readFileSync(path, "utf8").trimEnd().split("\n");

/** Runs `script` after making `sink` and `work(count)`. No file may grow past `blocks` of 512 bytes. */
function run(path, sink, script, blocks = "unlimited") {
  const program = `
    import fs from "node:fs";
    import { Gate } from "paritygate/native";
    import { JsonLinesSink, PostgresSink } from "paritygate/audit";
    const path = ${JSON.stringify(path)};
    const sink = ${sink};
    const gate = new Gate({ onEvent: sink });
    const work = (count) => Array.from({ length: count }, () => gate.checkInput("One latte"));
    ${script}`;
  const shell = `ulimit -f ${blocks}; exec "$0" --input-type=module -e "$1"`;
  return spawnSync("sh", ["-c", shell, process.execPath, program], {
    cwd: new URL(".", import.meta.url),
    encoding: "utf8",
  });
}

const FILE_SINKS = [
  'new JsonLinesSink(fs.createWriteStream(path, { flags: "a" }))',
  "new JsonLinesSink(path)",
];

for (const ending of ["process.exit()", "throw new Error('bug')", "sink.flush(); process.exit()"]) {
  it(`writes what is queued at: ${ending}`, (t) => {
    for (const sink of FILE_SINKS) {
      const path = trailIn(t);
      run(path, sink, `work(600); ${ending}`);
      assert.equal(linesOf(path).map((line) => JSON.parse(line)).length, 600);
    }
    const { stdout } = run("", "new JsonLinesSink(process.stdout)", `work(3); ${ending}`);
    assert.equal(stdout.match(/no_match/g).length, 3);
  });
}

it("says how many rows an exit kept from Postgres", () => {
  const sink = "new PostgresSink({ query: () => process.exit() })";
  for (const ending of ["process.exit()", "await sink.flush()"]) {
    assert.match(run("", sink, `work(3); ${ending}`).stderr, /exited before 3 events/);
  }
});

it("writes what is queued at SIGTERM, and then ends as it would have", () => {
  const sink = `new PostgresSink({
    async query(_, [rows]) {
      await new Promise((done) => setTimeout(done, 20));
      console.log(JSON.parse(rows).length);
    },
  }, { interval: 60_000 })`;
  const terminate = 'process.kill(process.pid, "SIGTERM")';
  for (const [handler, ending] of [
    ["", "SIGTERM"],
    ['process.once("SIGTERM", () => sink.flush().then(() => process.exit(7)))', 7],
  ]) {
    const { stdout, signal, status } = run("", sink, `${handler}; work(3); ${terminate}`);
    assert.deepEqual([stdout, signal ?? status], ["3\n", ending]);
  }
});

it("loses one line to a short write, and resumes when there is room", (t) => {
  const script = `
    fs.writeFileSync(path, "x".repeat(4095) + "\\n");
    let count = 0;
    do work(1), count++; while (await sink.flush());
    fs.writeFileSync(path, fs.readFileSync(path).subarray(4096));
    work(1);
    console.log(await sink.flush(), sink.lost, count);`;
  for (const sink of FILE_SINKS) {
    const path = trailIn(t);
    const [flushed, lost, count] = run(path, sink, script, 11).stdout.trim().split(" ");
    const whole = linesOf(path).map((line) => line.startsWith("{") && line.endsWith("null}"));
    assert.deepEqual([flushed, lost], ["true", "1"]);
    assert.deepEqual(whole, [...Array(count - 1).fill(true), false, true]);
  }
});

it("follows a file that is rotated or removed", async (t) => {
  for (const open of [(path) => createWriteStream(path), (path) => path]) {
    const path = trailIn(t);
    const sink = new JsonLinesSink(open(path));
    for (const rotate of [() => renameSync(path, `${path}.1`), () => rmSync(path), () => {}]) {
      new Gate({ onEvent: sink }).checkInput("One latte");
      assert.deepEqual([await sink.flush(), linesOf(path).length], [true, 1]);
      rotate();
    }
  }
});

it("refuses at once a path that cannot be written", (t) => {
  assert.throws(() => new JsonLinesSink(join(trailIn(t), "audit.jsonl")), { code: "ENOENT" });
});

it("reports in the next flush a write that failed before it", async () => {
  let sink;
  await new Promise((onError) => {
    sink = new PostgresSink({ query: () => assert.fail("down") }, { onError, interval: 1 });
    new Gate({ onEvent: sink }).checkInput("One latte");
  });
  assert.deepEqual([await sink.flush(), await sink.flush()], [false, true]);
});
