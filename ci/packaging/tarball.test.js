import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { it } from "node:test";
import { assertFirstUse } from "./support/first-use.js";
import { checkout, projectWithTarball } from "./support/project.js";

const project = await projectWithTarball();
const installed = (name) => project.at(`node_modules/paritygate/${name}`);
const manifest = JSON.parse(readFileSync(installed("package.json")));

it("the tarball runs a check from ESM and CommonJS, on both backends", () =>
  assertFirstUse(project));

it("the tarball holds every file that its manifest names, and the licences", () => {
  const named = JSON.stringify([manifest.main, manifest.types, manifest.exports]).match(
    /\.\/js\/[^"]+/g,
  );
  const wanted = [...named, "sql/audit.sql", "LICENSE-MIT", "LICENSE-APACHE"];
  assert.deepEqual(
    wanted.filter((name) => !existsSync(installed(name))),
    [],
  );
  assert.deepEqual(readdirSync(installed("js")), ["dist"]);
});

it("the tarball has the version of the crate and the wheel", () => {
  const [, version] = readFileSync(checkout.at("Cargo.toml"), "utf8").match(/^version = "(.*)"/m);
  assert.equal(manifest.version, version);
});

it("the release workflow builds and checks every platform that the addon's loader knows", () => {
  const all = (path, pattern) =>
    [...readFileSync(path, "utf8").matchAll(pattern)].map(([, name]) => name);
  const known = all(installed("js/dist/addon.cjs"), /paritygate\.([\w-]+)\.node/g);
  assert.ok(known.includes("linux-x64"));
  assert.deepEqual(all(checkout.at(".github/workflows/release.yml"), /{ platform: ([\w-]+)/g), [
    ...known,
    ...known,
  ]);
});
