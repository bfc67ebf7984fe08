// Servers that tests start for themselves, on free loopback ports.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { json } from "node:stream/consumers";
import pg from "pg";

const services = resolve(process.env.PARITYGATE_TOOLS ?? ".tools", "services/bin");
const env = { ...process.env, PATH: process.env.PATH + delimiter + services, LC_ALL: "C" };

export async function startHttp(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  const stop = () => new Promise((done) => server.close(done).closeAllConnections());
  return { port, url: `http://127.0.0.1:${port}`, stop };
}

export async function freePort() {
  const { port, stop } = await startHttp();
  await stop();
  return port;
}

/** Starts a program, and resolves with a function that stops it once it has printed `readyLine`. */
async function launch(program, args, readyLine, options) {
  const child = spawn(program, args, { env, ...options });
  let log = "";
  await new Promise((ready, fail) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        log += text;
        if (log.includes(readyLine)) ready();
      });
    }
    child.on("error", fail).on("exit", () => fail(new Error(`${program} ended:\n${log}`)));
  });
  const ended = once(child, "exit");
  return () => {
    child.kill("SIGINT");
    return ended;
  };
}

export async function startRedis() {
  const port = await freePort();
  const args = ["--port", port, "--bind", "127.0.0.1", "--save", ""];
  const stop = await launch("redis-server", args, "Ready to accept", { cwd: tmpdir() });
  return { url: `redis://127.0.0.1:${port}`, stop };
}

/** A server with the shipped audit table. `pause` and `resume` keep its data and port. */
export async function startPostgres() {
  const data = mkdtempSync(join(tmpdir(), "paritygate-pg-"));
  const options = { env, cwd: data };
  // Postgres refuses to run as root.
  if (process.getuid() === 0) {
    const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
    Object.assign(options, { uid: id("-u"), gid: id("-g") });
    chownSync(data, options.uid, options.gid);
  }
  execFileSync(
    "initdb",
    ["-D", data, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync"],
    options,
  );

  const port = await freePort();
  const args = ["-D", data, "-p", port, "-h", "127.0.0.1", "-k", "", "-F"];
  const server = {
    url: `postgres://test@127.0.0.1:${port}/postgres`,
    async resume() {
      server.pause = await launch("postgres", args, "ready to accept connections", options);
    },
    async query(statement) {
      const client = new pg.Client(server.url);
      await client.connect();
      return client.query(statement).finally(() => client.end());
    },
    async stop() {
      await server.pause();
      rmSync(data, { recursive: true });
    },
  };
  await server.resume();
  await server.query(readFileSync(new URL("../../../sql/audit.sql", import.meta.url), "utf8"));
  return server;
}

export const completion = (content) =>
  JSON.stringify({
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
  });

/** A reviewer that blocks talk of allergies and clinics. `fault` may take over a request by returning true. */
export async function startReviewer(fault = () => false) {
  const requests = [];
  const server = await startHttp(async (request, response) => {
    const body = await json(request);
    const { text } = JSON.parse(body.messages.at(-1).content);
    requests.push({ url: request.url, headers: request.headers, body });
    if (fault(text, response, body)) return;
    const evidence = text.match(/allergy|clinic/)?.[0] ?? "";
    response.end(completion(JSON.stringify({ answer: evidence ? "block" : "pass", evidence })));
  });
  return { ...server, requests };
}

/** One frame of an OpenAI-compatible chat stream. */
export function frame(delta, choice = {}) {
  const choices = [{ index: 0, delta, finish_reason: null, ...choice }];
  return `data: ${JSON.stringify({ id: "c", object: "chat.completion.chunk", created: 1, model: "m", choices })}\n\n`;
}

export const LAST_FRAMES = `${frame({}, { finish_reason: "stop" })}data: [DONE]\n\n`;

/** A chat model that promises too much about brownies, and otherwise takes the order. */
export function startChatModel() {
  return startHttp(async (request, response) => {
    const { messages, stream } = await json(request);
    const chunks = JSON.stringify(messages.at(-1)).includes("brownie")
      ? ["Good choice. ", "It is nut", "-free."]
      : ["One latte, ", "coming up."];
    response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
    const frames = chunks.map((content) => frame({ role: "assistant", content }));
    response.end(stream ? frames.join("") + LAST_FRAMES : completion(chunks.join("")));
  });
}
