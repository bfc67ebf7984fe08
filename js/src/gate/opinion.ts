import type { Side } from "../ffi/verdict.js";

export type Answer = "block" | "pass" | "cannot_assess";

/** `evidence`, if given, must be a quotation from the text. */
export type Opinion =
  Answer | { answer: Answer; evidence?: string | null; category?: string | null };

/** Gives a second opinion, or `null` for an answer it could not read. `signal` aborts at the deadline. */
export type ReviewFunction = (
  text: string,
  side: Side,
  options: { signal: AbortSignal },
) => Opinion | null | PromiseLike<Opinion | null>;

export type Reviewer = ReviewFunction | { review: ReviewFunction };
