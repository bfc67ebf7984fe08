// Compiled and never run: the declarations must fit the real packages.

import { createWriteStream } from "node:fs";
import type { BaseMessage } from "@langchain/core/messages";
import { metrics, trace } from "@opentelemetry/api";
import type { LanguageModelMiddleware as Middleware7, ModelMessage, UIMessage } from "ai";
import type { LanguageModelMiddleware as Middleware5 } from "ai-5";
import type { LanguageModelMiddleware as Middleware6 } from "ai-6";
import type { Redis } from "ioredis";
import type OpenAI from "openai";
import { Gate, Verifier } from "paritygate";
import { gateMiddleware } from "paritygate/ai-sdk";
import { JsonLinesSink, OpenTelemetrySink, PostgresSink } from "paritygate/audit";
import { Gate as NativeGate } from "paritygate/native";
import { RedisReplayStore } from "paritygate/redis";
import { OpenAIReviewer } from "paritygate/review";
import { Pool } from "pg";
import { createClient } from "redis";

const gate = new Gate({ reviewer: new OpenAIReviewer({ baseUrl: "", model: "" }) });

gateMiddleware(gate) satisfies Middleware5;
gateMiddleware(gate) satisfies Middleware6;
gateMiddleware(new NativeGate()) satisfies Middleware7;

new Gate({ onEvent: new PostgresSink(new Pool()) });
new Gate({ onEvent: new JsonLinesSink(createWriteStream("")) });
new Gate({
  onEvent: new OpenTelemetrySink({ tracer: trace.getTracer(""), meter: metrics.getMeter("") }),
});
new Verifier([], { replayStore: new RedisReplayStore(createClient()) }).verify(
  Buffer.from(""),
  new Headers(),
);
declare const ioredis: Redis;
new RedisReplayStore(ioredis);
new Response(new Response().body?.pipeThrough(gate.filterSse()));

declare const messages: OpenAI.ChatCompletionMessageParam[];
gate.checkMessages(messages).messages satisfies typeof messages;
declare const items: OpenAI.Responses.ResponseInput;
gate.checkMessages(items).messages satisfies typeof items;
declare const histories: [ModelMessage[], UIMessage[], BaseMessage[]];
gate.checkMessages(histories[0]).messages satisfies ModelMessage[];
gate.checkMessages(histories[1]).messages satisfies UIMessage[];
gate.checkMessages(histories[2]).messages satisfies BaseMessage[];
[...gate.checkMessages(messages).scrub([""])] satisfies string[];
new Gate({ onHandoff: async ({ allergens }) => allergens.join() });

const verdict = gate.checkInput("");
if (verdict.blocked) verdict.response satisfies string;
// @ts-expect-error: a verdict that is not known to be blocked may have no response.
verdict.response satisfies string;
// @ts-expect-error: there is no such release mode.
gate.scrubber({ release: "word" });
