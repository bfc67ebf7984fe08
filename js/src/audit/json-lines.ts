import { expectOptions, wrongType } from "../ffi/arguments.js";
import type { AuditEvent } from "../gate/events.js";
import { QueuedSink, SINK_OPTIONS, type SinkOptions } from "./queue.js";

/** A Node.js writable stream, such as `process.stdout` or one from `fs.createWriteStream`. */
export interface LineWriter {
  write(text: string, done: (error?: Error | null) => void): unknown;
  on(event: "error", listener: () => void): unknown;
}

/** Writes one event a line, in the form that `paritygate audit` reads. */
export class JsonLinesSink extends QueuedSink {
  readonly #stream: LineWriter;

  constructor(stream: LineWriter, options: SinkOptions = {}) {
    super(expectOptions(options, SINK_OPTIONS));
    if (typeof stream?.write !== "function") {
      throw wrongType(
        "stream",
        'a writable stream, such as createWriteStream(path, { flags: "a" })',
        stream,
      );
    }
    this.#stream = stream;
    // A full disk must not end the process. The write that fails reports it.
    stream.on("error", () => {});
  }

  protected write(batch: readonly AuditEvent[]): Promise<void> {
    const lines = batch.map((event) => `${JSON.stringify(event)}\n`).join("");
    return new Promise((resolve, reject) => {
      this.#stream.write(lines, (error) => (error ? reject(error) : resolve()));
    });
  }
}
