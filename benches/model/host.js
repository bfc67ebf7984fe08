// Times one backend as main.py times Python. Usage: node host.js ENTRY_POINT MODEL < texts.json

import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";

const ROUNDS = 5;

const { Gate, Model } = await import(process.argv[2]);
const [data, texts] = [readFileSync(process.argv[3]), await json(process.stdin)];
new Gate().checkInput(texts[0]);

const [before, started] = [process.memoryUsage.rss(), process.cpuUsage()];
const gate = new Gate({ model: Model.fromBytes(data) });
const { user, system } = process.cpuUsage(started);
const memory = (process.memoryUsage.rss() - before) / 1e6;

function time(text) {
  const start = performance.now();
  gate.checkInput(text);
  return performance.now() - start;
}

texts.slice(0, 20).forEach(time);
const fastest = texts.map((text) => Math.min(...Array.from({ length: ROUNDS }, () => time(text))));
const message = fastest.reduce((sum, each) => sum + each) / texts.length;
console.log(JSON.stringify({ message, load: (user + system) / 1000, memory }));
