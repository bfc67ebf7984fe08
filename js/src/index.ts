// `paritygate` and `paritygate/native` are both built from this file, each with its own `#backend`.

import { backend as loaded } from "#backend";

export type { Conversation } from "./conversation.js";
/** @internal How this package's other entry points reach the core. */
export { callCore as _callCore } from "./core.js";
export { type Diagnostic, OrderError, PolicyError, SignatureError } from "./errors.js";
export type { AuditEvent, Context, EventSink } from "./events.js";
export { Gate, type SelfTest } from "./gate.js";
export type { Answer, Opinion, Reviewer, ReviewFunction } from "./opinion.js";
export type {
  CheckOptions,
  ConversationOptions,
  GateOptions,
  Release,
  StreamOptions,
} from "./options.js";
export { type Catalog, type PricedItem, type PricedOrder, verifyOrder } from "./order.js";
export { Policy, type Rule } from "./policy.js";
export type { Scrubber } from "./scrubber.js";
export {
  type HeadersLike,
  type ReplayStore,
  type Scope,
  type SignedHeaders,
  Signer,
  type SignOptions,
  type Verified,
  Verifier,
  type VerifierOptions,
  type VerifyOptions,
} from "./signing.js";
export { type SseFilter, sseRefusal } from "./sse.js";
export type { Scrubbed } from "./streams.js";
export type { Decision, Match, Side, ToolVerdict, Verdict } from "./verdict.js";

/** Which build of the core this import runs. */
export const backend: "wasm" | "native" = loaded.name;

/** The built-in policy's response in English, the same byte for byte in every runtime. */
export const SAFE_RESPONSE: string = loaded.safeResponse;
