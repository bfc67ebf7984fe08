// The front door: checks the token and the customer's message, then signs the call to the service.

import { jwtVerify } from "jose";
import { Gate, Signer } from "paritygate";
import { signRequest } from "paritygate/fetch";
import { readMessages, streamReply } from "./chat-protocol.ts";

interface Env {
  WEB: { fetch: typeof fetch };
  SERVICE: { fetch: typeof fetch };
  GATE_MODE: "enforce" | "shadow";
  JWT_SECRET: string;
  SIGNING_SECRET: string;
}

let gate: Gate | undefined;

export default {
  async fetch(request: Request, env: Env): Promise<Response> {
    const { pathname } = new URL(request.url);
    if (!pathname.startsWith("/api/")) return env.WEB.fetch(request);

    const token = request.headers.get("authorization")?.replace(/^Bearer /, "") ?? "";
    if (!(await isValid(token, env))) return refuse(401, "invalid_token");

    switch (`${request.method} ${pathname}`) {
      case "POST /api/chat":
        return chat(request, token, env);
      case "GET /api/orders":
        return callService("/orders", { token }, env);
      default:
        return refuse(404, "not_found");
    }
  },
};

async function chat(request: Request, token: string, env: Env): Promise<Response> {
  const messages = await readMessages(request);
  if (!messages) return refuse(400, "invalid_chat");

  gate ??= new Gate({
    mode: env.GATE_MODE,
    onEvent: (event) => console.log(JSON.stringify(event)),
  });
  const conversation = gate.checkMessages(messages, { context: { agent: "edge" } });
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

function isValid(token: string, env: Env): Promise<boolean> {
  const key = new TextEncoder().encode(env.JWT_SECRET);
  const expected = { algorithms: ["HS256"], audience: "cafe", requiredClaims: ["exp", "sub"] };
  return jwtVerify(token, key, expected).then(
    () => true,
    () => false,
  );
}

function refuse(status: number, error: string): Response {
  return Response.json({ error }, { status });
}
