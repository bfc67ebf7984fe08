import { Outbox } from "./outbox.js";
import { endedInError, ending, type Model, type Part, type StreamResult } from "./protocol.js";
import type { ReplyText } from "./reply-text.js";
import type { Step } from "./step.js";

/** Takes the model's parts one at a time, and answers with those that may go on. */
class StreamGuard {
  /** True once the step has been ended: read no more. */
  isDone = false;
  readonly #step: Step;
  readonly #model: Model;
  readonly #text: ReplyText;
  readonly #outbox = new Outbox();
  readonly #reasoning = new Map<string | undefined, Part[]>();

  constructor(step: Step, model: Model) {
    this.#step = step;
    this.#model = model;
    this.#text = step.openText();
  }

  async push(part: Part): Promise<Part[]> {
    switch (part.type) {
      case "finish":
        return this.finish(part);
      case "error":
        return this.fail(part.error);
      case "text-start":
      case "text-end":
        this.#outbox.add(part);
        break;
      case "text-delta":
        this.#text.push(part.id, part.delta as string);
        this.#outbox.add(part);
        break;
      case "tool-call": {
        const response = this.#step.checkToolCall(part);
        if (response !== undefined) return this.#cut(response);
        this.#outbox.add(part);
        break;
      }
      default:
        if (part.type.startsWith("reasoning-") && !this.#step.isShadow) this.#holdReasoning(part);
        else if (this.#step.admits(part)) this.#outbox.add(part);
    }
    const cleared = this.#outbox.take(this.#text.cleared);
    const { response } = this.#text;
    return response === undefined ? cleared : [...cleared, ...this.#cut(response)];
  }

  /** The model has ended its step, with a `finish` part or without. */
  async finish(part?: Part): Promise<Part[]> {
    this.isDone = true;
    const finish = part
      ? [{ ...part, providerMetadata: this.#step.metadata(false, part.providerMetadata) }]
      : [];
    if (part && endedInError(part)) {
      this.abort();
      return [...this.#outbox.close(), ...finish];
    }
    await this.#text.finish();
    const { cleared, response, text } = this.#text;
    if (response !== undefined)
      return [...this.#outbox.take(cleared), ...this.#cut(response, part)];
    const hidden = this.#step.checkEscapes(text);
    return hidden === undefined ? [...this.#outbox.takeAll(), ...finish] : this.#cut(hidden, part);
  }

  /** Ends the step with an error part. Left to itself, a broken stream would skip `onFinish`. */
  fail(error: unknown): Part[] {
    this.abort();
    const finish = {
      type: "finish",
      ...ending(this.#model, "error"),
      providerMetadata: this.#step.metadata(false),
    };
    return [...this.#outbox.close(), { type: "error", error }, finish];
  }

  abort(): void {
    this.isDone = true;
    this.#text.abort();
  }

  /** `finish` is the model's own, if it came, and then its usage is known. */
  #cut(response: string, finish?: Part): Part[] {
    this.abort();
    const end = ending(this.#model, "content-filter");
    const providerMetadata = this.#step.metadata(true);
    return [
      ...this.#outbox.close(response),
      { type: "finish", ...end, usage: finish?.usage ?? end.usage, providerMetadata },
    ];
  }

  #holdReasoning(part: Part): void {
    if (part.type === "reasoning-start") this.#reasoning.set(part.id, []);
    const block = this.#reasoning.get(part.id);
    block?.push(part);
    if (!block || part.type !== "reasoning-end") return;
    this.#reasoning.delete(part.id);
    const text = block.map(({ delta }) => delta ?? "").join("");
    if (this.#step.admits({ type: "reasoning", text }))
      for (const held of block) this.#outbox.add(held);
  }
}

function refusal(step: Step, model: Model, response: string): ReadableStream<Part> {
  return new ReadableStream({
    start(controller) {
      controller.enqueue({ type: "stream-start", warnings: [] });
      for (const part of new Outbox().close(response)) controller.enqueue(part);
      controller.enqueue({
        type: "finish",
        ...ending(model, "content-filter", 0),
        providerMetadata: step.metadata(true),
      });
      controller.close();
    },
  });
}

export async function guardStream(step: Step, model: Model): Promise<StreamResult> {
  if (step.inputResponse !== undefined) return { stream: refusal(step, model, step.inputResponse) };

  const result = await model.doStream(step.params);
  const upstream = result.stream.getReader();
  const guard = new StreamGuard(step, model);

  async function next(): Promise<Part[]> {
    try {
      const { done, value } = await upstream.read();
      if (guard.isDone) return [];
      return await (done ? guard.finish() : guard.push(value));
    } catch (error) {
      const parts = guard.fail(error);
      // The SDK knows an abort by its error, and reports it in its own way.
      if (step.params.abortSignal?.aborted) throw error;
      return parts;
    }
  }

  const stream = new ReadableStream<Part>({
    async pull(controller) {
      let parts: Part[] = [];
      while (parts.length === 0 && !guard.isDone) parts = await next();
      for (const part of parts) controller.enqueue(part);
      if (!guard.isDone) return;
      // Cancelling a stream that has already failed rejects with an error that has been reported.
      upstream.cancel().catch(() => {});
      controller.close();
    },
    cancel(reason) {
      guard.abort();
      return upstream.cancel(reason);
    },
  });
  return { ...result, stream };
}
