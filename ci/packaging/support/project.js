// Projects outside the checkout, and the programs that run in them.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const TOOLS = join(ROOT, "ci/packaging/node_modules");

const ENVIRONMENT = {
  ...process.env,
  PATH: join(TOOLS, ".bin") + delimiter + process.env.PATH,
  PARITYGATE_TOOLS: resolve(ROOT, process.env.PARITYGATE_TOOLS ?? ".tools"),
  // No tool may report home or look for updates.
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
  NEXT_TELEMETRY_DISABLED: "1",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_SEND_METRICS: "false",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
};

export class Folder {
  constructor(path) {
    this.path = path;
  }

  /** Removed when the test, suite or file that made it ends. */
  static temporary() {
    const path = mkdtempSync(join(tmpdir(), "paritygate-"));
    after(() => rmSync(path, { recursive: true, maxRetries: 3 }));
    return new Folder(path);
  }

  at(name) {
    return join(this.path, name);
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(this.at(name)), { recursive: true });
      writeFileSync(this.at(name), text);
    }
  }

  /** Resolves to the program's output, or rejects with all that it printed. */
  async run([program, ...args], { env, input } = {}) {
    const options = { cwd: this.path, env: { ...ENVIRONMENT, ...env }, maxBuffer: Infinity };
    const running = promisify(execFile)(program, args, options);
    // A program that ends without reading its input is reported by its status.
    running.child.stdin.on("error", () => {}).end(input);
    try {
      return (await running).stdout;
    } catch (error) {
      throw new Error(`${error.message}\n${error.stdout}`);
    }
  }

  /** Starts a Node server that stops with test `t`, and resolves once it has printed its address. */
  async serve(t, args, env = {}) {
    const options = { cwd: this.path, env: { ...ENVIRONMENT, ...env } };
    const child = spawn(process.execPath, args, options);
    const ended = once(child, "exit");
    t.after(() => child.kill() && ended);
    const server = { log: "" };
    server.url = await new Promise((ready, fail) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (text) => {
          server.log += text;
          const address = server.log.match(/http:\/\/127\.0\.0\.1:\d+(?=\D)/);
          if (address) ready(address[0]);
        });
      }
      ended.then(() => fail(new Error(`the server ended:\n${server.log}`)), fail);
    });
    return server;
  }
}

export const checkout = new Folder(ROOT);

export function emptyProject() {
  const project = Folder.temporary();
  project.write({ "package.json": '{ "private": true, "type": "module" }' });
  return project;
}

/** A new project into which npm has installed a tarball of the package as last built. */
export async function projectWithTarball() {
  const project = emptyProject();
  await checkout.run(["npm", "pack", "--ignore-scripts", "--pack-destination", project.path]);
  const tarball = readdirSync(project.path).find((name) => name.endsWith(".tgz"));
  assert.ok(tarball);
  // Offline, because the package must need nothing else.
  await project.run(["npm", "install", "--offline", `./${tarball}`]);
  return project;
}
