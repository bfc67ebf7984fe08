// What the middleware needs of the AI SDK's model specifications: v2, v3 and v4, for majors 5, 6 and 7.
// They are described here and not imported, so that one build serves all three.

export type Metadata = Record<string, Record<string, unknown>>;

/** A part of a stream or of a result. Which fields it has depends on its `type`. */
export interface Part {
  type: string;
  id?: string;
  delta?: string;
  text?: string;
  title?: string;
  toolName?: string;
  input?: string;
  providerExecuted?: boolean;
  finishReason?: string | { unified: string; raw?: undefined };
  usage?: unknown;
  error?: unknown;
  warnings?: unknown[];
  providerMetadata?: Metadata | undefined;
}

export interface PromptPart {
  type: string;
  text?: string;
  providerExecuted?: boolean;
  providerOptions?: Metadata | undefined;
}

export interface Message {
  role: string;
  content: string | readonly PromptPart[];
}

export interface CallParams {
  prompt: Message[];
  responseFormat?: { type: string } | undefined;
  abortSignal?: AbortSignal | undefined;
}

export interface GenerateResult {
  content: Part[];
  structuredOutputText?: string | undefined;
  finishReason: NonNullable<Part["finishReason"]>;
  usage: unknown;
  warnings: unknown[];
  providerMetadata?: Metadata | undefined;
  response?: { body?: unknown } | undefined;
}

export interface StreamResult {
  stream: ReadableStream<Part>;
}

export interface Model {
  specificationVersion: string;
  doGenerate(params: CallParams): PromiseLike<GenerateResult>;
  doStream(params: CallParams): PromiseLike<StreamResult>;
}

/** The fields that end a step. Each version silently misreads the other's. */
export function ending(
  { specificationVersion }: Model,
  reason: "content-filter" | "error",
  tokens?: 0,
) {
  if (specificationVersion === "v2") {
    return {
      finishReason: reason,
      usage: { inputTokens: tokens, outputTokens: tokens, totalTokens: tokens },
    };
  }
  return {
    finishReason: { unified: reason, raw: undefined },
    usage: { inputTokens: { total: tokens }, outputTokens: { total: tokens } },
  };
}

export function reasonOf({ finishReason }: { finishReason?: Part["finishReason"] }) {
  return typeof finishReason === "string" ? finishReason : finishReason?.unified;
}
