// What crates/wasm and crates/node give the face: the core's `ffi::Session`.

export interface CoreSession {
  /** A new session with the same gate. */
  session(): CoreSession;
  /** Gives this session's gate the model that another has loaded. */
  shareModel(owner: CoreSession): void;
  /** Runs an operation. The request and the answer are JSON. */
  call(op: string, request: string, payload: Uint8Array): string;
  /** The verdict as JSON, or nothing for the clean one. */
  check(isReply: boolean, text: string, locale: string | undefined): string | null | undefined;
  policyBytes(): Uint8Array;
  free(): void;
}

/** Its functions, and a session's, throw only when the core has panicked or trapped. */
export interface Backend {
  readonly name: "wasm" | "native";
  readonly safeResponse: string;
  readonly emergencyResponse: string;
  readonly maxScanBytes: number;
  /** The most that one call may copy in, counting a string's UTF-16 units. */
  readonly maxCallSize: number;
  /** Goes up whenever `recover` has made every earlier session unusable. */
  generation: number;
  /** A session whose gate has the built-in policy and the default options. */
  open(): CoreSession;
  /** Gives a chunk to the session's stream. Returns what may be sent, or nothing if it has ended. */
  push(session: CoreSession, chunk: string): string | null | undefined;
  /** Makes the backend usable again after a panic or a trap. */
  recover(): void;
}
