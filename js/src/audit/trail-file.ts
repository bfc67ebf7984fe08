import { type Files, nodeProcess } from "../io/host.js";
import { PartlyWrittenError } from "./queue.js";

const NEWLINE = 10;

/**
 * A file that is opened for each batch, so that it can be rotated and a failure does not last. Writes
 * are synchronous, so that none is half-way when the process exits.
 */
export class TrailFile {
  /** Whether the last line may be unfinished, so that the next would be lost with it. */
  #mayBeTorn = true;

  private constructor(
    private readonly files: Files,
    private readonly path: string,
  ) {}

  /** Nothing if this runtime has no files, or if `path` is a pipe or the like, which could block. */
  static at(path: string): TrailFile | undefined {
    const files = nodeProcess?.getBuiltinModule?.("node:fs");
    const whole = nodeProcess?.getBuiltinModule?.("node:path").resolve(path);
    if (!files || !whole || files.statSync(whole, { throwIfNoEntry: false })?.isFile() === false)
      return undefined;
    return new TrailFile(files, whole);
  }

  /** Throws unless the file can be written. */
  create(): void {
    this.files.closeSync(this.files.openSync(this.path, "a"));
  }

  append(lines: string): void {
    const start = this.#mayBeTorn && this.#endsMidLine() ? "\n" : "";
    const bytes = new TextEncoder().encode(start + lines);
    const file = this.files.openSync(this.path, "a");
    let done = 0;
    try {
      while (done < bytes.length) done += this.files.writeSync(file, bytes, done);
    } catch (cause) {
      const whole = bytes.subarray(start.length, done).filter((byte) => byte === NEWLINE);
      throw new PartlyWrittenError(whole.length, cause);
    } finally {
      this.#mayBeTorn = done < bytes.length;
      this.files.closeSync(file);
    }
  }

  #endsMidLine(): boolean {
    const last = Uint8Array.of(NEWLINE);
    const size = this.files.statSync(this.path, { throwIfNoEntry: false })?.size;
    if (!size) return false;
    let file: number | undefined;
    try {
      file = this.files.openSync(this.path, "r");
      this.files.readSync(file, last, 0, 1, size - 1);
    } catch {
      // It may only be appended to.
    } finally {
      if (file !== undefined) this.files.closeSync(file);
    }
    return last[0] !== NEWLINE;
  }
}
