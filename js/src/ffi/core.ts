// The way into the backend: errors become typed, and a panic or a trap leaves it usable.

import { backend } from "#backend";
import type { CoreSession } from "./backend/types.js";
import { type Diagnostic, ModelError, OrderError, PolicyError, SignatureError } from "./errors.js";

/** The core panicked or trapped. Checks turn this into a `not_evaluated` verdict. */
export class InternalError extends Error {
  override readonly name = "InternalError";

  constructor(cause?: unknown) {
    super("paritygate failed internally", { cause });
  }
}

/** The backend was not given an argument, because of its size. Checks report `too_long`. */
export class TooLargeError extends RangeError {}

interface Refusal {
  kind: "type" | "value" | "policy" | "model" | "order" | "signature";
  message: string;
  code: string;
  pointer?: string | null;
  diagnostics: [Diagnostic, ...Diagnostic[]];
}

function toError({ kind, message, code, pointer, diagnostics }: Refusal): Error {
  switch (kind) {
    case "type":
      return new TypeError(message);
    case "value":
      return new RangeError(message);
    case "policy":
      return new PolicyError(message, diagnostics);
    case "model":
      return new ModelError(message, code);
    case "order":
      return new OrderError(message, code, pointer ?? null);
    case "signature":
      return new SignatureError(message, code);
  }
}

/** The errors that are about a caller's input, as opposed to those of a panic or a trap. */
const refusals = new WeakSet<object>();

function refuse(error: Error): never {
  refusals.add(error);
  throw error;
}

/** Turns what the backend threw into the error for the caller, recovering from a failure. */
export function translate(thrown: unknown): Error {
  if (thrown instanceof InternalError || refusals.has(thrown as object)) return thrown as Error;
  backend.recover();
  return new InternalError(thrown);
}

/** Runs `action`, which must call nothing but the backend. */
export function enter<T>(action: () => T): T {
  try {
    return action();
  } catch (thrown) {
    throw translate(thrown);
  }
}

/** A session that is made on first use, and made again if it was lost or disposed. */
export class Renewable<T extends CoreSession> {
  readonly #make: () => T;
  #value: T | undefined;
  #generation = -1;

  constructor(make: () => T) {
    this.#make = make;
  }

  /** Call this inside {@link enter}. */
  get(): T {
    if (this.#generation !== backend.generation) {
      this.#value = this.#make();
      this.#generation = backend.generation;
    }
    return this.#value as T;
  }

  dispose(): void {
    const value = this.#generation === backend.generation ? this.#value : undefined;
    this.#value = undefined;
    this.#generation = -1;
    enter(() => value?.free());
  }
}

/** A session whose state cannot be made again: once it is lost, every use fails. */
export function irreplaceable<T extends CoreSession>(make: () => T): Renewable<T> {
  let isMade = false;
  const object = new Renewable(() => {
    if (isMade) throw new InternalError();
    isMade = true;
    return make();
  });
  enter(() => object.get());
  return object;
}

function expectRoom(size: number): void {
  if (size <= backend.maxCallSize) return;
  const limit = `${backend.maxCallSize / 2 ** 20} MiB`;
  refuse(new TooLargeError(`an argument is over ${limit}; paritygate/native takes larger ones`));
}

export const NO_BYTES = new Uint8Array();

/** Runs one operation of the core's `ffi` module. */
export function call<Result>(
  target: { get(): CoreSession },
  op: string,
  request: object | string,
  payload: Uint8Array = NO_BYTES,
): Result {
  const json = typeof request === "string" ? request : JSON.stringify(request);
  expectRoom(json.length + payload.length);
  const answer = enter(() => JSON.parse(target.get().call(op, json, payload)));
  return answer.error ? refuse(toError(answer.error)) : answer.ok;
}

/** Gives a chunk to the session's stream. Returns what may be sent, or nothing if it has ended. */
export function pushChunk(target: { get(): CoreSession }, chunk: string): string | undefined {
  expectRoom(2 * chunk.length);
  return enter(() => backend.push(target.get(), chunk)) ?? undefined;
}

/** Returns a new `session` once the operation has set it up, or frees it if that is refused. */
export function prepare(session: CoreSession, op: string, request: object, payload?: Uint8Array) {
  try {
    call({ get: () => session }, op, request, payload);
    return session;
  } catch (error) {
    if (refusals.has(error as object)) session.free();
    throw error;
  }
}

/** Its gate has the built-in policy. Operations that no policy affects run on it too. */
export const builtIn = new Renewable(() => backend.open());

/** Runs an operation that no policy affects. */
export function callCore<Result>(op: string, request: object, payload?: Uint8Array): Result {
  return call(builtIn, op, request, payload);
}
