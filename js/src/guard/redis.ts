import { expectOptions, expectPositive, wrongType } from "../ffi/arguments.js";
import { withDeadline } from "../io/deadline.js";
import type { ReplayStore } from "./signing.js";

/** A connected client of the `redis` or the `ioredis` package. */
export type RedisClient =
  | { call(command: string, ...args: string[]): PromiseLike<unknown> }
  | { sendCommand(command: string[]): PromiseLike<unknown> };

type Send = (command: string, ...args: string[]) => PromiseLike<unknown>;

function senderOf(client: RedisClient): Send {
  if (typeof client !== "object" || client === null) throw wrongType("client", "an object", client);
  // An ioredis client has a `sendCommand` too, which takes an object of its own.
  if ("call" in client) return (...command) => client.call(...command);
  // The cluster and sentinel clients of `redis` take other arguments before the command.
  const isSingle = !("masters" in client || "getMasterNode" in client);
  if (isSingle && "sendCommand" in client) return (...command) => client.sendCommand(command);
  throw wrongType("client", "from ioredis, or from createClient of the redis package", client);
}

export interface RedisReplayStoreOptions {
  /** Goes before every key. By default, `paritygate:replay:`. */
  prefix?: string | undefined;
  /** Milliseconds to wait for Redis before refusing the call. By default, 1000. */
  timeout?: number | undefined;
}

/** Lets many instances refuse each other's replays: `new Verifier(secrets, { replayStore })`. */
export class RedisReplayStore implements ReplayStore {
  readonly #send: Send;
  readonly #prefix: string;
  readonly #timeoutMs: number;

  constructor(client: RedisClient, options: RedisReplayStoreOptions = {}) {
    const { prefix = "paritygate:replay:", timeout = 1000 } = expectOptions(options, [
      "prefix",
      "timeout",
    ]);
    this.#send = senderOf(client);
    this.#prefix = prefix;
    this.#timeoutMs = expectPositive("timeout", timeout);
  }

  async remember(key: string, ttlSeconds: number): Promise<boolean> {
    const set = () => this.#send("SET", this.#prefix + key, "1", "NX", "EX", String(ttlSeconds));
    // A disconnected client queues its commands, and would otherwise keep the caller waiting.
    return String(await withDeadline(this.#timeoutMs, set)) === "OK";
  }
}
