// Starts the three servers on loopback.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, openSync } from "node:fs";
import { resolve } from "node:path";
import getPort from "get-port";
import waitOn from "wait-on";
import workerd from "workerd";

const HOST = "127.0.0.1";

/** Resolves once all three listen. If one of them ends, the others are stopped. */
export async function startCafe({
  auditFolder,
  mode = "enforce",
  port,
  secrets = newSecrets(),
  app = "main:app",
  serviceEnv = {},
}) {
  const ports = { edge: await getPort({ port }), web: await getPort(), service: await getPort() };
  const [edge, web, service] = Object.values(ports).map((port) => `${HOST}:${port}`);
  mkdirSync(auditFolder, { recursive: true });

  const servers = [
    run("node_modules/.bin/next", `start web --hostname ${HOST} --port ${ports.web}`, {
      JWT_SECRET: secrets.JWT_SECRET,
      NEXT_TELEMETRY_DISABLED: "1",
    }),
    run(
      "../../.venv/bin/python",
      `-m uvicorn ${app} --app-dir service --host ${HOST} --port ${ports.service} --log-level warning`,
      {
        ...secrets,
        ...serviceEnv,
        GATE_MODE: mode,
        AUDIT_FILE: resolve(auditFolder, "service.jsonl"),
      },
    ),
    run(
      workerd.default,
      `serve edge/config.capnp --socket-addr http=${edge} --external-addr web=${web} --external-addr service=${service}`,
      { ...secrets, GATE_MODE: mode },
      // A worker has no files, so it prints its audit events.
      openSync(resolve(auditFolder, "edge.jsonl"), "a"),
    ),
  ];
  const exits = servers.map((server) => once(server, "exit"));
  const stop = () => {
    for (const server of servers) server.kill();
    return Promise.allSettled(exits);
  };
  const stopped = Promise.race(exits).finally(stop);

  await Promise.race([
    waitOn({ resources: [edge, web, service].map((address) => `tcp:${address}`) }),
    stopped.then(() => Promise.reject(new Error("a server ended while the cafe was starting"))),
  ]);
  return { url: `http://${edge}`, serviceUrl: `http://${service}`, secrets, stop };
}

function newSecrets() {
  return {
    JWT_SECRET: randomBytes(32).toString("hex"),
    SIGNING_SECRET: `whsec_${randomBytes(32).toString("base64")}`,
  };
}

function run(program, args, env, stdout = "ignore") {
  return spawn(program, args.split(" "), {
    cwd: import.meta.dirname,
    env: { ...process.env, ...env },
    stdio: ["ignore", stdout, "inherit"],
  });
}
