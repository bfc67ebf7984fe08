import type { Gate } from "../api/gate.js";
import type { Cut, Output } from "../turn/turn.js";
import { noObjectError } from "./blocked-error.js";
import {
  type CallParams,
  ending,
  type Metadata,
  type Model,
  type Part,
  reasonOf,
  type StreamResult,
} from "./protocol.js";
import { type MiddlewareOptions, Step } from "./step.js";

/** Takes the place of the provider's metadata on a block, which may point to the uncut text. */
const CUT = { paritygate: { cut: true } };

/** The parts that say the response, if there is a cut, and close the blocks that are `open`. */
function closing(open: string[], cut: Cut | undefined, isJson: boolean): Part[] {
  const parts: Part[] = [];
  if (cut) {
    // A page that expects JSON sees nothing of any other text.
    const delta = isJson ? JSON.stringify(cut.response) : cut.text;
    if (open.length === 0) parts.push({ type: "text-start", id: "paritygate" });
    if (open.length === 0) open.push("paritygate");
    parts.push({ type: "text-delta", id: open.at(-1) as string, delta });
  }
  for (const id of open) parts.push({ type: "text-end", id, providerMetadata: CUT });
  if (cut && isJson) parts.push({ type: "error", error: noObjectError(cut) });
  return parts;
}

/** Takes the model's parts one at a time, and answers with those that may go on. */
class StreamCodec {
  readonly #step: Step;
  readonly #model: Model;
  /** The id of each block of text, by its number in the turn. */
  readonly #ids: string[] = [];
  readonly #open = new Set<string>();
  /** Deltas are split anew, so the metadata that came with one goes with the end of its block. */
  readonly #signatures = new Map<string, Metadata>();
  readonly #reasoning = new Map<string | undefined, Part>();

  constructor(step: Step, model: Model) {
    this.#step = step;
    this.#model = model;
  }

  async push(part: Part): Promise<Part[]> {
    if (part.type === "finish") return this.finish(part);
    if (part.type === "error") return this.fail(part.error);
    const parts = this.#encode(this.#decode(part));
    return this.#step.turn.cut ? [...parts, ...this.#end("content-filter")] : parts;
  }

  /** The model has ended its step, with a `finish` part or without. */
  async finish(part?: Part): Promise<Part[]> {
    const { turn } = this.#step;
    const reason = part && reasonOf(part);
    if (reason === "error") turn.abort();
    const parts = this.#encode(await turn.finish(reason === "length"));
    if (turn.cut) return [...parts, ...this.#end("content-filter", part?.usage)];
    if (reason === "error") parts.push(...closing([...this.#open], undefined, false));
    if (part) parts.push({ ...part, providerMetadata: this.#step.metadata(part.providerMetadata) });
    return parts;
  }

  /** Ends the step with an error part. Left to itself, a broken stream would skip `onFinish`. */
  fail(error: unknown): Part[] {
    this.#step.turn.abort();
    const parts = this.#end("error");
    parts.splice(-1, 0, { type: "error", error });
    return parts;
  }

  #decode(part: Part): Output<Part>[] {
    const { turn, isShadow } = this.#step;
    const { type, id = "", delta, providerMetadata } = part;
    if (type === "text-delta") {
      if (this.#ids.at(-1) !== id) this.#ids.push(id);
      if (providerMetadata) this.#signatures.set(id, providerMetadata);
      return turn.feed({ input: "text", block: this.#ids.length - 1, text: delta });
    }
    if (type === "text-end" && !providerMetadata && this.#signatures.has(id)) {
      return this.#step.add({ ...part, providerMetadata: this.#signatures.get(id) });
    }
    if (isShadow || !/^reasoning-(start|delta|end)$/.test(type)) return this.#step.add(part);
    const before = this.#reasoning.get(id);
    const whole = {
      type: "reasoning",
      id,
      text: (before?.text ?? "") + (delta ?? ""),
      providerMetadata: providerMetadata ?? before?.providerMetadata,
    };
    this.#reasoning.set(id, whole);
    if (type !== "reasoning-end") return [];
    this.#reasoning.delete(id);
    return this.#step.add(whole);
  }

  #encode(output: Output<Part>[]): Part[] {
    return output.flatMap((each): Part[] => {
      if (each.kind === "text") {
        return [{ type: "text-delta", id: this.#ids[each.block] as string, delta: each.text }];
      }
      const [part] = each.kind === "item" ? [each.item] : this.#step.withheld(each.item);
      if (!part) return [];
      const { type, id = "", text: delta = "", providerMetadata } = part;
      if (type === "text-start") this.#open.add(id);
      if (type === "text-end") this.#open.delete(id);
      if (type !== "reasoning") return [part];
      return [
        { type: "reasoning-start", id, providerMetadata },
        ...(delta ? [{ type: "reasoning-delta", id, delta }] : []),
        { type: "reasoning-end", id, providerMetadata },
      ];
    });
  }

  /** `usage` is known only if the model's own `finish` came. */
  #end(reason: "content-filter" | "error", usage?: unknown): Part[] {
    const end = ending(this.#model, reason);
    const providerMetadata = this.#step.metadata();
    return [
      ...closing([...this.#open], this.#step.turn.cut, this.#step.isJson),
      { type: "finish", ...end, usage: usage ?? end.usage, providerMetadata },
    ];
  }
}

export async function guardStream(
  gate: Gate,
  options: MiddlewareOptions,
  model: Model,
  params: CallParams,
): Promise<StreamResult> {
  const step = await Step.begin(gate, options, params);
  if (!(step instanceof Step)) {
    const parts = [
      { type: "stream-start", warnings: [] },
      ...closing([], step.cut, params.responseFormat?.type === "json"),
      { type: "finish", ...ending(model, "content-filter", 0), providerMetadata: step.metadata },
    ];
    const start = (controller: ReadableStreamDefaultController<Part>) => {
      for (const part of parts) controller.enqueue(part);
      controller.close();
    };
    return { stream: new ReadableStream({ start }) };
  }

  const { turn } = step;
  const result = await Promise.resolve(model.doStream(step.params)).catch((error) => {
    turn.abort();
    throw error;
  });
  const upstream = result.stream.getReader();
  const codec = new StreamCodec(step, model);

  async function next(): Promise<Part[]> {
    try {
      const { done, value } = await upstream.read();
      if (turn.isOver) return [];
      return await (done ? codec.finish() : codec.push(value));
    } catch (error) {
      const parts = codec.fail(error);
      // The SDK knows an abort by its error, and reports it in its own way.
      if (params.abortSignal?.aborted) throw error;
      return parts;
    }
  }

  const stream = new ReadableStream<Part>({
    async pull(controller) {
      let parts: Part[] = [];
      while (parts.length === 0 && !turn.isOver) parts = await next();
      for (const part of parts) controller.enqueue(part);
      if (!turn.isOver) return;
      // Cancelling a stream that has already failed rejects with an error that has been reported.
      upstream.cancel().catch(() => {});
      controller.close();
    },
    cancel(reason) {
      turn.abort();
      return upstream.cancel(reason);
    },
  });
  return { ...result, stream };
}
