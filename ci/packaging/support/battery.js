// Hands a runtime to the parity runner, which compares it with the labels and with the crate.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { text } from "node:stream/consumers";
import { startHttp } from "../../../js/test/support/servers.js";
import { checkout } from "./project.js";

/** Copies in the runner's portable driver, and the entry points that wrap it for each runtime. */
export function addDrivers(project) {
  cpSync(checkout.at("ci/packaging/drivers"), project.at("parity"), { recursive: true });
  cpSync(checkout.at("ci/parity-runner/drivers/driver.js"), project.at("parity/driver.js"));
}

/**
 * `answer` takes the runner's job as JSON text, runs the driver on it, and resolves to the JSON text of
 * its answer. That must come from `backend`.
 */
export async function assertParity(t, backend, answer) {
  const relay = await startHttp(async (request, response) => {
    try {
      const output = await answer(await text(request));
      assert.equal(JSON.parse(output).backend, backend);
      response.end(output);
    } catch (error) {
      response.writeHead(500).end(error.stack);
    }
  });
  t.after(relay.stop);
  const runtime = `packaged=node ci/packaging/support/relay.js ${relay.url}`;
  const cases = ["--corpus", "parity-corpus/battery.jsonl", "--generated", "200"];
  const report = await checkout.run(["ci/parity", ...cases, "--runtime", runtime]);
  t.diagnostic(report.trim().split("\n").at(-1));
}

/** The `answer` of a driver behind HTTP. */
export const posting = (url) => async (body) => {
  const response = await fetch(url, { method: "POST", body });
  assert.equal(response.status, 200);
  return response.text();
};

/** The `answer` of a driver that reads standard input. */
export const piping = (project, command) => (input) => project.run(command, { input });
