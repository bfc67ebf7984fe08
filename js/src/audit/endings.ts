import { nodeProcess } from "../io/host.js";

interface Endings {
  /** The process has been asked to end, and can wait for this. */
  soon(): Promise<unknown>;
  /** The process is ending, and nothing asynchronous will run. */
  now(): void;
}

/** Hears of the end of the process, and leaves the way that it ends as it was. */
export function watchEndings({ soon, now }: Endings): void {
  const process = nodeProcess;
  process?.on("exit", now);
  // It goes first and is gone by then, so that other listeners can tell whether they are alone.
  process?.prependOnceListener("SIGTERM", async () => {
    const isAlone = process.listenerCount("SIGTERM") === 0;
    await soon();
    if (!isAlone) return;
    // Any listener switches off the default, which is to end with no `exit` event.
    now();
    process.kill(process.pid, "SIGTERM");
  });
}
