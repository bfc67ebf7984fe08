// What crates/wasm and crates/node give the face. Verdicts and reports cross as JSON.

export interface Freeable {
  /** Only wasm objects have this. Native ones are freed by the garbage collector. */
  free?(): void;
}

/** Runs the operations of the core's `ffi` module. */
export interface Caller {
  call(op: string, request: string, payload: Uint8Array): string;
}

export interface CorePolicy extends Freeable {
  toBytes(): Uint8Array;
  describe(): string;
  gate(mode: string, onFailure: string, onUnchecked: string): CoreGate;
}

export interface CoreGate extends Freeable, Caller {
  /** A verdict with the shape that a checker has just returned. */
  shape(id: number): string;
  cleanVerdict(isReply: boolean): string;
  failedVerdict(locale?: string): string;
  selfTest(): string;
  session(): CoreSession;
  scrubber(release: string, locale: string | undefined, hashKey: Uint8Array): CoreScrubber;
}

export type CoreSession = Freeable & Caller;

export interface CoreScrubber extends Freeable {
  finish(): string;
  abort(): void;
  blocked(): boolean;
  held(): string;
  verdict(): string;
  textHash(): string | null | undefined;
}

/** Returns the id of the verdict's shape, or 0 if it is clean: see crates/js/src/checker.rs. */
export type Checker = (text: string, locale: string | undefined) => number;

export interface Backend {
  readonly name: "wasm" | "native";
  readonly safeResponse: string;
  readonly maxScanBytes: number;
  readonly Policy: {
    foodSafety(): CorePolicy;
    fromToml(source: string): CorePolicy;
    fromBytes(bytes: Uint8Array): CorePolicy;
  };
  /** Goes up whenever `recover` has made every earlier core object unusable. */
  generation: number;
  checker(gate: CoreGate, isReply: boolean): Checker;
  /** The last check's score, then the start and end of each match. */
  numbers(): Int32Array;
  push(scrubber: CoreScrubber, chunk: string): string;
  /** The error as JSON if the core refused its input, or `undefined` if it panicked or trapped. */
  refusal(thrown: unknown): string | undefined;
  /** Makes the backend usable again after a panic or a trap. */
  recover(): void;
}
