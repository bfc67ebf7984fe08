// The command that the parity runner starts: it posts the job to a test, and prints the answer.

import { text } from "node:stream/consumers";

const response = await fetch(process.argv[2], { method: "POST", body: await text(process.stdin) });
if (!response.ok) throw new Error(await response.text());
process.stdout.write(await response.text());
