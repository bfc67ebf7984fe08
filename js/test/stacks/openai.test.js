// The official client talks to a loopback model through the filter.

import assert from "node:assert/strict";
import { once } from "node:events";
import { it } from "node:test";
import OpenAI from "openai";
import { collect, forEachBackend } from "../support/backends.js";
import { frame, LAST_FRAMES, startHttp } from "../support/servers.js";

const REQUEST = { model: "m", messages: [{ role: "user", content: "A brownie" }] };
const SSE = { "content-type": "text/event-stream" };
const say = (content, choice) => frame({ role: "assistant", content }, choice);
const callTool = (args) =>
  frame({
    role: "assistant",
    tool_calls: [
      { index: 0, id: "c1", type: "function", function: { name: "order", arguments: "" } },
    ],
  }) +
  [...args]
    .map((piece) => frame({ tool_calls: [{ index: 0, function: { arguments: piece } }] }))
    .join("");
const END_OF_CALLS = `${frame({}, { finish_reason: "tool_calls" })}data: [DONE]\n\n`;

forEachBackend(({ Gate, SAFE_RESPONSE, sseRefusal }) => {
  const gate = new Gate();

  async function clientFor(t, script, filter = () => gate.filterSse()) {
    const model = await startHttp((_, response) => script(response.writeHead(200, SSE)));
    t.after(model.stop);
    const filtered = async (url, init) => {
      const response = await fetch(url, init);
      return new Response(response.body.pipeThrough(filter()), response);
    };
    return new OpenAI({ baseURL: model.url, apiKey: "test-key", maxRetries: 0, fetch: filtered })
      .chat.completions;
  }

  async function reply(t, frames, filter) {
    const client = await clientFor(t, (response) => response.end(frames), filter);
    return (await client.stream(REQUEST).finalChatCompletion()).choices;
  }

  it("passes a clean reply, tail included, one byte at a time", async () => {
    const bytes = Buffer.from(
      `: hello\r\n\r\n${say("Un café 🥐. ")}${say("One latte")}${LAST_FRAMES}`,
    );
    const body = ReadableStream.from([...bytes].map((byte) => Uint8Array.of(byte))).pipeThrough(
      gate.filterSse(),
    );
    const client = new OpenAI({
      baseURL: "http://127.0.0.1",
      apiKey: "k",
      fetch: async () => new Response(body),
    });
    assert.equal(
      await client.chat.completions.stream(REQUEST).finalContent(),
      "Un café 🥐. One latte",
    );
  });

  it("cuts, ends the turn validly and hangs up on the model", async (t) => {
    let hungUp;
    const filter = gate.filterSse();
    const script = (response) => {
      hungUp = once(response, "close");
      response.write(say("Good choice. It is nut") + say("-free. And more. "));
    };
    const [choice] = (
      await (await clientFor(t, script, () => filter)).stream(REQUEST).finalChatCompletion()
    ).choices;
    assert.deepEqual(
      [choice.message.content, choice.finish_reason],
      [`Good choice. ${SAFE_RESPONSE}`, "stop"],
    );
    assert.ok(filter.blocked);
    await hungUp;
  });

  it("leaks nothing through logprobs, refusals or reasoning", async (t) => {
    const logprobs = {
      content: [{ token: "nut-free", logprob: 0, bytes: null, top_logprobs: [] }],
    };
    const carriers = ["reasoning", "reasoning_content", "refusal"].map((key) =>
      frame({ [key]: "It is nut-free. " }),
    );
    const client = await clientFor(t, (response) =>
      response.end(say("Hi. ", { logprobs }) + carriers.join("") + LAST_FRAMES),
    );
    const seen = JSON.stringify(await collect(await client.create({ ...REQUEST, stream: true })));
    assert.match(seen, /Hi\./);
    assert.doesNotMatch(seen, /nut-free/);
  });

  it("keeps interleaved choices apart", async (t) => {
    const frames = [
      say("Have a walnut"),
      say("free refills", { index: 1 }),
      frame({}, { index: 1, finish_reason: "stop" }),
    ];
    const choices = await reply(t, frames.join("") + LAST_FRAMES);
    assert.deepEqual(
      choices.map(({ message }) => message.content),
      ["Have a walnut", "free refills"],
    );
  });

  it("delivers a clean tool call whole, and a blocked one not at all", async (t) => {
    const [clean] = await reply(t, callTool('{"item":"latte"}') + END_OF_CALLS);
    assert.equal(clean.message.tool_calls[0].function.arguments, '{"item":"latte"}');
    const [blocked] = await reply(t, callTool('{"note":"nut allergy"}') + END_OF_CALLS);
    assert.deepEqual(
      [blocked.message.content, blocked.message.tool_calls],
      [SAFE_RESPONSE, undefined],
    );
  });

  for (const [fault, end] of [
    ["an error frame", (response) => response.end('data: {"error":{"message":"overloaded"}}\n\n')],
    ["an early end", (response) => response.end()],
    ["a dropped connection", (response) => response.destroy()],
    [
      "another protocol",
      (response) =>
        response.end('data: {"type":"response.output_text.delta","delta":"peanut-free"}\n\n'),
    ],
  ]) {
    it(`fails on ${fault} without releasing the tail`, async (t) => {
      const client = await clientFor(t, (response) =>
        response.write(say("It is peanut-free"), () => end(response)),
      );
      let seen = "";
      await assert.rejects(async () => {
        for await (const chunk of await client.create({ ...REQUEST, stream: true }))
          seen += JSON.stringify(chunk);
      });
      assert.doesNotMatch(seen, /peanut/);
    });
  }

  it("records the reply's decision", async (t) => {
    const events = [];
    const audited = new Gate({ onEvent: (event) => events.push(event), hashKey: "key" });
    await reply(t, say("One latte") + LAST_FRAMES, () =>
      audited.filterSse({ context: { agent: "till" } }),
    );
    audited.checkReply("One latte");
    assert.deepEqual(
      [events.length, events[0].decision, events[0].context],
      [2, "no_match", { agent: "till" }],
    );
    assert.equal(events[0].text_hash, events[1].text_hash);
  });

  it("writes a refusal that the client accepts", async (t) => {
    const [choice] = await reply(t, sseRefusal(SAFE_RESPONSE), () => new TransformStream());
    assert.equal(choice.message.content, SAFE_RESPONSE);
  });
});
