/** One fault or warning in a policy. */
export interface Diagnostic {
  readonly code: string;
  readonly message: string;
  readonly remedy: string;
  /** Counted from 1, or `null` where the fault has no place in the source. */
  readonly line: number | null;
  readonly column: number | null;
}

/** A policy did not load. `code`, `line` and `column` are those of the first diagnostic. */
export class PolicyError extends Error {
  override readonly name = "PolicyError";
  readonly code: string;
  readonly line: number | null;
  readonly column: number | null;

  constructor(
    message: string,
    readonly diagnostics: readonly [Diagnostic, ...Diagnostic[]],
  ) {
    super(message);
    ({ code: this.code, line: this.line, column: this.column } = diagnostics[0]);
  }
}

/** A model did not load, or a gate lacks the one that its policy names. */
export class ModelError extends Error {
  override readonly name = "ModelError";

  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

/** An order does not agree with the catalog. `pointer` is the JSON Pointer of the value at fault. */
export class OrderError extends Error {
  override readonly name = "OrderError";

  constructor(
    message: string,
    readonly code: string,
    readonly pointer: string | null,
  ) {
    super(message);
  }
}

/** A call could not be signed, or must be refused. */
export class SignatureError extends Error {
  override readonly name = "SignatureError";

  constructor(
    message: string,
    readonly code: string,
    options?: { cause?: unknown },
  ) {
    super(message, options);
  }
}

/** A reviewer throws this until it has passed its canaries. */
export class ReviewerNotReadyError extends Error {
  override readonly name = "ReviewerNotReadyError";
}
