// Production builds of the app in docs/deploy.md, with a route for the battery in each runtime.

import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { relative } from "node:path";
import { it } from "node:test";
import { startChatModel } from "../../../js/test/support/servers.js";
import { addDrivers, assertParity, posting } from "../support/battery.js";
import { assertGuarded, streamedText } from "../support/chat.js";
import { blocks } from "../support/docs.js";
import { projectWithTarball, TOOLS } from "../support/project.js";

const [CHAT_ROUTE, ON_THE_EDGE, NATIVE_SETTING] = blocks("docs/deploy.md", "js", "Next.js");
const OTHER_RUNTIMES = /^(\.|@cloudflare|@deno|@oven|bun|deno|miniflare|workerd|wrangler)/;

const project = await projectWithTarball();
addDrivers(project);
// Turbopack follows no link out of the project, so Next is copied in beside the package.
cpSync(TOOLS, project.at("node_modules"), {
  recursive: true,
  filter: (path) => !OTHER_RUNTIMES.test(relative(TOOLS, path)),
});
project.write({
  // As create-next-app writes it. Under "type": "module", webpack builds no edge route at all.
  "package.json": '{ "private": true }',
  "app/api/chat/route.js": CHAT_ROUTE,
  "app/api/edge-chat/route.js": CHAT_ROUTE + ON_THE_EDGE,
  "parity/native.js": readFileSync(project.at("parity/handler.js"), "utf8").replace(
    '"paritygate"',
    '"paritygate/native"',
  ),
});

function batteryRoute(driver, runtime) {
  return `
    import { POST as replay } from "../../parity/${driver}.js";
    export const runtime = "${runtime}";
    export function POST(request) {
      if (process.env.NEXT_RUNTIME !== runtime) throw new Error("this is the wrong runtime");
      return replay(request);
    }`;
}

const NEXT = "node_modules/next/dist/bin/next";
const build = (...flags) => project.run([process.execPath, NEXT, "build", ...flags]);
const start = (t, env) => project.serve(t, [NEXT, "start", "-H", "127.0.0.1", "-p", "0"], env);

for (const bundler of ["--turbopack", "--webpack"]) {
  it(`next build ${bundler}, with no configuration`, async (t) => {
    project.write({
      "app/nodejs/route.js": batteryRoute("handler", "nodejs"),
      "app/edge/route.js": batteryRoute("handler", "edge"),
    });
    await build(bundler);
    const model = await startChatModel();
    t.after(model.stop);
    const { url } = await start(t, { OPENAI_BASE_URL: model.url, MODEL: "scripted" });

    for (const runtime of ["nodejs", "edge"]) {
      await t.test(`the ${runtime} route passes the battery`, (t) =>
        assertParity(t, "wasm", posting(`${url}/${runtime}`)),
      );
    }
    for (const route of ["api/chat", "api/edge-chat"]) {
      await t.test(`${route} guards both sides`, () =>
        assertGuarded(async (text) => {
          const messages = [{ id: "1", role: "user", parts: [{ type: "text", text }] }];
          const body = await posting(`${url}/${route}`)(JSON.stringify({ messages }));
          return streamedText(body, (event) => event.delta);
        }),
      );
    }
  });
}

it("paritygate/native in Next", async (t) => {
  rmSync(project.at("app"), { recursive: true });
  project.write({
    "app/native/route.js": batteryRoute("native", "nodejs"),
    "app/edge/route.js": batteryRoute("handler", "edge"),
  });

  await t.test("stops the build without its setting", () =>
    assert.rejects(build(), /paritygate.*\.node/),
  );

  await t.test("passes the battery with it, beside an edge route", async (t) => {
    project.write({ "next.config.js": NATIVE_SETTING });
    await build();
    const { url } = await start(t);
    await assertParity(t, "native", posting(`${url}/native`));
    await assertParity(t, "wasm", posting(`${url}/edge`));
  });

  const dist = project.at("node_modules/paritygate/js/dist");
  const binary = readdirSync(dist).find((name) => name.endsWith(".node"));

  await t.test("has its binary traced for deployment", () => {
    assert.ok(
      readFileSync(project.at(".next/server/app/native/route.js.nft.json")).includes(binary),
    );
  });

  await t.test("fails loudly with no binary", async (t) => {
    rmSync(`${dist}/${binary}`);
    const server = await start(t);
    assert.equal((await fetch(`${server.url}/native`, { method: "POST" })).status, 500);
    await t.waitFor(() => assert.match(server.log, /paritygate\/native could not load its binary/));
  });
});
