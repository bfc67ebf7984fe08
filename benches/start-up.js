// Prints the nanoseconds that an import and a first check add to a new process.

import { readFileSync } from "node:fs";

const [entryPoint, text, policyFile] = process.argv.slice(2);

const started = performance.now();
const { Gate, Policy } = await import(entryPoint);
const policy = policyFile ? Policy.fromBytes(readFileSync(policyFile)) : undefined;
new Gate({ policy }).checkInput(text);
const elapsed = performance.now() - started;
process.stdout.write(String(elapsed * 1e6));
