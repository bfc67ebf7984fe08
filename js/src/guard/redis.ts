import { expectOptions, expectPositive, wrongType } from "../ffi/arguments.js";
import { withDeadline } from "../io/deadline.js";
import type { ReplayStore } from "./signing.js";

/** A connected client of the `redis` package. */
export interface RedisClient {
  sendCommand(command: string[]): PromiseLike<unknown>;
}

export interface RedisReplayStoreOptions {
  /** Goes before every key. By default, `paritygate:replay:`. */
  prefix?: string | undefined;
  /** Milliseconds to wait for Redis before refusing the call. By default, 1000. */
  timeout?: number | undefined;
}

/** Lets many instances refuse each other's replays: `new Verifier(secrets, { replayStore })`. */
export class RedisReplayStore implements ReplayStore {
  readonly #client: RedisClient;
  readonly #prefix: string;
  readonly #timeoutMs: number;

  constructor(client: RedisClient, options: RedisReplayStoreOptions = {}) {
    const { prefix = "paritygate:replay:", timeout = 1000 } = expectOptions(options, [
      "prefix",
      "timeout",
    ]);
    if (typeof client?.sendCommand !== "function")
      throw wrongType("client", "a client of the redis package", client);
    this.#client = client;
    this.#prefix = prefix;
    this.#timeoutMs = expectPositive("timeout", timeout);
  }

  async remember(key: string, ttlSeconds: number): Promise<boolean> {
    const command = ["SET", this.#prefix + key, "1", "NX", "EX", String(ttlSeconds)];
    // A disconnected client queues its commands, and would otherwise keep the caller waiting.
    return (
      String(await withDeadline(this.#timeoutMs, () => this.#client.sendCommand(command))) === "OK"
    );
  }
}
