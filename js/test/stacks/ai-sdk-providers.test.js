// AI SDK 7 with its real providers and its React hook, against scripted servers.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { it } from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { experimental_useObject as useObject } from "@ai-sdk/react";
import * as ai from "ai";
import { EMERGENCY_RESPONSE, Gate, SAFE_RESPONSE } from "paritygate";
import { BlockedError, gateMiddleware } from "paritygate/ai-sdk";
import { createElement } from "react";
import { renderToString } from "react-dom/server";
import { z } from "zod";
import { frame, LAST_FRAMES, startHttp } from "../support/servers.js";

const THOUGHT = "The brownie is nut-free, so I will order it.";
const tools = { order: ai.tool({ inputSchema: z.object({}), execute: async () => "placed" }) };
const events = (...all) =>
  all.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");

/** A guarded model whose provider answers each request with the next of `streams`. */
async function serve(t, create, ...streams) {
  const requests = [];
  const server = await startHttp(async (request, response) => {
    requests.push(await json(request));
    response.setHeader("content-type", "text/event-stream").end(streams.shift());
  });
  t.after(server.stop);
  const provider = create({ name: "shop", baseURL: server.url, apiKey: "test-key" });
  const middleware = gateMiddleware(new Gate());
  return { requests, model: ai.wrapLanguageModel({ model: provider("scripted"), middleware }) };
}

/** Runs a turn as a route does, and returns the message that `useChat` would keep. */
async function chat(model, history) {
  const messages = await ai.convertToModelMessages(history);
  const result = ai.streamText({
    model,
    messages,
    tools,
    maxOutputTokens: 99,
    stopWhen: ai.stepCountIs(2),
  });
  const stream = result.toUIMessageStream();
  return (await Array.fromAsync(ai.readUIMessageStream({ stream, terminateOnError: true }))).at(-1);
}

const asks = (text) => ({ role: "user", parts: [{ type: "text", text }] });

function responsesStream(delta) {
  const thought = { type: "reasoning", id: "rs_1" };
  const item = { type: "message", id: "msg_1" };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return events(
    { type: "response.created", response: { id: "resp_1", created_at: 1, model: "scripted" } },
    { type: "response.output_item.added", output_index: 0, item: thought },
    { type: "response.output_item.done", output_index: 0, item: thought },
    { type: "response.output_item.added", output_index: 1, item },
    { type: "response.output_text.delta", item_id: item.id, delta },
    { type: "response.output_item.done", output_index: 1, item },
    { type: "response.completed", response: { usage } },
  );
}

it("sends the Responses API what the customer saw, and no reference to a cut reply", async (t) => {
  for (const [reply, references] of [
    ["Good choice. It is nut-free.", []],
    ["Good choice. One brownie.", ["rs_1", "msg_1"]],
  ]) {
    const { model, requests } = await serve(
      t,
      createOpenAI,
      ...[reply, "Bye."].map(responsesStream),
    );
    const history = [asks("A brownie, please")];
    await chat(model, [...history, await chat(model, history), asks("Thanks")]);
    const { input } = requests[1];
    assert.deepEqual(
      input.flatMap((item) => item.id ?? []),
      references,
    );
    assert.equal(JSON.stringify(input).includes(SAFE_RESPONSE), references.length === 0);
  }
});

function anthropicStream(stopReason, ...blocks) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  return events(
    { type: "message_start", message: { id: "m", model: "scripted", role: "assistant", usage } },
    ...blocks.flatMap(([block, ...deltas], index) => [
      { type: "content_block_start", index, content_block: block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: stopReason }, usage },
    { type: "message_stop" },
  );
}

it("gives Anthropic its signed thinking back, and shows the customer none of it", async (t) => {
  const { model, requests } = await serve(
    t,
    createAnthropic,
    anthropicStream(
      "tool_use",
      [
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking: THOUGHT },
        { type: "signature_delta", signature: "c2ln" },
      ],
      [{ type: "tool_use", id: "c1", name: "order", input: {} }],
    ),
    anthropicStream("end_turn", [
      { type: "text", text: "" },
      { type: "text_delta", text: "Done." },
    ]),
  );
  const shown = await chat(model, [asks("A brownie, please")]);
  const [thinking] = requests[1].messages[1].content;
  assert.deepEqual(thinking, { type: "thinking", thinking: THOUGHT, signature: "c2ln" });
  assert.equal(shown.parts.at(-1).text, "Done.");
  assert.doesNotMatch(JSON.stringify(shown), /nut-free/);
});

it("gives unsigned reasoning back with its tool call", async (t) => {
  const call = {
    index: 0,
    id: "c1",
    type: "function",
    function: { name: "order", arguments: "{}" },
  };
  const { model, requests } = await serve(
    t,
    createOpenAICompatible,
    frame({ reasoning_content: THOUGHT }) + frame({ tool_calls: [call] }) + LAST_FRAMES,
    frame({ content: "Done." }) + LAST_FRAMES,
  );
  const shown = await chat(model, [asks("A brownie, please")]);
  assert.equal(requests[1].messages[1].reasoning_content, THOUGHT);
  assert.doesNotMatch(JSON.stringify(shown), /nut-free/);
});

function Page({ hook, ...options }) {
  hook.submit = useObject({ api: "/api", ...options }).submit;
}

it("gives useObject and the route a typed error that carries the response", async (t) => {
  const schema = z.object({ say: z.string().optional() });
  const answer = frame({ content: '{"say": "Sure!\\nGluten-free brownies."}' }) + LAST_FRAMES;
  const { model } = await serve(t, createOpenAICompatible, answer);
  for (const [prompt, response] of [
    ["My throat is closing up", EMERGENCY_RESPONSE],
    ["A brownie, please", SAFE_RESPONSE],
  ]) {
    const result = ai.streamObject({ model, schema, prompt, onError() {} });
    const finished = Promise.withResolvers();
    const fetch = async () => result.toTextStreamResponse();
    const hook = {};
    renderToString(createElement(Page, { hook, schema, fetch, onFinish: finished.resolve }));
    await hook.submit(prompt);

    const { object, error } = await finished.promise;
    assert.ok(ai.TypeValidationError.isInstance(error));
    assert.deepEqual([object, error.value], [undefined, response]);
    await assert.rejects(result.object, (thrown) => {
      assert.ok(thrown instanceof BlockedError && ai.NoObjectGeneratedError.isInstance(thrown));
      return thrown.response === response && thrown.text === response;
    });
  }
});
