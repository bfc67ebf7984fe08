import { ConversationCheck } from "../conversation/conversation.js";
import {
  expectOptions,
  expectString,
  optionalString,
  textOrBytes,
  wrongType,
} from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import type { Side, ToolVerdict, Verdict } from "../ffi/verdict.js";
import { Auditor } from "../gate/auditor.js";
import { Engine } from "../gate/engine.js";
import { Handoffs } from "../gate/handoffs.js";
import type {
  CheckOptions,
  ConversationOptions,
  GateOptions,
  StreamOptions,
} from "../gate/options.js";
import type { GateParts } from "../gate/parts.js";
import { SecondOpinion } from "../gate/second-opinion.js";
import { ToolCallCheck } from "../guard/tools.js";
import { coreOfModel, Model } from "../policy/model.js";
import { coreOf, Policy } from "../policy/policy.js";
import { Scrubber } from "../turn/scrubber.js";
import { type Scrubbed, scrubIterable, scrubTransform } from "../turn/streams.js";
import { Turn } from "../turn/turn.js";
import { type Fetch, guardedFetch, type WireOptions } from "../wire/fetch.js";
import { type SseFilter, sseTransform } from "../wire/sse.js";
import { type Conversation, conclude, dialogueOf } from "./conversation.js";

export interface SelfTest {
  readonly passed: boolean;
  /** How many examples ran. */
  readonly examples: number;
  /** Rules that matched none of their own examples. */
  readonly deadRules: readonly string[];
  readonly failures: readonly { rule: string; example: string; mustMatch: boolean }[];
}

interface WireSelfTest extends Pick<SelfTest, "passed" | "examples"> {
  dead_rules: string[];
  failures: { rule: string; example: string; must_match: boolean }[];
}

const GATE_OPTIONS = [
  "policy",
  "model",
  "mode",
  "onFailure",
  "onUnchecked",
  "onEvent",
  "onHandoff",
  "hashKey",
  "reviewer",
  "reviewTimeout",
  "reviewSample",
] as const;
const CHECK_OPTIONS = ["locale", "context"] as const;
const STREAM_OPTIONS = [...CHECK_OPTIONS, "release"] as const;
const CONVERSATION_OPTIONS = [...STREAM_OPTIONS, "history", "note"] as const;
const REVIEW_TIMEOUT_MS = 5000;

function localeOf(options: CheckOptions | undefined): string | undefined {
  return options === undefined
    ? undefined
    : optionalString("locale", expectOptions(options, CHECK_OPTIONS).locale);
}

/** Checks customer messages, replies and tool calls against one policy. Make one and share it. */
export class Gate {
  readonly policy: Policy;
  readonly model: Model | undefined;
  readonly mode: "enforce" | "shadow";
  readonly onFailure: "closed" | "open";
  readonly onUnchecked: "flag" | "block";
  readonly #parts: GateParts;

  constructor(options: GateOptions = {}) {
    if (options instanceof Policy)
      throw new TypeError("pass a policy as an option: new Gate({ policy })");
    const { policy, onEvent, onHandoff, hashKey, reviewer, reviewTimeout, reviewSample } =
      expectOptions(options, GATE_OPTIONS);
    this.policy = policy ?? Policy.foodSafety();
    if (!(this.policy instanceof Policy)) {
      throw wrongType("policy", "a Policy from the same import as this Gate", policy);
    }
    this.model = options.model ?? undefined;
    if (this.model !== undefined && !(this.model instanceof Model)) {
      throw wrongType("model", "a Model from the same import as this Gate", this.model);
    }
    this.mode = options.mode ?? "enforce";
    this.onFailure = options.onFailure ?? "closed";
    this.onUnchecked = options.onUnchecked ?? "flag";
    const engine = new Engine(
      coreOf(this.policy),
      this.model && coreOfModel(this.model),
      expectString("mode", this.mode),
      expectString("onFailure", this.onFailure),
      expectString("onUnchecked", this.onUnchecked),
    );
    const key = hashKey === undefined ? undefined : textOrBytes("hashKey", hashKey).slice();
    if (key?.length === 0) throw new RangeError("hashKey must not be empty");
    this.#parts = {
      engine,
      isShadow: this.mode === "shadow",
      auditor: onEvent ? new Auditor(engine, onEvent, key) : undefined,
      handoffs: onHandoff ? new Handoffs(engine, onHandoff) : undefined,
      secondOpinion: reviewer
        ? new SecondOpinion(engine, reviewer, reviewTimeout ?? REVIEW_TIMEOUT_MS, reviewSample ?? 0)
        : undefined,
    };
    Object.freeze(this);
  }

  /** 0 while a `PolicyRefresher` keeps the policy fresh, then the seconds since it last did. Null without one. */
  get policyStaleSeconds(): number | null {
    return call(this.#parts.engine, "policy.stale_seconds", { now_ms: Date.now() });
  }

  /** How many audit events were lost because `onEvent` threw or rejected. */
  get eventsLost(): number {
    return this.#parts.auditor?.lost ?? 0;
  }

  /** How many handoffs were lost because `onHandoff` threw or rejected. */
  get handoffsLost(): number {
    return this.#parts.handoffs?.lost ?? 0;
  }

  /** Resolves once `onHandoff` has finished what it has begun. Give it to `waitUntil` at the edge. */
  async flushHandoffs(): Promise<void> {
    await this.#parts.handoffs?.flush();
  }

  /** Checks a customer's message. */
  checkInput(text: string, options?: CheckOptions): Verdict {
    return this.#check("input", text, options);
  }

  /** Checks a whole reply of the assistant's. */
  checkReply(text: string, options?: CheckOptions): Verdict {
    return this.#check("reply", text, options);
  }

  /** As `checkInput`, with a second opinion if the gate has a reviewer. */
  checkInputAsync(text: string, options?: CheckOptions): Promise<Verdict> {
    return this.#checkAsync("input", text, options);
  }

  /** As `checkReply`, with a second opinion if the gate has a reviewer. */
  checkReplyAsync(text: string, options?: CheckOptions): Promise<Verdict> {
    return this.#checkAsync("reply", text, options);
  }

  /** Checks the newest customer turn, and cleans the history. `messages` is not changed. */
  checkMessages<Message>(
    messages: readonly Message[],
    options: ConversationOptions = {},
  ): Conversation<Message> {
    expectOptions(options, CONVERSATION_OPTIONS);
    const check = new ConversationCheck(this.#parts, messages, options);
    return conclude(this.#parts, check, options.context);
  }

  /** As `checkMessages`, with a second opinion on the newest turn if the gate has a reviewer. */
  async checkMessagesAsync<Message>(
    messages: readonly Message[],
    options: ConversationOptions = {},
  ): Promise<Conversation<Message>> {
    expectOptions(options, CONVERSATION_OPTIONS);
    const check = new ConversationCheck(this.#parts, messages, options);
    return conclude(this.#parts, await check.review(), options.context);
  }

  /** Checks every string in a tool call's arguments, given as a value or as JSON text. */
  checkToolCall(name: string, args: unknown, options: CheckOptions = {}): ToolVerdict {
    return new ToolCallCheck(
      this.#parts,
      name,
      args,
      expectOptions(options, CHECK_OPTIONS),
    ).conclude();
  }

  /** As `checkToolCall`, with a second opinion on the arguments if the gate has a reviewer. */
  async checkToolCallAsync(
    name: string,
    args: unknown,
    options: CheckOptions = {},
  ): Promise<ToolVerdict> {
    const check = new ToolCallCheck(this.#parts, name, args, expectOptions(options, CHECK_OPTIONS));
    return (await check.review()).conclude();
  }

  /** Opens a scrubber for one streamed reply. */
  scrubber(options: StreamOptions = {}): Scrubber {
    return new Scrubber(this.#parts, expectOptions(options, STREAM_OPTIONS));
  }

  /** Scrubs the chunks of one reply. A cut closes the source, and an error drops what is held. */
  scrub(
    chunks: AsyncIterable<string>,
    options?: StreamOptions,
  ): Scrubbed<AsyncGenerator<string, void>>;
  scrub(chunks: Iterable<string>, options?: StreamOptions): Scrubbed<Generator<string, void>>;
  scrub(chunks: Iterable<string> | AsyncIterable<string>, options?: StreamOptions): unknown {
    return scrubIterable(this.scrubber(options), chunks);
  }

  /** Scrubs one reply in a web stream of strings. A cut cancels the source. */
  scrubStream(options?: StreamOptions): Scrubbed<TransformStream<string, string>> {
    return scrubTransform(this.scrubber(options));
  }

  /** @internal For the adapters: the reply to a checked conversation, or to unchecked messages. */
  openTurn<Item>(to: Conversation<unknown> | unknown[], options: StreamOptions): Turn<Item> {
    const dialogue = Array.isArray(to)
      ? new ConversationCheck(this.#parts, to, options).dialogue
      : dialogueOf(to);
    return new Turn(this.#parts, options, dialogue);
  }

  /** Filters the bytes of one OpenAI-compatible chat completion stream. A cut cancels the source. */
  filterSse(options: StreamOptions = {}): SseFilter {
    return sseTransform(this.#parts, expectOptions(options, STREAM_OPTIONS));
  }

  /** Puts the whole gate in front of `inner`, for an OpenAI, Anthropic or Gemini client. */
  wrapFetch(inner: Fetch, options: WireOptions = {}): Fetch {
    return guardedFetch(this.#parts, inner, options);
  }

  /** The text, with a marker such as `[card]` in place of each match of a `redact` rule. */
  redact(text: string): string {
    return call(this.#parts.engine, "gate.redact", { text: expectString("text", text) });
  }

  /** Runs every rule's examples through this engine. */
  selfTest(): SelfTest {
    const { dead_rules, failures, ...counts } = call<WireSelfTest>(
      this.#parts.engine,
      "gate.self_test",
      {},
    );
    return {
      ...counts,
      deadRules: dead_rules,
      failures: failures.map(({ must_match, ...failure }) => ({
        ...failure,
        mustMatch: must_match,
      })),
    };
  }

  /** Frees its memory now, without waiting for the garbage collector. */
  dispose(): void {
    this.#parts.engine.dispose();
  }

  #check(side: Side, text: string, options: CheckOptions | undefined): Verdict {
    const { engine, auditor } = this.#parts;
    const started = auditor === undefined ? 0 : performance.now();
    const verdict = engine.check(side === "reply", expectString("text", text), localeOf(options));
    if (auditor !== undefined || verdict.decision === "block")
      this.#report(side, verdict, text, started, options);
    return verdict;
  }

  async #checkAsync(side: Side, text: string, options: CheckOptions | undefined): Promise<Verdict> {
    const started = performance.now();
    const { engine, secondOpinion } = this.#parts;
    const locale = localeOf(options);
    let verdict = engine.check(side === "reply", expectString("text", text), locale);
    if (secondOpinion) verdict = await secondOpinion.apply(verdict, side, text, locale);
    this.#report(side, verdict, text, started, options);
    return verdict;
  }

  /** Tells the audit sink and staff. */
  #report(
    side: Side,
    verdict: Verdict,
    text: string,
    started: number,
    options: CheckOptions | undefined,
  ): void {
    const [elapsedMs, context] = [performance.now() - started, options?.context];
    this.#parts.auditor?.record({ check: "text", side, verdict, text, elapsedMs, context });
    this.#parts.handoffs?.sendText({ verdict, side, text, locale: localeOf(options) }, context);
  }
}
