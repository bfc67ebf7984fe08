import type { Binary } from "../ffi/arguments.js";
import type { Model } from "../policy/model.js";
import type { Policy } from "../policy/policy.js";
import type { Context, EventSink } from "./events.js";
import type { OnHandoff } from "./handoffs.js";
import type { Reviewer } from "./opinion.js";

/**
 * When streamed text may leave: each `sentence` once it is decided, all that cannot become a match
 * (`eager`), or nothing until the whole `reply` is known.
 */
export type Release = "sentence" | "eager" | "reply";

export interface GateOptions {
  /** By default, the built-in food-safety policy. */
  policy?: Policy | undefined;
  /** Runs after the rules, in the scorer's place. */
  model?: Model | undefined;
  /** In `shadow` mode decisions are reported and nothing is blocked. */
  mode?: "enforce" | "shadow" | undefined;
  /** Whether a `not_evaluated` verdict blocks. By default it does. */
  onFailure?: "closed" | "open" | undefined;
  /** What becomes of content that the policy cannot read. By default it is flagged. */
  onUnchecked?: "flag" | "block" | undefined;
  /** Receives one event for each decision. */
  onEvent?: EventSink | undefined;
  /** Tells staff of each new disclosure or emergency. A promise that it returns is not waited for. */
  onHandoff?: OnHandoff | undefined;
  /** With a key, events carry a keyed hash of the text. */
  hashKey?: string | Binary | undefined;
  /** Gives the async checks a second opinion on flagged text. */
  reviewer?: Reviewer | undefined;
  /** The reviewer's deadline in milliseconds. */
  reviewTimeout?: number | undefined;
  /** The share of unflagged text that is also reviewed, from 0 (the default) to 1. */
  reviewSample?: number | undefined;
}

export interface CheckOptions {
  /** A BCP 47 tag, which picks the translation of the safe response. */
  locale?: string | null | undefined;
  /** Copied into the audit event and the handoff. */
  context?: Context | undefined;
}

export interface StreamOptions extends CheckOptions {
  /** By default, `sentence`. */
  release?: Release | undefined;
}

export interface ConversationOptions extends StreamOptions {
  /** Whether an earlier blocked turn is replaced by a note (the default) or dropped. */
  history?: "note" | "drop" | undefined;
  /** Your own wording of that note. */
  note?: string | undefined;
}
