// Bundles by the command in docs/deploy.md, and runs each bundle where there is no node_modules.

import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { it } from "node:test";
import { startChatModel } from "../../../js/test/support/servers.js";
import { addDrivers, assertParity } from "../support/battery.js";
import { assertGuarded } from "../support/chat.js";
import { blocks } from "../support/docs.js";
import { Folder, projectWithTarball } from "../support/project.js";

const PAGE = "docs/deploy.md";
const [BUNDLE] = blocks(PAGE, "sh", "AWS Lambda");
const [HANDLER] = blocks(PAGE, "js", "AWS Lambda");
const NATIVE_HANDLER = HANDLER.replace('"paritygate"', '"paritygate/native"');

const project = await projectWithTarball();
addDrivers(project);

/** Returns a function that invokes the bundled handler, with JSON text in and out. */
async function deploy(source, { command = BUNDLE, env } = {}) {
  project.write({ "handler.js": source });
  rmSync(project.at("dist"), { recursive: true, force: true });
  await project.run(["sh", "-c", command]);
  const lambda = Folder.temporary();
  cpSync(project.at("dist"), lambda.path, { recursive: true });
  const invoke = `
    const { handler } = await import("./${command.match(/dist\/(\S+)/)[1]}");
    const { json } = await import("node:stream/consumers");
    console.log(JSON.stringify(await handler(await json(process.stdin))));`;
  return (input) => lambda.run(["node", "--input-type=module", "-e", invoke], { env, input });
}

async function assertHandlerGuards(t, source, command) {
  const model = await startChatModel();
  t.after(model.stop);
  const invoke = await deploy(source, { command, env: { OPENAI_BASE_URL: model.url } });
  await assertGuarded(async (content) => {
    const event = { body: JSON.stringify({ messages: [{ role: "user", content }] }) };
    const { body } = JSON.parse(await invoke(JSON.stringify(event)));
    return JSON.parse(body).reply;
  }, "");
}

it("the handler in the docs guards both sides", (t) => assertHandlerGuards(t, HANDLER));

for (const [format, command] of [
  ["CommonJS", BUNDLE],
  ["minified ESM", BUNDLE.replace("index.cjs", "index.mjs --format=esm --minify")],
]) {
  it(`a ${format} bundle passes the battery`, async (t) => {
    const invoke = await deploy('export { handler } from "./parity/handler.js";', { command });
    await assertParity(t, "wasm", invoke);
  });
}

it("the native backend stops the build, until its binary is copied", async (t) => {
  await assert.rejects(deploy(NATIVE_HANDLER), /No loader is configured for "\.node" files/);
  await assertHandlerGuards(t, NATIVE_HANDLER, `${BUNDLE.trim()} --loader:.node=copy`);
});

it("the native backend fails at load where its binary was lost", async () => {
  const invoke = await deploy(NATIVE_HANDLER, { command: `${BUNDLE.trim()} '--external:*.node'` });
  await assert.rejects(invoke("{}"), /paritygate\/native could not load its binary/);
});
