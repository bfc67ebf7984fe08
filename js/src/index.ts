// `paritygate` and `paritygate/native` are both built from this file, each with its own `#backend`.

import { backend as loaded } from "#backend";

export type { Conversation } from "./api/conversation.js";
export { Gate, type SelfTest } from "./api/gate.js";
/** @internal How this package's other entry points reach the core. */
export { callCore as _callCore } from "./ffi/core.js";
export {
  type Diagnostic,
  ModelError,
  OrderError,
  PolicyError,
  SignatureError,
} from "./ffi/errors.js";
export type { Decision, Match, Side, ToolVerdict, Verdict } from "./ffi/verdict.js";
export type { AuditEvent, Context, EventSink } from "./gate/events.js";
export type { Handoff } from "./gate/handoffs.js";
export type { Answer, Opinion, Reviewer, ReviewFunction } from "./gate/opinion.js";
export type {
  CheckOptions,
  ConversationOptions,
  GateOptions,
  Release,
  StreamOptions,
} from "./gate/options.js";
export { type Catalog, type PricedItem, type PricedOrder, verifyOrder } from "./guard/order.js";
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
} from "./guard/signing.js";
export { Model } from "./policy/model.js";
export { Policy, type PublicKeys, type Rule } from "./policy/policy.js";
export { PolicyRefresher, type RefresherOptions } from "./policy/refresher.js";
export type { Scrubber } from "./turn/scrubber.js";
export type { Scrubbed } from "./turn/streams.js";
export type { Fetch, WireOptions } from "./wire/fetch.js";
export { type SseFilter, sseRefusal } from "./wire/sse.js";

/** Which build of the core this import runs. */
export const backend: "wasm" | "native" = loaded.name;

/** The built-in policy's response in English, the same byte for byte in every runtime. */
export const SAFE_RESPONSE: string = loaded.safeResponse;

/** The same, for a reaction that is under way. */
export const EMERGENCY_RESPONSE: string = loaded.emergencyResponse;
