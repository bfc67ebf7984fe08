// Standard Webhooks v1 signatures. The host gives the clock, the ids and the shared store.

import {
  type Binary,
  expectOptions,
  expectPositive,
  textOrBytes,
  wrongType,
} from "../ffi/arguments.js";
import type { CoreSession } from "../ffi/backend/types.js";
import { builtIn, call, callCore, prepare, Renewable } from "../ffi/core.js";
import { SignatureError } from "../ffi/errors.js";

/** A name that both ends agree on, or a route with its path and query exactly as sent. */
export type Scope = string | { method: string; path: string; query?: string | undefined };

export interface SignOptions {
  /** By default, a random one. */
  id?: string | undefined;
  /** In Unix seconds. By default, now. */
  timestamp?: number | Date | undefined;
  scope?: Scope | undefined;
}

export type SignedHeaders = Record<
  "webhook-id" | "webhook-timestamp" | "webhook-signature",
  string
>;

/** A Fetch `Headers`, a list of pairs, or an object such as Node's `request.headers`. */
export type HeadersLike =
  | Iterable<readonly [string, string]>
  | Readonly<Record<string, string | readonly string[] | undefined>>;

export interface VerifyOptions {
  /** In Unix seconds. By default, now. */
  now?: number | Date | undefined;
  scope?: Scope | undefined;
}

export interface Verified {
  readonly id: string;
  readonly timestamp: number;
}

/** Remembers calls on behalf of many instances. */
export interface ReplayStore {
  /** Stores `key` atomically, and answers whether it was new. */
  remember(key: string, ttlSeconds: number): PromiseLike<boolean>;
}

export interface VerifierOptions {
  /** How many fresh calls to remember in memory. When it is full, calls are refused. */
  capacity?: number | undefined;
  /** Takes the place of that memory, and needs `verifyAsync`. */
  replayStore?: ReplayStore | undefined;
}

interface Authentic extends Verified {
  replay_key: string;
  ttl_seconds: number;
}

function checkedSecrets(secrets: readonly string[]): string[] {
  if (!Array.isArray(secrets)) throw wrongType("secrets", "an array of strings", secrets);
  callCore("check_secrets", { secrets });
  return [...secrets];
}

function seconds(name: string, time: number | Date = new Date()): number {
  if (time instanceof Date) return Math.floor(time.getTime() / 1000);
  if (typeof time !== "number") throw wrongType(name, "Unix seconds or a Date", time);
  return Math.floor(time);
}

function scopeName(scope: Scope | undefined): string | undefined {
  return scope && typeof scope === "object" ? callCore("request_scope", scope) : scope;
}

function headerPairs(headers: HeadersLike): (readonly [string, string])[] {
  if (typeof headers !== "object" || headers === null)
    throw wrongType("headers", "an object", headers);
  if (Symbol.iterator in headers) return [...headers];
  return Object.entries(headers).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, String(value)] as const),
  );
}

export class Signer {
  readonly #secrets: readonly string[];

  /** Each `whsec_` secret adds a signature, so that keys can be rotated. */
  constructor(secrets: readonly string[]) {
    this.#secrets = checkedSecrets(secrets);
  }

  /** Returns the headers to send with exactly these bytes. */
  sign(body: string | Binary, options: SignOptions = {}): SignedHeaders {
    const { id, timestamp, scope } = expectOptions(options, ["id", "timestamp", "scope"]);
    const request = {
      secrets: this.#secrets,
      id: id ?? `msg_${crypto.randomUUID()}`,
      timestamp: seconds("timestamp", timestamp),
      scope: scopeName(scope),
    };
    return callCore("sign", request, textOrBytes("body", body));
  }
}

export class Verifier {
  readonly #session: Renewable<CoreSession>;
  readonly #store: ReplayStore | undefined;
  #newestSeen = -1;
  /** Calls up to this timestamp may have been in a memory that was lost or disposed. */
  #forgottenUpTo = -1;

  /** A call signed with any of the `whsec_` secrets is accepted. */
  constructor(secrets: readonly string[], options: VerifierOptions = {}) {
    const { capacity, replayStore } = expectOptions(options, ["capacity", "replayStore"]);
    const settings = { secrets: checkedSecrets(secrets), capacity };
    if (capacity !== undefined) expectPositive("capacity", capacity);
    this.#store = replayStore;
    this.#session = new Renewable(() => {
      this.#forgottenUpTo = this.#newestSeen;
      return prepare(builtIn.get().session(), "verifier.open", settings);
    });
  }

  /** Throws a `SignatureError` unless the raw body is signed, fresh and not seen before. */
  verify(body: string | Binary, headers: HeadersLike, options: VerifyOptions = {}): Verified {
    if (this.#store)
      throw new TypeError("a Verifier with a replayStore must be used through verifyAsync");
    const { id, timestamp } = this.#run("verifier.verify", body, headers, options);
    if (timestamp <= this.#forgottenUpTo) callCore("verifier.settle", { stored: null });
    this.#newestSeen = Math.max(this.#newestSeen, timestamp);
    return { id, timestamp };
  }

  /** As `verify`, through the store if there is one. A store that fails refuses the call. */
  async verifyAsync(
    body: string | Binary,
    headers: HeadersLike,
    options: VerifyOptions = {},
  ): Promise<Verified> {
    if (!this.#store) return this.verify(body, headers, options);
    const { id, timestamp, replay_key, ttl_seconds } = this.#run(
      "verifier.authenticate",
      body,
      headers,
      options,
    );
    let stored: boolean;
    try {
      stored = (await this.#store.remember(replay_key, ttl_seconds)) === true;
    } catch (cause) {
      throw new SignatureError("the replay store is unavailable", "replay_store_unavailable", {
        cause,
      });
    }
    callCore("verifier.settle", { stored });
    return { id, timestamp };
  }

  /** Frees its memory now. Calls that might repeat a forgotten one are refused afterwards. */
  dispose(): void {
    this.#session.dispose();
  }

  #run(op: string, body: string | Binary, headers: HeadersLike, options: VerifyOptions): Authentic {
    const { now, scope } = expectOptions(options, ["now", "scope"]);
    const request = {
      headers: headerPairs(headers),
      now: seconds("now", now),
      scope: scopeName(scope),
    };
    return call(this.#session, op, request, textOrBytes("body", body));
  }
}
