import { expectOptions, wrongType } from "../ffi/arguments.js";
import type { AuditEvent } from "../gate/events.js";
import { QueuedSink, SINK_OPTIONS, type SinkOptions } from "./queue.js";
import { TrailFile } from "./trail-file.js";

/** A Node.js writable stream, such as `process.stdout` or one from `fs.createWriteStream`. */
export interface LineWriter {
  write(text: string, done: (error?: Error | null) => void): unknown;
  on(event: "error", listener: () => void): unknown;
  readonly path?: unknown;
  /** A file's stream has yet to open it, and may empty it when it does. */
  readonly pending?: boolean;
}

const linesOf = (batch: readonly AuditEvent[]) =>
  batch.map((event) => `${JSON.stringify(event)}\n`).join("");

/** Writes one event a line, in the form that `paritygate audit` reads. */
export class JsonLinesSink extends QueuedSink {
  readonly #file: TrailFile | undefined;
  readonly #stream: LineWriter | undefined;
  #mayBeTorn = false;

  /** `destination` is a file's path, or a stream. */
  constructor(destination: string | LineWriter, options: SinkOptions = {}) {
    super(expectOptions(options, SINK_OPTIONS));
    if (typeof destination === "string") {
      this.#file = TrailFile.at(destination);
      if (!this.#file)
        throw new TypeError(
          "a path must name a regular file, on Node 20.16 or later; or pass a stream",
        );
      // A wrong path fails now, at start-up, and not as a count of lost events.
      this.#file.create();
    } else if (typeof destination?.write === "function") {
      this.#stream = destination;
      // A full disk must not end the process. The write that fails reports it.
      destination.on("error", () => {});
      // A file's stream ends at its first error, and goes on writing to a file that was rotated away.
      if (typeof destination.path === "string") this.#file = TrailFile.at(destination.path);
    } else throw wrongType("destination", "a path or a writable stream", destination);
  }

  protected async write(batch: readonly AuditEvent[]): Promise<void> {
    if (!this.#file) return this.#send(linesOf(batch));
    this.#file.append(linesOf(batch));
  }

  protected override async ready(): Promise<void> {
    if (this.#file && this.#stream?.pending) await this.#send("").catch(() => {});
  }

  protected override writeAtExit(events: readonly AuditEvent[]): void {
    if (this.#file) this.#file.append(linesOf(events));
    // Standard output is written at once. No other stream can be waited for.
    else this.#send(linesOf(events)).catch(() => {});
  }

  #send(lines: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#stream?.write((this.#mayBeTorn ? "\n" : "") + lines, (error) => {
        this.#mayBeTorn = Boolean(error);
        if (error) reject(error);
        else resolve();
      });
    });
  }
}
