import type { Decision, Side } from "../ffi/verdict.js";

/** What the caller knows about a check, such as `agent` and `request_id`. Never put customer text here. */
export type Context = Readonly<Record<string, unknown>>;

/** One decision. It never holds the text. Field names are those of the stored format. */
export interface AuditEvent {
  readonly schema: number;
  /** RFC 3339, in UTC. */
  readonly time: string;
  readonly check: "text" | "stream" | "conversation" | "tool_call";
  readonly side: Side;
  readonly decision: Decision;
  readonly enforced: boolean;
  readonly blocked: boolean;
  readonly rules: readonly string[];
  readonly categories: readonly string[];
  readonly signals: readonly string[];
  readonly checked: readonly string[];
  readonly decided_by: string | null;
  readonly reason: string | null;
  readonly score: number | null;
  readonly policy: string;
  readonly runtime: string;
  /** Only under a `PolicyRefresher`: 0, or the seconds since the policy was last confirmed. */
  readonly policy_stale_seconds?: number;
  readonly latency_us: number;
  readonly context: Readonly<Record<string, string>>;
  /** A keyed hash of the text, if the gate has a `hashKey`. */
  readonly text_hash: string | null;
}

/** Receives events. If it throws or rejects, the event is counted as lost and the verdict stands. */
export type EventSink = ((event: AuditEvent) => unknown) | { record(event: AuditEvent): unknown };
