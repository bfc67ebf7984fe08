// Builds the npm package into js/dist. Run it from the repository root, as `npm run build` does.

import { execFileSync } from "node:child_process";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { buildAddon, buildWasm } from "./rust.js";

const SOURCE = "js/src";
const GENERATED = "js/generated";
const DIST = "js/dist";
const EXTENSIONS = { esm: ".js", cjs: ".cjs" };

/** Leaves imports that match `filter` in the output, pointing at `path`. */
const external = (filter, path) => ({
  name: `external ${path}`,
  setup: (bundler) => bundler.onResolve({ filter }, () => ({ path, external: true })),
});

/** The lesser entry points reach the core through the main one, so that the wasm is loaded once. */
const sharedCore = {
  name: "shared core",
  setup: (bundler) =>
    bundler.onLoad({ filter: /ffi[\\/]core\.ts$/ }, () => ({
      contents: 'export { _callCore as callCore } from "paritygate";',
    })),
};

/** Each entry point is one file, because every further file adds to a cold start. */
function bundle(name, entry, { backend, plugins = [], formats = ["esm", "cjs"] } = {}) {
  const builds = formats.map((format) =>
    build({
      entryPoints: [`${SOURCE}/${entry}.ts`],
      outfile: `${DIST}/${name}${EXTENSIONS[format]}`,
      bundle: true,
      format,
      target: "es2022",
      platform: format === "cjs" ? "node" : "neutral",
      alias: backend && { "#backend": resolve(SOURCE, "ffi/backend", `${backend}.ts`) },
      external: ["paritygate"],
      inject: format === "cjs" ? [`${SOURCE}/ffi/text-codecs.js`] : [],
      loader: { ".wasm": "base64" },
      // The error classes stay in a file of their own, so that `instanceof` holds across entry points.
      plugins:
        name === "errors"
          ? []
          : [external(/\/errors\.js$/, `./errors${EXTENSIONS[format]}`), ...plugins],
      logLevel: "warning",
    }),
  );
  return Promise.all(builds);
}

/** Edge runtimes compile no wasm at run time: their bundlers must see it imported as a module. */
function bundleForEdge(name, specifier) {
  const plugins = [external(/\.wasm\?module$/, specifier)];
  return bundle(name, "index", { backend: "edge", plugins, formats: ["esm"] });
}

function declareTypes() {
  const tsc = "node_modules/typescript/bin/tsc";
  execFileSync(process.execPath, [tsc, "-p", "js", "--outDir", `${DIST}/types/esm`], {
    stdio: ["ignore", 2, 2],
  });
  // TypeScript takes a declaration's module format from the nearest package.json.
  cpSync(`${DIST}/types/esm`, `${DIST}/types/cjs`, { recursive: true });
  writeFileSync(`${DIST}/types/cjs/package.json`, '{ "type": "commonjs" }\n');
}

buildWasm(GENERATED);
const addon = buildAddon();

rmSync(DIST, { recursive: true, force: true });
cpSync(`${GENERATED}/paritygate_bg.wasm`, `${DIST}/paritygate.wasm`);
cpSync(addon.path, `${DIST}/paritygate.${addon.platform}.node`);
cpSync(`${SOURCE}/ffi/backend/addon.cjs`, `${DIST}/addon.cjs`);

await Promise.all([
  bundle("index", "index", { backend: "embedded" }),
  bundleForEdge("workerd", "./paritygate.wasm"),
  bundleForEdge("edge-light", "./paritygate.wasm?module"),
  bundle("native", "index", {
    backend: "native",
    plugins: [external(/\/addon\.cjs$/, "./addon.cjs")],
  }),
  bundle("errors", "ffi/errors"),
  bundle("ai-sdk", "ai-sdk/index"),
  bundle("audit", "audit/index", { plugins: [sharedCore] }),
  bundle("fetch", "guard/fetch"),
  bundle("redis", "guard/redis"),
  bundle("review", "review/openai", { plugins: [sharedCore] }),
]);
declareTypes();
