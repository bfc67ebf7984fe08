// The front door: checks the token and the customer's message, then signs the call to the service.

import { jwtVerify } from "jose";
import { Gate, Policy, Signer } from "paritygate";
import { signRequest } from "paritygate/fetch";
import shop from "../policy.toml";
import { readMessages, streamReply } from "./chat-protocol.ts";

interface Env {
  WEB: { fetch: typeof fetch };
  SERVICE: { fetch: typeof fetch };
  GATE_MODE: "enforce" | "shadow";
  JWT_SECRET: string;
  SIGNING_SECRET: string;
}

interface Lifetime {
  waitUntil(work: Promise<unknown>): void;
}

let gate: Gate | undefined;

export default {
  async fetch(request: Request, env: Env, lifetime: Lifetime): Promise<Response> {
    const { pathname } = new URL(request.url);
    if (!pathname.startsWith("/api/")) return env.WEB.fetch(request);

    const token = request.headers.get("authorization")?.replace(/^Bearer /, "") ?? "";
    const subject = await subjectOf(token, pathname === "/api/handoffs" ? "staff" : "cafe", env);
    if (!subject) return refuse(401, "invalid_token");

    switch (`${request.method} ${pathname}`) {
      case "POST /api/chat":
        return chat(request, { token, customer: subject }, env, lifetime);
      case "GET /api/orders":
        return callService("/orders", { token }, env);
      case "GET /api/handoffs":
        return callService("/handoffs", { token }, env);
      default:
        return refuse(404, "not_found");
    }
  },
};

function openGate(env: Env): Gate {
  return new Gate({
    policy: Policy.fromToml(shop),
    mode: env.GATE_MODE,
    onEvent: (event) => console.log(JSON.stringify(event)),
    async onHandoff(handoff) {
      const answer = await callService("/handoffs/new", handoff, env);
      if (!answer.ok) throw new Error("the service refused a handoff");
    },
  });
}

async function chat(
  request: Request,
  { token, customer }: { token: string; customer: string },
  env: Env,
  lifetime: Lifetime,
): Promise<Response> {
  const messages = await readMessages(request);
  if (!messages) return refuse(400, "invalid_chat");

  gate ??= openGate(env);
  const conversation = gate.checkMessages(messages, { context: { agent: "edge", customer } });
  // The answer does not wait for staff to be told, but the worker must.
  lifetime.waitUntil(gate.flushHandoffs());
  if (conversation.blocked) return streamReply([conversation.response]);

  // In these messages a note stands in for each turn that was stopped earlier.
  const reply = await callService("/chat", { token, messages: conversation.messages }, env);
  if (!reply.ok || !reply.body) return refuse(502, "service_failed");
  return streamReply(reply.body.pipeThrough(new TextDecoderStream()));
}

async function callService(path: string, body: object, env: Env): Promise<Response> {
  const request = new Request(`http://service${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  return env.SERVICE.fetch(await signRequest(new Signer([env.SIGNING_SECRET]), request));
}

function subjectOf(token: string, audience: string, env: Env): Promise<string | undefined> {
  const key = new TextEncoder().encode(env.JWT_SECRET);
  const expected = { algorithms: ["HS256"], audience, requiredClaims: ["exp", "sub"] };
  return jwtVerify(token, key, expected).then(
    ({ payload }) => payload.sub,
    () => undefined,
  );
}

function refuse(status: number, error: string): Response {
  return Response.json({ error }, { status });
}
