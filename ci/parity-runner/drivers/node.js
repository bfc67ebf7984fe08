// Usage: node node.js ENTRY_POINT < job.json > answer.json

import { json } from "node:stream/consumers";
import { runJob } from "./driver.js";

const api = await import(process.argv[2]);
process.stdout.write(JSON.stringify(await runJob(api, await json(process.stdin))));
