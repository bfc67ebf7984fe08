import type { Conversation } from "../api/conversation.js";
import type { Gate } from "../api/gate.js";
import type { CheckOptions, ConversationOptions, Release } from "../gate/options.js";
import type { CallParams, Message, Metadata, Part } from "./protocol.js";
import { ReplyText } from "./reply-text.js";

/** A `Gate` of either backend. */
export type AnyGate = Pick<
  Gate,
  | "mode"
  | "onUnchecked"
  | "checkMessagesAsync"
  | "checkReply"
  | "checkReplyAsync"
  | "checkToolCall"
  | "scrubber"
>;

export interface MiddlewareOptions extends ConversationOptions {
  /**
   * By default reasoning is dropped. With `check`, each block is held, and passed on if the reply rules
   * allow it: some providers need their reasoning back in the next step.
   */
  reasoning?: "drop" | "check" | undefined;
}

const JSON_ESCAPE = /\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])/g;

/** What the assistant has already said since the customer last spoke. */
function earlierText(prompt: readonly Message[]): string[] {
  return prompt
    .slice(prompt.findLastIndex(({ role }) => role === "user") + 1)
    .flatMap(({ role, content }) =>
      role === "assistant" && typeof content !== "string" ? content : [],
    )
    .flatMap(({ type, text }) => (type === "text" && text ? text : []));
}

/** One call of the model: what its generate and its stream form have in common. */
export class Step {
  /** What the model is called with, if `inputResponse` allows it to be. */
  readonly params: CallParams;
  readonly isShadow: boolean;
  readonly #gate: AnyGate;
  readonly #conversation: Conversation<Message>;
  readonly #checkOptions: CheckOptions;
  readonly #keepsReasoning: boolean;
  readonly #isJson: boolean;

  static async begin(
    gate: AnyGate,
    { reasoning, ...options }: MiddlewareOptions,
    params: CallParams,
  ) {
    const conversation = await gate.checkMessagesAsync(params.prompt, options);
    return new Step(gate, { reasoning, ...options }, params, conversation);
  }

  private constructor(
    gate: AnyGate,
    options: MiddlewareOptions,
    params: CallParams,
    conversation: Conversation<Message>,
  ) {
    this.params = { ...params, prompt: conversation.messages };
    this.isShadow = gate.mode === "shadow";
    this.#gate = gate;
    this.#conversation = conversation;
    this.#checkOptions = { locale: options.locale, context: options.context };
    this.#keepsReasoning = options.reasoning === "check";
    this.#isJson = params.responseFormat?.type === "json";
  }

  /** The safe response, if the customer's turn is blocked. */
  get inputResponse(): string | undefined {
    return this.#conversation.response ?? undefined;
  }

  /** JSON is held whole, since its escapes can hide a phrase until they are decoded. */
  openText(release: Release = this.#isJson ? "reply" : this.#conversation.release): ReplyText {
    return new ReplyText(
      this.#gate,
      { ...this.#checkOptions, release },
      earlierText(this.params.prompt),
    );
  }

  /** The safe response, if structured output says something blocked once its escapes are decoded. */
  checkEscapes(json: string): string | undefined {
    const decoded = this.#isJson
      ? json.replace(JSON_ESCAPE, (sequence) => JSON.parse(`"${sequence}"`))
      : json;
    return decoded === json
      ? undefined
      : (this.#gate.checkReply(decoded, this.#checkOptions).response ?? undefined);
  }

  /** The safe response, if a result's separate structured output is blocked. */
  async checkStructured(json: string | undefined): Promise<string | undefined> {
    if (json === undefined) return undefined;
    return (
      (await this.#gate.checkReplyAsync(json, this.#checkOptions)).response ??
      this.checkEscapes(json)
    );
  }

  /** The safe response, if the tool call is blocked. */
  checkToolCall({ toolName = "", input = "" }: Part): string | undefined {
    // Providers send no input at all for a tool that has no parameters.
    return (
      this.#gate.checkToolCall(toolName, input.trim() || "{}", this.#checkOptions).response ??
      undefined
    );
  }

  /** Whether a part that is neither text nor a tool call goes on. One of an unknown type does not. */
  admits(part: Part): boolean {
    if (this.isShadow) return true;
    switch (part.type) {
      case "stream-start":
      case "response-metadata":
      case "ping":
      case "tool-result":
      case "tool-approval-request":
        return true;
      case "reasoning":
        return this.#keepsReasoning && this.#allows(part.text);
      case "source":
        return this.#allows(part.title);
      case "file":
        return this.#gate.onUnchecked === "flag";
      default:
        return false;
    }
  }

  /** The provider's metadata without its log probabilities, which spell out words, and with ours. */
  metadata(blocked: boolean, provided: Metadata = {}): Metadata {
    const kept = Object.entries(provided).map(([provider, fields]) => {
      const { logprobs: _, ...rest } = { ...fields };
      return [provider, this.isShadow ? fields : rest];
    });
    return {
      ...Object.fromEntries(kept),
      paritygate: { blocked, healthRaised: this.#conversation.healthRaised },
    };
  }

  #allows(text: string | undefined): boolean {
    return !text || !this.#gate.checkReply(text, this.#checkOptions).blocked;
  }
}
