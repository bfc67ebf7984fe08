// Runs the built example until it is interrupted.

import { join } from "node:path";
import { parseArgs } from "node:util";
import { startCafe } from "./stack.js";
import { issueToken, staffLink } from "./web/token.js";

const { values } = parseArgs({
  options: {
    shadow: { type: "boolean" },
    audit: { type: "string", default: join(import.meta.dirname, "audit") },
  },
});
const mode = values.shadow ? "shadow" : "enforce";
const cafe = await startCafe({ auditFolder: values.audit, mode, port: 8787 });
process.on("SIGINT", cafe.stop).on("SIGTERM", cafe.stop);

console.log(`The cafe is open, in ${mode} mode. Ctrl-C closes it.
URL=${cafe.url}
STAFF=${await staffLink(cafe.url, cafe.secrets.JWT_SECRET)}
TOKEN=${await issueToken("tester", cafe.secrets.JWT_SECRET)}`);
