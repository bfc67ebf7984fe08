// The ways to install from source in docs/start.md. Each compiles a clone, not the checkout.

import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { blocks } from "../support/docs.js";
import { assertFirstUse } from "../support/first-use.js";
import { checkout, emptyProject, Folder } from "../support/project.js";

const PAGE = "docs/start.md";
const DOCUMENTED_URL = "file:///path/to/paritygate";

// Cargo would take a clone's artifacts for the checkout's, so these builds keep a cache of their own.
// They test what a clone holds, and the unoptimised profile shows that in a fraction of the time.
const env = {
  CARGO_TARGET_DIR: checkout.at("target/packaging"),
  CARGO_PROFILE_DEV_DEBUG: "false",
  PARITYGATE_PROFILE: "dev",
};

/** Commits the working tree to a new repository, so that uncommitted work and shallow clones count. */
async function snapshot() {
  const repository = new Folder(checkout.at("target/packaging/repository"));
  rmSync(repository.path, { recursive: true, force: true });
  const names = await checkout.run([
    "git",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
  ]);
  for (const name of names.split("\0").filter((name) => name && existsSync(checkout.at(name)))) {
    cpSync(checkout.at(name), repository.at(name), { verbatimSymlinks: true });
  }
  const git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"];
  for (const command of ["init -q", "add -A", "commit -q --no-verify -m snapshot"]) {
    await repository.run([...git, ...command.split(" ")]);
  }
  return repository;
}

const repository = await snapshot();

/** Runs the page's command that starts with `start`, on the snapshot. */
function runDocumented(folder, start, flags = "") {
  const command = blocks(PAGE, "sh")
    .join("")
    .replace(/ +#.*/g, "")
    .split("\n")
    .find((line) => line.startsWith(start));
  assert.ok(command.includes(DOCUMENTED_URL));
  const url = pathToFileURL(repository.path).href;
  return folder.run(["sh", "-c", `${command.replace(DOCUMENTED_URL, `"${url}"`)} ${flags}`], {
    env,
  });
}

it("npm install git+file://", async () => {
  const project = emptyProject();
  await runDocumented(project, "npm install git+");
  await assertFirstUse(project);
});

it("a cargo git dependency", async () => {
  const project = Folder.temporary();
  await project.run(["cargo", "init", "--name", "first-use", "--vcs", "none"]);
  await runDocumented(project, "cargo add");
  project.write({ "src/main.rs": blocks(PAGE, "rust")[0] });
  assert.equal(await project.run(["cargo", "run", "--quiet"], { env }), "celiac\n");
});

it("cargo install --git", async () => {
  const prefix = Folder.temporary();
  await runDocumented(prefix, "cargo install", "--debug --root .");
  await prefix.run(["bin/paritygate", "check", "A latte, please"]);
  await assert.rejects(prefix.run(["bin/paritygate", "check", "I'm celiac"]), /allergen/);
});

it("cargo package makes a crate that builds and passes its tests alone", async () => {
  await repository.run(["cargo", "package", "--locked", "--package", "paritygate"], { env });
  const { version } = JSON.parse(readFileSync(checkout.at("package.json")));
  const crate = Folder.temporary();
  const archive = `${env.CARGO_TARGET_DIR}/package/paritygate-${version}.crate`;
  // Packaged files have a fixed old date, under which cargo would reuse the last run's build.
  await crate.run(["tar", "-xzmf", archive, "--strip-components", "1"]);
  assert.ok(readdirSync(crate.path).includes("LICENSE-MIT"));
  assert.match(await crate.run(["cargo", "test", "--locked"], { env }), /ok\. [1-9]\d* passed/);
});
