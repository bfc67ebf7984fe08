import type { Conversation } from "../api/conversation.js";
import type { Gate } from "../api/gate.js";
import type { ConversationOptions } from "../gate/options.js";
import type { Cut, Input, Output, Turn } from "../turn/turn.js";
import { earlierText, forProvider } from "./prompt.js";
import type { CallParams, Message, Metadata, Part } from "./protocol.js";

/** A `Gate` of either backend. */
export type AnyGate = Pick<Gate, "mode" | "checkMessages" | "checkMessagesAsync">;

export interface MiddlewareOptions extends ConversationOptions {
  /**
   * By default the customer sees no reasoning. With `check`, each block that the reply rules allow
   * is shown. Either way, a provider that needs its reasoning back gets it.
   */
  reasoning?: "drop" | "check" | undefined;
}

/** The parts that hold none of the model's words. */
const WORDLESS = [
  "stream-start",
  "response-metadata",
  "ping",
  "text-start",
  "text-end",
  "tool-result",
  "tool-approval-request",
];

/** One call of the model: what its generate and its stream form have in common. */
export class Step {
  readonly turn: Turn<Part>;
  readonly isShadow: boolean;
  readonly isJson: boolean;
  /** What the model is called with, if `refusal` allows it to be. */
  readonly params: CallParams;
  readonly #conversation: Conversation<Message>;
  readonly #showsReasoning: boolean;
  /** Hidden reasoning with no signature, which a provider wants back only with a tool call. */
  #unsigned = "";
  #callCount = 0;

  /** Gives the cut in place of a step, if the customer's turn is blocked. */
  static async begin(gate: Gate, options: MiddlewareOptions, params: CallParams) {
    const { reasoning: _, ...checkOptions } = options;
    const conversation = await gate.checkMessagesAsync(params.prompt, checkOptions);
    const { response, toolsRun, healthRaised } = conversation;
    if (response === null) return new Step(gate, options, params, conversation);
    const cut: Cut = { text: response, response, toolsRun, healthRaised };
    return { cut, metadata: { paritygate: report(conversation, cut) } };
  }

  private constructor(
    gate: Gate,
    { locale, context, reasoning }: MiddlewareOptions,
    params: CallParams,
    conversation: Conversation<Message>,
  ) {
    this.isShadow = gate.mode === "shadow";
    this.isJson = params.responseFormat?.type === "json";
    // The safe response could not follow half an object.
    const release = this.isJson ? "reply" : conversation.release;
    this.turn = gate.openTurn(conversation, { locale, context, release });
    const prompt = forProvider(conversation.messages, params.prompt, this.turn);
    this.params = { ...params, prompt };
    this.#conversation = conversation;
    this.#showsReasoning = this.isShadow || reasoning === "check";
    if (this.isJson) return;
    for (const text of earlierText(prompt)) this.turn.feed({ input: "earlier", text });
  }

  /** Gives the turn a whole part other than text. One of an unknown type goes no further. */
  add(part: Part): Output<Part>[] {
    const feed = (input: Input, item = part) => this.turn.feed(input, item);
    const { type, text = "", toolName: name } = part;
    if (type === "tool-call" && part.providerExecuted) {
      return feed({ input: "provider_call", name, text: part.input });
    }
    if (type === "tool-call") {
      const thought = { type: "reasoning", id: "paritygate-reasoning", text: this.#unsigned };
      this.#unsigned = "";
      return [
        ...(thought.text ? feed({ input: "pass" }, this.#sealed(thought)) : []),
        ...feed({ input: "tool_call", block: this.#callCount++, name, text: part.input }),
      ];
    }
    if (this.isShadow || WORDLESS.includes(type)) return feed({ input: "pass" });
    if (type === "source") return feed({ input: "aside", text: part.title });
    if (type === "file") return feed({ input: "unreadable" });
    if (type !== "reasoning") return [];
    if (this.#showsReasoning) return feed({ input: "reasoning", text });
    return this.withheld(part).flatMap((sealed) => feed({ input: "pass" }, sealed));
  }

  /** What may go on of a part whose words may not. */
  withheld(part: Part): Part[] {
    if (part.type !== "reasoning") return [];
    if (part.providerMetadata) return [this.#sealed(part)];
    this.#unsigned += part.text ?? "";
    return [];
  }

  /** The provider's metadata without its log probabilities, which spell out words, and with ours. */
  metadata(provided: Metadata = {}): Metadata {
    const { cut } = this.turn;
    const kept = Object.entries(cut ? {} : provided).map(([provider, fields]) => {
      const { logprobs: _, ...rest } = { ...fields };
      return [provider, this.isShadow ? fields : rest];
    });
    return { ...Object.fromEntries(kept), paritygate: report(this.#conversation, cut) };
  }

  #sealed({ text = "", providerMetadata = {}, ...part }: Part): Part {
    const sealed = this.turn.seal(text, JSON.stringify(providerMetadata));
    return { ...part, text: "", providerMetadata: { paritygate: { sealed } } };
  }
}

function report({ healthRaised, emergency }: Conversation<Message>, cut: Cut | undefined) {
  return {
    blocked: cut !== undefined,
    healthRaised: healthRaised || cut?.healthRaised === true,
    ...(emergency && { emergency }),
    ...(cut?.toolsRun.length && { toolsRun: cut.toolsRun }),
  };
}
