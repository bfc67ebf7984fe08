// The tarball with no configuration, in runtimes that need no build.

import { readFileSync } from "node:fs";
import { it } from "node:test";
import { startHttp } from "../../../js/test/support/servers.js";
import { addDrivers, assertParity, piping } from "../support/battery.js";
import { launchChromium } from "../support/browser.js";
import { projectWithTarball } from "../support/project.js";

const project = await projectWithTarball();
addDrivers(project);

for (const [backend, command] of [
  ["wasm", "node parity/stdio.mjs"],
  ["wasm", "node parity/stdio.cjs"],
  ["native", "node parity/stdio.mjs native"],
  ["wasm", "deno run parity/stdio.mjs"],
  ["native", "deno run --allow-all parity/stdio.mjs native"],
  ["wasm", "bun parity/stdio.mjs"],
  ["native", "bun parity/stdio.mjs native"],
]) {
  it(command, (t) => assertParity(t, backend, piping(project, command.split(" "))));
}

it("Chromium, with no bundler", async (t) => {
  const imports = { paritygate: "/node_modules/paritygate/js/dist/index.js" };
  const site = await startHttp(({ url }, response) => {
    const isScript = url.endsWith(".js");
    response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
    response.end(
      isScript
        ? readFileSync(project.at(url))
        : `<script type="importmap">${JSON.stringify({ imports })}</script>`,
    );
  });
  t.after(site.stop);
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);

  const inPage = async (job) => {
    const { handler } = await import("/parity/handler.js");
    return JSON.stringify(await handler(JSON.parse(job)));
  };
  await assertParity(t, "wasm", (job) => page.evaluate(inPage, job));
});
