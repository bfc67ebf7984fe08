// The real AI SDK, in three majors, over a scripted model.

import { describe } from "node:test";
import * as ai7 from "ai";
import * as ai5 from "ai-5";
import * as ai6 from "ai-6";
import { Gate } from "paritygate";
import { gateMiddleware } from "paritygate/ai-sdk";
import { Gate as NativeGate } from "paritygate/native";
import { z } from "zod";

export const text = (id, ...deltas) => [
  { type: "text-start", id },
  ...deltas.map((delta) => ({ type: "text-delta", id, delta })),
  { type: "text-end", id },
];

export const toolCall = (input, toolCallId = "c1") => ({
  type: "tool-call",
  toolCallId,
  toolName: "order",
  input: JSON.stringify(input),
});

function harness(ai, specificationVersion, defaultGate) {
  const isV2 = specificationVersion === "v2";
  const finish = (reason = "stop", fields = {}) => ({
    type: "finish",
    finishReason: isV2 ? reason : { unified: reason, raw: reason },
    usage: isV2
      ? { inputTokens: 3, outputTokens: 5, totalTokens: 8 }
      : { inputTokens: { total: 3 }, outputTokens: { total: 5 } },
    ...fields,
  });

  /** Each step is the parts to stream, where an Error breaks the stream, or the result to generate. */
  function scripted(steps, { gate = defaultGate, ...options } = {}) {
    const seen = { prompts: [], orders: [], partsRead: 0, isCancelled: false };
    const nextStep = ({ prompt }) => steps[seen.prompts.push(prompt) - 1];
    const bare = {
      specificationVersion,
      provider: "scripted",
      modelId: "scripted",
      supportedUrls: {},
      doGenerate: async (params) => ({ ...finish(), warnings: [], ...nextStep(params) }),
      async doStream(params) {
        const parts = [{ type: "stream-start", warnings: [] }, ...nextStep(params)];
        const source = {
          pull(controller) {
            const part = parts.shift();
            seen.partsRead++;
            if (part instanceof Error) controller.error(part);
            else if (part) controller.enqueue(part);
            else controller.close();
          },
          cancel() {
            seen.isCancelled = true;
          },
        };
        return { stream: new ReadableStream(source, { highWaterMark: 0 }) };
      },
    };
    const order = ai.tool({
      inputSchema: z.looseObject({}),
      execute: async (input) => seen.orders.push(input) && "placed",
    });
    const model = ai.wrapLanguageModel({ model: bare, middleware: gateMiddleware(gate, options) });
    return { seen, bare, settings: { model, tools: { order }, stopWhen: ai.stepCountIs(3) } };
  }

  /** Streams a turn. `browser` is every byte that a page would receive. */
  async function stream(steps, { gateOptions, ...call } = {}) {
    const { seen, settings } = scripted(steps, gateOptions);
    const errors = [];
    let final;
    const result = ai.streamText({
      ...settings,
      ...(call.messages ? {} : { prompt: "A brownie, please" }),
      onError: ({ error }) => errors.push(error),
      onFinish: (event) => {
        final = event;
      },
      ...call,
    });
    const browser = await result.toUIMessageStreamResponse({ sendSources: true }).text();
    const parts = await Array.fromAsync(result.fullStream);
    const shown = parts.flatMap((part) => (part.type === "text-delta" ? part.text : [])).join("");
    return { ...seen, result, browser, parts, shown, errors, final };
  }

  async function generate(steps, { gateOptions, ...call } = {}) {
    const { seen, settings } = scripted(steps, gateOptions);
    const result = await ai.generateText({ ...settings, prompt: "A brownie, please", ...call });
    return { ...seen, result };
  }

  return { ai, finish, scripted, stream, generate };
}

export function forEachMajor(declare) {
  describe("AI SDK 5", () => declare(harness(ai5, "v2", new Gate()), 5));
  describe("AI SDK 6", () => declare(harness(ai6, "v3", new Gate()), 6));
  describe("AI SDK 7", () => declare(harness(ai7, "v4", new Gate()), 7));
  describe("AI SDK 7, native gate", () => declare(harness(ai7, "v4", new NativeGate()), 7));
}
