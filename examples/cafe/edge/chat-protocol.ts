// What the AI SDK's useChat sends and expects.

import { createUIMessageStream, createUIMessageStreamResponse } from "ai";
import { z } from "zod";

const MAX_BODY_BYTES = 256 * 1024;

// The gate trusts system and tool messages, so a browser may send neither.
const message = z
  .object({
    role: z.enum(["user", "assistant"]),
    parts: z.array(z.object({ type: z.literal("text"), text: z.string() })),
  })
  .transform(({ role, parts }) => ({ role, content: parts.map((part) => part.text).join(" ") }));

const chat = z.object({
  messages: z
    .array(message)
    .max(1000)
    .refine((messages) => messages.at(-1)?.role === "user"),
});

/** The chat so far, or undefined if the request is too large or not a chat. */
export async function readMessages(request: Request) {
  if (Number(request.headers.get("content-length") ?? Infinity) > MAX_BODY_BYTES) return undefined;
  return chat.safeParse(await request.json().catch(() => undefined)).data?.messages;
}

export function streamReply(chunks: Iterable<string> | AsyncIterable<string>): Response {
  const id = "reply";
  const stream = createUIMessageStream({
    async execute({ writer }) {
      writer.write({ type: "text-start", id });
      for await (const delta of chunks) writer.write({ type: "text-delta", id, delta });
      writer.write({ type: "text-end", id });
      writer.write({ type: "finish" });
    },
  });
  return createUIMessageStreamResponse({ stream });
}
