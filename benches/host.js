// Times both backends beside V8's regexes, as host.py does for Python. All times are nanoseconds.
// Usage: node host.js WORKLOAD_FILE

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ENTRY_POINTS = { native: "paritygate/native", wasm: "paritygate" };
const WARM_UP_CALLS = 50_000;

const workload = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { rounds } = workload;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const repeatedly = (count, make) => Array.from({ length: count }, make);
const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value)]));

// Results end up here, so that the compiler cannot drop a call.
let hits = 0;

function time(run, argument) {
  const started = performance.now();
  if (run(argument)) hits++;
  return (performance.now() - started) * 1e6;
}

const fastest = (run, text, count) => Math.min(...repeatedly(count, () => time(run, text)));

function wholePass(check, texts) {
  const started = performance.now();
  for (const text of texts) if (check(text)) hits++;
  return (performance.now() - started) * 1e6;
}

/** Contenders take turns, so that a busy moment of the machine falls on all of them. */
function timeMessages(checks, texts) {
  for (const check of Object.values(checks)) {
    repeatedly(Math.ceil(WARM_UP_CALLS / texts.length), () => wholePass(check, texts));
  }
  const samples = mapValues(checks, (check) => ({ check, passes: [], calls: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { check, passes, calls } of Object.values(samples)) {
      calls.push(texts.map((text) => time(check, text)));
      passes.push(wholePass(check, texts));
    }
  }
  const clockCost = median(repeatedly(10_000, () => time(Boolean, "")));
  return mapValues(samples, ({ passes, calls }) => ({
    mean: Math.min(...passes) / texts.length,
    each: texts.map((_, index) => median(calls.map((times) => times[index])) - clockCost),
  }));
}

/** The sizes take turns and equal time, or the small one would find more quiet moments. */
function timeHostile(gate, { how, texts: [small, large] }) {
  const runs = {
    input: (text) => gate.checkInput(text).blocked,
    reply: (text) => gate.checkReply(text).blocked,
    stream(text) {
      const scrubber = gate.scrubber();
      for (const char of text) scrubber.push(char);
      return scrubber.finish();
    },
  };
  const tenTimes = (text) => repeatedly(10, () => runs[how](text));
  const times = repeatedly(Math.min(rounds, 5), () => [
    time(tenTimes, small) / 10,
    time(runs[how], large),
  ]);
  return [0, 1].map((size) => Math.min(...times.map((pair) => pair[size])));
}

function startUp(entryPoint, policyFile) {
  const script = fileURLToPath(new URL("start-up.js", import.meta.url));
  const args = [script, entryPoint, workload.first_check, policyFile];
  return Number(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

const gates = {};
const startUps = {};
for (const [backend, entryPoint] of Object.entries(ENTRY_POINTS)) {
  const { Gate, Policy } = await import(entryPoint);
  const policy = Policy.fromBytes(readFileSync(workload.rules_only));
  gates[`${backend} rules`] = new Gate({ policy });
  gates[`${backend} scorer`] = new Gate();
  startUps[`${backend} rules`] = repeatedly(rounds, () => startUp(entryPoint, workload.rules_only));
  startUps[`${backend} scorer`] = repeatedly(rounds, () => startUp(entryPoint, ""));
}

const patterns = workload.patterns.map((pattern) => new RegExp(pattern, "i"));
function V8(text) {
  for (const pattern of patterns) if (pattern.test(text)) return true;
  return false;
}
const ours = mapValues(gates, (gate) => (text) => gate.checkInput(text).blocked);

const figures = {
  messages: workload.sets.map(({ inputs }) => timeMessages({ V8, ...ours }, inputs)),
  long: mapValues(ours, (check) => fastest(check, workload.long, rounds)),
  hostile: mapValues(gates, (gate) => workload.hostile.map((repeat) => timeHostile(gate, repeat))),
  start_up: startUps,
};
process.stdout.write(JSON.stringify({ ...figures, hits }));
