import { expectPositive } from "../ffi/arguments.js";
import type { AuditEvent } from "../gate/events.js";
import { withDeadline } from "../io/deadline.js";

export interface SinkOptions {
  /** How many events may wait. Further ones are lost. By default, 10,000. */
  maxQueued?: number | undefined;
  /** The most events in one write. By default, 500. */
  batchSize?: number | undefined;
  /** Milliseconds for which an event waits for others to join its batch. By default, 200. */
  interval?: number | undefined;
  /** Milliseconds after which a write counts as failed. By default, 5000. */
  timeout?: number | undefined;
  /** Told why a batch was lost. */
  onError?: ((error: unknown) => void) | undefined;
}

/** @internal */
export const SINK_OPTIONS = ["maxQueued", "batchSize", "interval", "timeout", "onError"] as const;

/** A sink that only enqueues while a check runs, and writes batches afterwards, in order. */
export abstract class QueuedSink {
  readonly #maxQueued: number;
  readonly #batchSize: number;
  readonly #intervalMs: number;
  readonly #timeoutMs: number;
  readonly #onError: SinkOptions["onError"];
  #waiting: AuditEvent[] = [];
  /** Events that are waiting or being written. */
  #pending = 0;
  #lost = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #written = Promise.resolve();

  constructor({
    maxQueued = 10_000,
    batchSize = 500,
    interval = 200,
    timeout = 5000,
    onError,
  }: SinkOptions) {
    this.#maxQueued = expectPositive("maxQueued", maxQueued);
    this.#batchSize = expectPositive("batchSize", batchSize);
    this.#intervalMs = expectPositive("interval", interval);
    this.#timeoutMs = expectPositive("timeout", timeout);
    this.#onError = onError;
  }

  /** How many events were dropped, because the queue was full or a write failed. */
  get lost(): number {
    return this.#lost;
  }

  record(event: AuditEvent): void {
    if (this.#pending >= this.#maxQueued) {
      this.#lost++;
      return;
    }
    this.#pending++;
    this.#waiting.push(event);
    this.#timer ??= setTimeout(() => this.flush(), this.#intervalMs);
  }

  /** Resolves once every event so far is written or counted as lost. It never rejects. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#written = this.#written.then(() => this.#writeWaiting());
    return this.#written;
  }

  protected abstract write(batch: readonly AuditEvent[]): unknown;

  async #writeWaiting(): Promise<void> {
    const events = this.#waiting;
    this.#waiting = [];
    let done = 0;
    try {
      for (; done < events.length; done += this.#batchSize) {
        const batch = events.slice(done, done + this.#batchSize);
        await withDeadline(this.#timeoutMs, () => this.write(batch));
      }
    } catch (error) {
      // The later batches go too: waiting out a timeout for each would stall a Lambda's flush.
      this.#lost += events.length - done;
      Promise.resolve(error)
        .then(this.#onError)
        .catch(() => {});
    }
    this.#pending -= events.length;
  }
}
