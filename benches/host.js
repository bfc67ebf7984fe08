// Times both backends beside V8's regexes, as host.py does for Python. All times are nanoseconds.
// Usage: node host.js WORKLOAD_FILE

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Gate as WasmGate } from "paritygate";
import { Gate as NativeGate } from "paritygate/native";

const WARM_UP_CALLS = 50_000;

const { rounds, patterns, orders, own_policy } = JSON.parse(readFileSync(process.argv[2], "utf8"));

// Results end up here, so that the compiler cannot drop a call.
let hits = 0;

/** Contenders take turns, so that a busy moment of the machine falls on all of them. */
function fastest(runs, count) {
  const times = {};
  for (let round = 0; round < count; round++) {
    for (const [name, run] of Object.entries(runs)) {
      const started = performance.now();
      run();
      times[name] = Math.min(times[name] ?? Infinity, (performance.now() - started) * 1e6);
    }
  }
  return times;
}

const overOrders = (check) => () => {
  for (const text of orders) if (check(text)) hits++;
};

function start(...args) {
  const script = fileURLToPath(new URL("start-up.js", import.meta.url));
  return () => execFileSync(process.execPath, [script, ...args]);
}

const keywords = patterns.map((pattern) => new RegExp(pattern, "i"));
const [native, wasm] = [new NativeGate(), new WasmGate()];
const checks = {
  V8: overOrders((text) => keywords.some((pattern) => pattern.test(text))),
  native: overOrders((text) => native.checkInput(text).blocked),
  wasm: overOrders((text) => wasm.checkInput(text).blocked),
};
const starts = {
  bare: start(),
  native: start("paritygate/native"),
  wasm: start("paritygate"),
  "wasm with a policy": start("paritygate", own_policy),
};

const figures = {
  orders: fastest(checks, rounds + Math.ceil(WARM_UP_CALLS / orders.length)),
  starts: fastest(starts, rounds),
};
process.stdout.write(JSON.stringify({ ...figures, hits }));
