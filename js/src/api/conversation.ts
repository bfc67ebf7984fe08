// `Conversation`, whose checks know what was said.

import type { CheckedConversation, ConversationCheck } from "../conversation/conversation.js";
import { expectString } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import { fromWire, type ToolVerdict, type Verdict } from "../ffi/verdict.js";
import type { Context } from "../gate/events.js";
import type { GateParts } from "../gate/parts.js";
import { ToolCallCheck } from "../guard/tools.js";
import { Scrubber } from "../turn/scrubber.js";
import { type Scrubbed, scrubIterable, scrubTransform } from "../turn/streams.js";

/**
 * These read a reply in the light of the conversation, and use its language, its release mode and
 * the `context` that it was checked with.
 */
interface ReplyChecks {
  /** Checks a whole reply to the conversation. */
  checkReply(text: string): Verdict;
  /** As `checkReply`, with a second opinion if the gate has a reviewer. */
  checkReplyAsync(text: string): Promise<Verdict>;
  /** As the gate's, and stops what conflicts with `allergens` or needs confirming. */
  checkToolCall(name: string, args: unknown): ToolVerdict;
  /** As `checkToolCall`, with a second opinion on the arguments if the gate has a reviewer. */
  checkToolCallAsync(name: string, args: unknown): Promise<ToolVerdict>;
  /** Opens a scrubber for the streamed reply. */
  scrubber(): Scrubber;
  /** Scrubs the chunks of the reply. A cut closes the source, and an error drops what is held. */
  scrub(chunks: AsyncIterable<string>): Scrubbed<AsyncGenerator<string, void>>;
  scrub(chunks: Iterable<string>): Scrubbed<Generator<string, void>>;
  /** Scrubs the reply in a web stream of strings. A cut cancels the source. */
  scrubStream(): Scrubbed<TransformStream<string, string>>;
}

/** The result of checking a conversation. */
export type Conversation<Message> = CheckedConversation<Message> & ReplyChecks;

const dialogues = new WeakMap<object, string | undefined>();

/** @internal What the core takes to know a conversation. */
export function dialogueOf(conversation: Conversation<unknown>): string | undefined {
  return dialogues.get(conversation);
}

/** @internal */
export function conclude<Message>(
  gate: GateParts,
  check: ConversationCheck<Message>,
  context: Context | undefined,
): Conversation<Message> {
  const { messages, allergens, ...found } = check.conclude();
  const { dialogue, locale } = check;

  function judge(text: string): Verdict {
    const request = { text: expectString("text", text), dialogue };
    try {
      return fromWire(call(gate.engine, "check_reply", request));
    } catch (error) {
      return gate.engine.failed(error, locale);
    }
  }

  function settle(verdict: Verdict, text: string, started: number): Verdict {
    const elapsedMs = performance.now() - started;
    gate.auditor?.record({ check: "text", side: "reply", verdict, text, elapsedMs, context });
    gate.handoffs?.sendText({ verdict, side: "reply", text, locale, dialogue }, context);
    return verdict;
  }

  const callCheck = (name: string, args: unknown) =>
    new ToolCallCheck(gate, name, args, { locale, context }, dialogue);
  const scrubber = () => new Scrubber(gate, { release: found.release, locale, context }, dialogue);
  const checks = {
    checkReply(text) {
      const started = performance.now();
      return settle(judge(text), text, started);
    },
    async checkReplyAsync(text) {
      const started = performance.now();
      const first = judge(text);
      const reviewed = await gate.secondOpinion?.apply(first, "reply", text, locale);
      return settle(reviewed ?? first, text, started);
    },
    checkToolCall: (name, args) => callCheck(name, args).conclude(),
    checkToolCallAsync: async (name, args) => (await callCheck(name, args).review()).conclude(),
    scrubber,
    scrub: (chunks: Iterable<string> | AsyncIterable<string>) => scrubIterable(scrubber(), chunks),
    scrubStream: () => scrubTransform(scrubber()),
  } as ReplyChecks;

  // Not enumerable, so that logging the result logs nothing that the customer said.
  for (const [key, value] of Object.entries({ messages, allergens, ...checks })) {
    Object.defineProperty(found, key, { value });
  }
  dialogues.set(found, dialogue);
  return Object.freeze(found) as Conversation<Message>;
}
