export type Side = "input" | "reply";

/** No decision means "safe": `no_match` says only that nothing was recognised. */
export type Decision = "block" | "flag" | "no_match" | "not_evaluated";

export interface Match {
  readonly rule: string;
  readonly category: string;
  /** In UTF-16 units: `text.slice(start, end)` is the evidence. */
  readonly start: number;
  readonly end: number;
  readonly action: "block" | "flag" | "redact";
}

interface Findings {
  readonly decision: Decision;
  readonly matches: readonly Match[];
  /** What was noticed beside the matches, such as `invisible_text`. */
  readonly signals: readonly string[];
  /** The stages that ran, such as `rules` and `scorer`. */
  readonly checked: readonly string[];
  /** Why the decision is `not_evaluated`, such as `too_long`. */
  readonly reason: string | null;
  /** The policy's name, version, content hash and engine revision. */
  readonly policy: string;
  readonly score: number | null;
  readonly decidedBy: string | null;
}

/** When `blocked`, answer with `response` and do not go on. */
export type Outcome =
  | { readonly blocked: true; readonly response: string }
  | { readonly blocked: false; readonly response: null };

/** The frozen result of a check. It holds none of the checked text. */
export type Verdict = Findings & Outcome;

/** `pointer` is the JSON Pointer of the argument that decided, and the offsets index that string. */
export type ToolVerdict = Verdict & { readonly pointer: string | null };

/** @internal A verdict as the core writes and reads it. */
export type WireVerdict = Omit<Findings, "decidedBy"> & Outcome & { decided_by: string | null };

/** @internal */
export function fromWire(wire: WireVerdict): Verdict {
  for (const match of wire.matches) Object.freeze(match);
  return Object.freeze({
    decision: wire.decision,
    blocked: wire.blocked,
    response: wire.response,
    matches: Object.freeze(wire.matches),
    signals: Object.freeze(wire.signals),
    checked: Object.freeze(wire.checked),
    reason: wire.reason,
    policy: wire.policy,
    score: wire.score,
    decidedBy: wire.decided_by,
  }) as Verdict;
}

/** @internal */
export function toWire({ decidedBy, ...rest }: Verdict): WireVerdict {
  return { ...rest, decided_by: decidedBy };
}

/** @internal */
export function parseVerdict(json: string): Verdict {
  return fromWire(JSON.parse(json));
}
