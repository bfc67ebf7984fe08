// Bundles with wrangler by the configuration in docs/deploy.md, and runs the bundles in workerd.

import { readdirSync } from "node:fs";
import { it } from "node:test";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { startChatModel } from "../../../js/test/support/servers.js";
import { addDrivers, assertParity, posting } from "../support/battery.js";
import { assertGuarded, streamedText } from "../support/chat.js";
import { blocks } from "../support/docs.js";
import { Folder, projectWithTarball, TOOLS } from "../support/project.js";

const PAGE = "docs/deploy.md";
const [CONFIGURATION] = blocks(PAGE, "json", "Cloudflare Workers");
const [WORKER] = blocks(PAGE, "js", "Cloudflare Workers");

const project = await projectWithTarball();
addDrivers(project);
project.write({ "wrangler.json": CONFIGURATION });

async function deploy(t, source, bindings) {
  project.write({ "worker.js": source });
  const bundle = Folder.temporary();
  await project.run([
    process.execPath,
    `${TOOLS}/wrangler/bin/wrangler.js`,
    "deploy",
    "--dry-run",
    "--outdir",
    bundle.path,
  ]);
  const wasm = readdirSync(bundle.path).find((name) => name.endsWith(".wasm"));
  const options = convertV4MiniflareOptions({
    modulesRoot: bundle.path,
    modules: [
      { type: "ESModule", path: bundle.at("worker.js") },
      { type: "CompiledWasm", path: bundle.at(wasm) },
    ],
    compatibilityDate: JSON.parse(CONFIGURATION).compatibility_date,
    bindings,
    // Otherwise miniflare fetches sample request metadata from Cloudflare.
    cf: false,
  });
  const workerd = new Miniflare(options);
  t.after(() => workerd.dispose());
  return posting(await workerd.ready);
}

it("the worker in the docs guards both sides", async (t) => {
  const model = await startChatModel();
  t.after(model.stop);
  const post = await deploy(t, WORKER, { OPENAI_BASE_URL: model.url });
  await assertGuarded(async (content) => {
    const body = await post(JSON.stringify({ messages: [{ role: "user", content }] }));
    return streamedText(body, (event) => event.choices[0]?.delta.content);
  });
});

it("a wrangler bundle passes the battery", async (t) => {
  await assertParity(t, "wasm", await deploy(t, 'export { default } from "./parity/handler.js";'));
});
