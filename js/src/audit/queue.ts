import { expectPositive } from "../ffi/arguments.js";
import type { AuditEvent } from "../gate/events.js";
import { withDeadline } from "../io/deadline.js";
import { watchEndings } from "./endings.js";

export interface SinkOptions {
  /** How many events may wait. Further ones are lost. By default, 10,000. */
  maxQueued?: number | undefined;
  /** The most events in one write. By default, 500. */
  batchSize?: number | undefined;
  /** Milliseconds for which an event waits for others to join its batch. By default, 200. */
  interval?: number | undefined;
  /** Milliseconds after which a write counts as failed. By default, 5000. */
  timeout?: number | undefined;
  /** Told why a batch was lost. By default, the first failure in a row goes to `console.error`. */
  onError?: ((error: unknown) => void) | undefined;
}

/** @internal */
export const SINK_OPTIONS = ["maxQueued", "batchSize", "interval", "timeout", "onError"] as const;

/** @internal A write failed after the first `count` events of its batch. */
export class PartlyWrittenError extends Error {
  constructor(
    readonly count: number,
    cause: unknown,
  ) {
    super("a batch was written in part", { cause });
  }
}

/** A sink that only enqueues while a check runs, and writes batches afterwards, in order. */
export abstract class QueuedSink {
  /** The sinks that have events in hand. It is made with the first event, and so are the hooks. */
  static #busy: Set<QueuedSink> | undefined;
  readonly #maxQueued: number;
  readonly #batchSize: number;
  readonly #intervalMs: number;
  readonly #timeoutMs: number;
  readonly #onError: SinkOptions["onError"];
  readonly #waiting: AuditEvent[] = [];
  #beingWritten = 0;
  #lost = 0;
  #lostAtFlush = 0;
  #isFailing = false;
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
    if (this.#waiting.length + this.#beingWritten >= this.#maxQueued) {
      this.#lost++;
      return;
    }
    this.#waiting.push(event);
    this.#timer ??= setTimeout(() => this.#drain(), this.#intervalMs);
    if (!QueuedSink.#busy) {
      const busy = new Set<QueuedSink>();
      QueuedSink.#busy = busy;
      watchEndings({
        soon: () => Promise.all(Array.from(busy, (sink) => sink.#drain())),
        now() {
          for (const sink of busy) sink.#exit();
        },
      });
    }
    QueuedSink.#busy.add(this);
  }

  /**
   * Resolves once every event so far is written or counted as lost, to whether all since the last
   * flush were written. It never rejects.
   */
  async flush(): Promise<boolean> {
    const lostBefore = this.#lostAtFlush;
    await this.#drain();
    this.#lostAtFlush = this.#lost;
    return this.#lost === lostBefore;
  }

  protected abstract write(batch: readonly AuditEvent[]): unknown;

  /** Runs before a batch leaves the queue. */
  protected ready(): unknown {
    return undefined;
  }

  /** The process is ending. Nothing asynchronous will run, nor confirm the events `underWay`. */
  protected writeAtExit(events: readonly AuditEvent[], underWay: number): void {
    throw new Error(`the process exited before ${events.length + underWay} events were flushed`);
  }

  #drain(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#written = this.#written.then(() => this.#writeWaiting());
    return this.#written;
  }

  async #writeWaiting(): Promise<void> {
    let left = this.#waiting.length;
    try {
      while (left > 0) {
        await withDeadline(this.#timeoutMs, () => this.ready());
        const batch = this.#waiting.splice(0, Math.min(left, this.#batchSize));
        this.#beingWritten = batch.length;
        await withDeadline(this.#timeoutMs, () => this.write(batch));
        left -= batch.length;
        this.#beingWritten = 0;
        this.#isFailing = false;
      }
    } catch (error) {
      // The later batches go too: waiting out a timeout for each would stall a Lambda's flush.
      this.#waiting.splice(0, left - this.#beingWritten);
      this.#beingWritten = 0;
      this.#lose(left, error);
    }
    if (this.#waiting.length === 0) QueuedSink.#busy?.delete(this);
  }

  #exit(): void {
    const events = this.#waiting.splice(0);
    try {
      if (events.length + this.#beingWritten > 0) this.writeAtExit(events, this.#beingWritten);
    } catch (error) {
      // This is reported even if an earlier failure has been.
      this.#isFailing = false;
      this.#lose(events.length + this.#beingWritten, error);
    }
  }

  #lose(tried: number, error: unknown): void {
    const { count, cause } =
      error instanceof PartlyWrittenError ? error : { count: 0, cause: error };
    this.#lost += tried - count;
    const report = async () => {
      if (this.#onError) await this.#onError(cause);
      else if (!this.#isFailing)
        console.error(`paritygate: an audit sink is losing events: ${cause}`);
    };
    report().catch(() => {});
    this.#isFailing = true;
  }
}
