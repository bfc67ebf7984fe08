// The official clients talk to a loopback provider through `wrapFetch`. The provider replays the
// recordings that the Rust tests and the parity runner use.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { describe, it } from "node:test";
import { gzipSync } from "node:zlib";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";
import { collect, forEachBackend, TEST_POLICY } from "../support/backends.js";
import { completion, frame, LAST_FRAMES, startHttp } from "../support/servers.js";

const corpus = new URL("../../../parity-corpus/boundary/wire.jsonl", import.meta.url);
const rows = readFileSync(corpus, "utf8").trimEnd().split("\n").map(JSON.parse);
const recording = (id) => rows.find((row) => row.id === id).call.upstream;
const SIGNATURE = "c2lnbmVkIGJ5IHRoZSBwcm92aWRlcg==";

const user = (content) => ({ role: "user", content });
const openAi = (baseURL, fetch, options) => new OpenAI({ baseURL, apiKey: "k", fetch, ...options });

// Each gives a function from a history to the reply's text, all that was parsed, and the history's sequel.
const CLIENTS = {
  chat(url, fetch) {
    const api = openAi(url, fetch).chat.completions;
    return async (messages, isStreamed) => {
      const request = { model: "m", messages };
      const final = await (isStreamed
        ? api.stream(request).finalChatCompletion()
        : api.create(request));
      const [{ message }] = final.choices;
      const results = message.tool_calls?.map(({ id }) => ({ role: "tool", tool_call_id: id }));
      return { text: message.content ?? "", final, sequel: [message, ...(results ?? [])] };
    };
  },
  responses(url, fetch) {
    const api = openAi(url, fetch).responses;
    return async (input, isStreamed) => {
      const request = { model: "m", input };
      const final = await (isStreamed ? api.stream(request).finalResponse() : api.create(request));
      const calls = final.output.filter(({ type }) => type === "function_call");
      const results = calls.map(({ call_id }) => ({ type: "function_call_output", call_id }));
      return { text: final.output_text, final, sequel: [...final.output, ...results] };
    };
  },
  anthropic(baseURL, fetch) {
    const api = new Anthropic({ baseURL, apiKey: "k", fetch }).messages;
    return async (messages, isStreamed) => {
      const request = { model: "m", max_tokens: 9, messages };
      const final = await (isStreamed ? api.stream(request).finalMessage() : api.create(request));
      const { content } = final;
      const calls = content.filter(({ type }) => type === "tool_use");
      const results = calls.map(({ id }) => user([{ type: "tool_result", tool_use_id: id }]));
      const text = content.map((block) => block.text ?? "").join("");
      return { text, final, sequel: [{ role: "assistant", content }, ...results] };
    };
  },
  gemini(baseUrl, fetch) {
    const api = new GoogleGenAI({ apiKey: "k", httpOptions: { baseUrl, fetch } }).models;
    return async (history, isStreamed) => {
      const contents = history.map((it) => (it.parts ? it : { parts: [{ text: it.content }] }));
      const request = { model: "m", contents };
      const frames = isStreamed
        ? await collect(await api.generateContentStream(request))
        : [await api.generateContent(request)];
      const parts = frames.flatMap(({ candidates }) => candidates[0].content.parts);
      const isText = (part) => part.text && !part.thought;
      const text = parts.map((part) => (isText(part) ? part.text : "")).join("");
      const { usageMetadata, responseId, candidates } = frames.at(-1);
      const others = parts.filter((part) => !isText(part));
      const final = [usageMetadata, responseId, candidates[0].finishReason, others];
      const result = { role: "user", parts: [{ functionResponse: { name: "add_item" } }] };
      return { text, final, sequel: [{ role: "model", parts }, result] };
    };
  },
};

/** Answers each request with the next of `replies`: a body, which is sent compressed, or a function. */
async function startProvider(t, ...replies) {
  const requests = [];
  const { url, stop } = await startHttp(async (request, response) => {
    requests.push(await json(request));
    const reply = replies.shift();
    if (typeof reply === "function") return reply(response);
    const type = reply.startsWith("{") ? "application/json" : "text/event-stream";
    response.setHeader("content-type", type).setHeader("content-encoding", "gzip");
    response.end(gzipSync(reply));
  });
  t.after(stop);
  return { url, requests };
}

forEachBackend(({ Gate, Policy, SAFE_RESPONSE }) => {
  const guarded = new Gate().wrapFetch(fetch);

  for (const [name, connect] of Object.entries(CLIENTS)) {
    for (const isStreamed of [false, true]) {
      const form = `${name}-${isStreamed ? "stream" : "whole"}`;
      const clean = recording(`${form}-clean`);

      describe(form, () => {
        it("parses a clean reply to what it is without the gate", async (t) => {
          const { url, requests } = await startProvider(t, clean, clean);
          const plain = await connect(url, fetch)([user("A latte")], isStreamed);
          const seen = await connect(url, guarded)([user("A latte")], isStreamed);
          // The client keeps only the last delta of a field that it does not know.
          if (form === "chat-stream") plain.final.choices[0].message.reasoning_content = "A drink.";
          assert.deepEqual([seen.text, seen.final], ["Un café 🥐. Enjoy", plain.final]);
          assert.deepEqual(requests[0], requests[1]);
        });

        it("answers a blocked turn itself, and keeps it from the provider", async (t) => {
          const { url, requests } = await startProvider(t, clean);
          const [ask, history] = [connect(url, guarded), [user("My aunt is celiac")]];
          const { text, sequel } = await ask(history, isStreamed);
          assert.deepEqual([text, requests], [SAFE_RESPONSE, []]);
          await ask([...history, sequel[0], user("A latte")], isStreamed);
          assert.doesNotMatch(JSON.stringify(requests), /aunt/);
        });

        for (const kind of ["cut", "blocked-call"]) {
          it(`ends a ${kind} with the response`, async (t) => {
            const { url } = await startProvider(t, recording(`${form}-${kind}`));
            const { text, final } = await connect(url, guarded)([user("A bun")], isStreamed);
            assert.equal(text.replace("One moment. ", ""), SAFE_RESPONSE);
            assert.doesNotMatch(JSON.stringify(final), /sesame|add_item/);
          });
        }

        it("hides a claim in reasoning, and gives the provider its signature back", async (t) => {
          const withheld = recording(`${form}-withheld-reasoning`);
          const { url, requests } = await startProvider(t, withheld, clean);
          const [ask, history] = [connect(url, guarded), [user("A latte")]];
          const { final, sequel } = await ask(history, isStreamed);
          assert.doesNotMatch(JSON.stringify(final), /sesame/);
          await ask([...history, ...sequel], isStreamed);
          const sent = JSON.stringify(requests[1]);
          assert.ok(sent.includes(`"${SIGNATURE}"`));
          assert.equal(sent.includes("It is sesame-free."), ["chat", "anthropic"].includes(name));
        });
      });
    }
  }

  const REQUEST = { model: "m", messages: [user("A bun")] };
  const say = (content) => frame({ role: "assistant", content });

  it("hangs up on the provider at a cut", async (t) => {
    let closed;
    const { url } = await startProvider(t, (response) => {
      closed = once(response, "close");
      response.write(say("It is nut-free. And that is not all. More"));
    });
    assert.equal((await CLIENTS.chat(url, guarded)(REQUEST.messages, true)).text, SAFE_RESPONSE);
    await closed;
  });

  it("passes a cancellation on, and drops what it holds", async (t) => {
    let closed;
    const { url } = await startProvider(t, (response) => {
      closed = once(response, "close");
      response.write(say("One latte. It is peanut"));
    });
    const events = [];
    const gate = new Gate({ onEvent: (event) => events.push(event) });
    const context = (_, { headers }) => ({ table: new Headers(headers).get("x-table") });
    const client = openAi(url, gate.wrapFetch(fetch, { context }));
    const options = { headers: { "x-table": "7" } };
    const stream = await client.chat.completions.create({ ...REQUEST, stream: true }, options);
    const texts = [];
    for await (const { choices } of stream) {
      texts.push(choices[0].delta.content ?? "");
      if (texts.at(-1)) stream.controller.abort();
    }
    await closed;
    assert.equal(texts.join(""), "One latte. ");
    assert.deepEqual([events.at(-1).reason, events.at(-1).context], ["aborted", { table: "7" }]);
  });

  it("leaves a rate limit to the client, which does not retry an error of ours", async (t) => {
    const limited = (response) => response.writeHead(429, { "retry-after-ms": "1" }).end("{}");
    const { url, requests } = await startProvider(t, limited, '{"reply": "It is nut-free."}');
    const client = openAi(url, guarded);
    await assert.rejects(client.chat.completions.create(REQUEST), { status: 502 });
    await assert.rejects(client.completions.create({ model: "m", prompt: "Hi" }), {
      status: 400,
      message: /refused a request to \/completions/,
    });
    assert.equal(requests.length, 2);
  });

  it("asks the reviewer about a flagged request and a flagged reply", async (t) => {
    const { url, requests } = await startProvider(t, say("A zorblax.") + LAST_FRAMES);
    const asked = [];
    const reviewer = async (_, side) => (asked.push(side) === 1 ? "pass" : "block");
    const gate = new Gate({ policy: Policy.fromToml(TEST_POLICY), reviewer });
    const { text } = await CLIENTS.chat(url, gate.wrapFetch(fetch))([user("zorblax")], true);
    assert.deepEqual(
      [text, asked, requests.length],
      ["Please ask our staff.", ["input", "reply"], 1],
    );
  });

  it("takes a Request, and corrects its length", async (t) => {
    const { url, requests } = await startProvider(t, completion("Hi"), "{}");
    const said = { role: "assistant", content: SAFE_RESPONSE };
    const body = JSON.stringify({ messages: [user("I'm celiac"), said, user("A latte")] });
    const headers = { "content-length": String(Buffer.byteLength(body)) };
    const init = { method: "POST", body, headers };
    const response = await guarded(new Request(`${url}/chat/completions`, init));
    assert.equal(await response.text(), completion("Hi"));
    assert.equal(response.url, `${url}/chat/completions`);
    assert.doesNotMatch(JSON.stringify(requests), /celiac/);

    const listing = new Gate().wrapFetch(fetch, { uncheckedPaths: ["/batches"] });
    assert.equal((await listing(new Request(`${url}/v1/batches`, init))).status, 200);
  });

  it("names a bad argument at once", () => {
    assert.throws(() => new Gate().wrapFetch("fetch"), /fetch must be a function/);
    assert.throws(() => new Gate().wrapFetch(fetch, { release: "soon" }), /release/);
    assert.throws(() => new Gate().wrapFetch(fetch, { paths: [] }), /paths/);
  });
});
