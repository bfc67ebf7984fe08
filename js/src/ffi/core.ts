// The way into the backend: errors become typed, and a panic or a trap leaves it usable.

import { backend } from "#backend";
import type { Caller, CorePolicy, Freeable } from "./backend/types.js";
import { type Diagnostic, OrderError, PolicyError, SignatureError } from "./errors.js";

/** The core panicked or trapped. Checks turn this into a `not_evaluated` verdict. */
export class InternalError extends Error {
  override readonly name = "InternalError";

  constructor(cause?: unknown) {
    super("paritygate failed internally", { cause });
  }
}

interface Refusal {
  kind: "type" | "value" | "policy" | "order" | "signature";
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
    case "order":
      return new OrderError(message, code, pointer ?? null);
    case "signature":
      return new SignatureError(message, code);
  }
}

/** Turns what the backend threw into the error for the caller, recovering from a failure. */
export function translate(thrown: unknown): Error {
  if (thrown instanceof InternalError) return thrown;
  const refusal = backend.refusal(thrown);
  if (refusal !== undefined) return toError(JSON.parse(refusal));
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

/** A core object that is made on first use, and made again if it was lost or disposed. */
export class Renewable<T extends Freeable> {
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
    enter(() => value?.free?.());
  }
}

/** A core object whose state cannot be made again: once it is lost, every use fails. */
export function irreplaceable<T extends Freeable>(make: () => T): Renewable<T> {
  let isMade = false;
  const object = new Renewable(() => {
    if (isMade) throw new InternalError();
    isMade = true;
    return make();
  });
  enter(() => object.get());
  return object;
}

export const NO_BYTES = new Uint8Array();

/** Runs one operation of the core's `ffi` module. */
export function call<Result>(
  target: { get(): Caller },
  op: string,
  request: object | string,
  payload: Uint8Array = NO_BYTES,
): Result {
  const json = typeof request === "string" ? request : JSON.stringify(request);
  const answer = enter(() => JSON.parse(target.get().call(op, json, payload)));
  if (answer.error) throw toError(answer.error);
  return answer.ok;
}

export const builtInPolicy = new Renewable<CorePolicy>(() => backend.Policy.foodSafety());

/** Operations that no policy affects still need some gate to run on. */
export const anyGate = new Renewable(() => builtInPolicy.get().gate("enforce", "closed", "flag"));

/** Runs an operation that no policy affects. */
export function callCore<Result>(op: string, request: object, payload?: Uint8Array): Result {
  return call(anyGate, op, request, payload);
}
