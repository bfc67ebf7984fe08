// What only Node, Bun and Deno offer. Nothing is imported, so that bundles for other runtimes still build.

/** The part of `node:fs` that the audit sink uses. */
export interface Files {
  openSync(path: string, flags: string): number;
  readSync(
    file: number,
    into: Uint8Array,
    offset: number,
    length: number,
    position: number,
  ): number;
  writeSync(file: number, bytes: Uint8Array, offset: number): number;
  closeSync(file: number): void;
  statSync(
    path: string,
    options: { throwIfNoEntry: false },
  ): { size: number; isFile(): boolean } | undefined;
}

/** The part of `node:fs/promises` that the policy refresher uses. */
export interface AsyncFiles {
  readFile(path: string): Promise<Uint8Array>;
  writeFile(path: string, bytes: Uint8Array): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  stat(path: string): Promise<{ size: number; mtimeMs: number }>;
}

interface Process {
  versions?: { node?: string };
  pid: number;
  on(event: "exit", listener: () => void): void;
  prependOnceListener(event: "SIGTERM", listener: () => void): void;
  listenerCount(event: "SIGTERM"): number;
  kill(pid: number, signal: "SIGTERM"): void;
  getBuiltinModule?(id: "node:fs"): Files;
  getBuiltinModule?(id: "node:fs/promises"): AsyncFiles;
  getBuiltinModule?(id: "node:path"): { resolve(path: string): string };
}

const { process } = globalThis as { process?: Process };

/** Next's edge sandbox has a `process` too, whose methods throw. */
export const nodeProcess = process?.versions?.node ? process : undefined;
