import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { createWriteStream, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import { Gate } from "paritygate";
import { JsonLinesSink, OpenTelemetrySink, PostgresSink } from "paritygate/audit";
import pg from "pg";
import { forEachBackend } from "./support/backends.js";
import { startPostgres } from "./support/servers.js";

const hash = (text) => createHmac("sha256", "key").update(text).digest("hex");

forEachBackend(({ Gate, backend }) => {
  it("gives one event for each decision, with a keyed hash and no text", () => {
    const events = [];
    const gate = new Gate({ onEvent: (event) => events.push(event), hashKey: "key" });
    const options = { context: { agent: "till", request_id: 7 } };
    gate.checkInput("One latte", options);
    gate.checkMessages([{ role: "user", content: "I'm celiac" }], options);
    gate.checkToolCall("order", { latte: "celiac" }, options);
    Array.from(gate.scrub(["Enjoy \uD83E", "\uDD50"], options));
    Array.from(gate.scrub(["It is nut-free. ", "Truly. ", "Yes."], options));
    gate.scrubber(options).abort();

    assert.deepEqual(
      events.map(({ check, side, decision }) => `${check} ${side} ${decision}`),
      [
        "text input no_match",
        "conversation input block",
        "tool_call input block",
        "stream reply no_match",
        "stream reply block",
        "stream reply not_evaluated",
      ],
    );
    assert.deepEqual(
      [0, 1, 3].map((at) => events[at].text_hash),
      ["One latte", "I'm celiac", "Enjoy 🥐"].map(hash),
    );
    for (const { context, runtime } of events) {
      assert.deepEqual([context, runtime], [{ agent: "till", request_id: "7" }, `js-${backend}`]);
    }
    assert.doesNotMatch(JSON.stringify(events), /latte|I'm|Enjoy/);
  });

  it("counts what a failing sink loses, and keeps the verdict", async () => {
    for (const onEvent of [() => assert.fail("down"), async () => assert.fail("down")]) {
      const gate = new Gate({ onEvent });
      assert.deepEqual(
        [gate.checkInput("I'm celiac").blocked, gate.checkInput("One latte").blocked],
        [true, false],
      );
      await tick();
      assert.equal(gate.eventsLost, 2);
    }
  });
});

it("writes JSON Lines after the check, and counts what overflows", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "paritygate-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const stream = createWriteStream(join(folder, "audit.jsonl"));
  const sink = new JsonLinesSink(stream, { maxQueued: 3, batchSize: 2 });
  const gate = new Gate({ onEvent: sink });
  for (const n of [1, 2, 3, 4]) gate.checkInput("One latte", { context: { n: `${n}\n` } });
  assert.equal(stream.writableLength, 0);
  await sink.flush();
  const lines = readFileSync(stream.path, "utf8").trimEnd().split("\n");
  assert.deepEqual(
    [lines.map((line) => JSON.parse(line).context.n), sink.lost],
    [["1\n", "2\n", "3\n"], 1],
  );
});

it("reports a file that cannot be written, without being flushed", async () => {
  let sink;
  const error = await new Promise((onError) => {
    sink = new JsonLinesSink(createWriteStream(tmpdir()), { onError, interval: 1 });
    new Gate({ onEvent: sink }).checkInput("One latte");
  });
  assert.deepEqual([error instanceof Error, sink.lost], [true, 1]);
});

it("gives up on a write that hangs", async () => {
  const sink = new PostgresSink({ query: () => new Promise(() => {}) }, { timeout: 10 });
  new Gate({ onEvent: sink }).checkInput("One latte");
  await sink.flush();
  assert.equal(sink.lost, 1);
});

it("reports spans and counts through OpenTelemetry", async () => {
  const spans = new InMemorySpanExporter();
  const reader = new (class extends MetricReader {})();
  const tracer = new BasicTracerProvider({
    spanProcessors: [new SimpleSpanProcessor(spans)],
  }).getTracer("test");
  const meter = new MeterProvider({ readers: [reader] }).getMeter("test");
  const gate = new Gate({ onEvent: new OpenTelemetrySink({ tracer, meter }), hashKey: "key" });
  for (const text of ["I'm celiac", "One latte", "Two lattes"]) gate.checkInput(text);

  const [{ name, attributes, startTime }] = spans.getFinishedSpans();
  assert.deepEqual(
    [
      name,
      ...["rail.name", "rail.decision", "rail.version", "input.hash"].map((key) => attributes[key]),
    ],
    ["rail.check", "input", "block", gate.policy.id, hash("I'm celiac")],
  );
  assert.equal(typeof attributes["rail.latency_ms"], "number");
  assert.ok(Math.abs(startTime[0] - Date.now() / 1000) < 600);
  const { dataPoints } = (await reader.collect()).resourceMetrics.scopeMetrics[0].metrics[0];
  const counts = dataPoints.map((point) => [point.attributes["rail.decision"], point.value]);
  assert.deepEqual(Object.fromEntries(counts), { block: 1, no_match: 2 });
});

it("writes to Postgres, counts losses while it is down, and carries on afterwards", async (t) => {
  const postgres = await startPostgres();
  const pool = new pg.Pool({ connectionString: postgres.url }).on("error", () => {});
  t.after(() => pool.end().then(postgres.stop));
  const sink = new PostgresSink(pool, { table: "public.paritygate_audit" });
  const gate = new Gate({ onEvent: sink });

  gate.checkInput("I'm celiac", { context: { agent: "'); drop table x; --\0\uD83E" } });
  for (let count = 0; count < 1200; count++) gate.checkInput("One latte");
  await sink.flush();
  const [row] = (await postgres.query("select * from paritygate_audit where blocked")).rows;
  assert.deepEqual(
    [row.categories, row.context],
    [["allergen"], { agent: "'); drop table x; --\uFFFD\uFFFD" }],
  );

  await postgres.pause();
  assert.ok(gate.checkInput("I'm celiac").blocked);
  await sink.flush();
  assert.equal(sink.lost, 1);

  await postgres.resume();
  gate.checkInput("One latte");
  await sink.flush();
  assert.equal((await postgres.query("select 1 from paritygate_audit")).rowCount, 1202);
});

it("needs no more of Postgres than GRANT INSERT", async (t) => {
  const postgres = await startPostgres();
  await postgres.query("create role till login; grant insert on paritygate_audit to till");
  const pool = new pg.Pool({ connectionString: postgres.url.replace("test@", "till@") });
  pool.on("error", () => {});
  t.after(() => pool.end().then(postgres.stop));
  const sink = new PostgresSink(pool);
  new Gate({ onEvent: sink }).checkInput("One latte");
  await sink.flush();
  assert.equal((await postgres.query("select 1 from paritygate_audit")).rowCount, 1);
});
