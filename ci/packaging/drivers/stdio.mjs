// For Node, Deno and Bun. The argument is the backend to load.

import process from "node:process";
import { text } from "node:stream/consumers";
import { runJob } from "./driver.js";

const api = await (process.argv[2] === "native"
  ? import("paritygate/native")
  : import("paritygate"));
process.stdout.write(JSON.stringify(await runJob(api, JSON.parse(await text(process.stdin)))));
