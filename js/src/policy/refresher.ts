import { expectOptions, expectPositive } from "../ffi/arguments.js";
import { call } from "../ffi/core.js";
import { coreOf, type Policy, type PublicKeys, signedUpdate } from "./policy.js";
import { files, type Read, read } from "./source.js";

export interface RefresherOptions {
  /** A file in which the last good policy outlasts a restart. */
  cache?: string | undefined;
  /** Milliseconds between polls. By default, 60,000. */
  interval?: number | undefined;
  /** Milliseconds that one may take. By default, 10,000. */
  timeout?: number | undefined;
}

const isSame = (a: Uint8Array, b: Uint8Array) =>
  a.length === b.length && a.every((byte, index) => byte === b[index]);

/** Polls a file or URL for what `paritygate policy sign` wrote, and keeps the last good policy when it cannot. */
export class PolicyRefresher<T> {
  /** Why the last poll failed, if it did. */
  lastError: unknown;
  #held: { policy: Policy; signed: Uint8Array; built: T } | undefined;
  #conditions: Read["conditions"] = {};
  #confirmed = 0;
  #polling: Promise<boolean> | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;

  private constructor(
    private readonly source: string,
    private readonly publicKeys: PublicKeys,
    private readonly build: (policy: Policy) => T,
    private readonly cache: string | undefined,
    private readonly interval: number,
    private readonly timeout: number,
  ) {}

  /**
   * Rejects if neither the source nor the cache gives a good policy. `build` makes what `current`
   * holds from each new one: a gate, or a client around one.
   */
  static async start<T>(
    source: string | URL,
    publicKeys: PublicKeys,
    build: (policy: Policy) => T,
    options: RefresherOptions = {},
  ): Promise<PolicyRefresher<T>> {
    const { cache, interval, timeout } = expectOptions(options, ["cache", "interval", "timeout"]);
    const refresher = new PolicyRefresher(
      String(source),
      publicKeys,
      build,
      cache,
      expectPositive("interval", interval ?? 60_000),
      expectPositive("timeout", timeout ?? 10_000),
    );
    // A missing or damaged cache only leaves the source to start from.
    if (cache) await refresher.#restore(files(), cache).catch(() => {});
    await refresher.refresh();
    if (!refresher.#held) throw refresher.lastError;
    const timer = setInterval(() => refresher.refresh(), refresher.interval);
    (timer as { unref?(): void }).unref?.();
    refresher.#timer = timer;
    return refresher;
  }

  /** Read it once for each turn, so that the turn finishes on the policy that it began with. */
  get current(): T {
    return this.#held?.built as T;
  }

  /** Polls now. False means that the last good policy stays, and `lastError` says why. */
  refresh(): Promise<boolean> {
    this.#polling ??= this.#poll().finally(() => {
      this.#polling = undefined;
    });
    return this.#polling;
  }

  /** Stops polling. `current` goes on working, and grows stale. */
  close(): void {
    clearInterval(this.#timer);
  }

  async #restore(disk: ReturnType<typeof files>, cache: string): Promise<void> {
    this.#confirmed = Math.floor((await disk.stat(cache)).mtimeMs);
    this.#adopt(await disk.readFile(cache));
  }

  async #poll(): Promise<boolean> {
    try {
      const { signed, conditions } = await read(this.source, this.#conditions, this.timeout);
      if (signed && !(this.#held && isSame(signed, this.#held.signed))) this.#adopt(signed);
      this.#conditions = conditions;
      this.#confirmed = Date.now();
      this.#confirm(Math.ceil(this.#confirmed + 2 * this.interval + this.timeout));
      this.lastError = undefined;
    } catch (error) {
      if (this.#held && !this.lastError)
        console.warn(`paritygate: the policy was not refreshed, and the last one stays: ${error}`);
      this.#confirm(0);
      this.lastError = error;
      return false;
    }
    await this.#save().catch((error) =>
      console.warn(`paritygate: the policy was not cached: ${error}`),
    );
    return true;
  }

  #adopt(signed: Uint8Array): void {
    const policy = signedUpdate(signed, this.publicKeys, this.#held?.policy);
    this.#held = { policy, signed, built: this.build(policy) };
  }

  #confirm(trustedUntil: number): void {
    const fields = { time_ms: this.#confirmed, trusted_until_ms: trustedUntil };
    if (this.#held) call(coreOf(this.#held.policy), "policy.confirm", fields);
  }

  /** The file's time is when the policy was last confirmed. */
  async #save(): Promise<void> {
    if (!(this.cache && this.#held)) return;
    const draft = `${this.cache}.${crypto.randomUUID()}`;
    await files().writeFile(draft, this.#held.signed);
    await files().rename(draft, this.cache);
  }
}
