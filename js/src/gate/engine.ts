import { backend } from "#backend";
import type { CoreSession } from "../ffi/backend/types.js";
import { call, InternalError, prepare, Renewable, TooLargeError, translate } from "../ffi/core.js";
import { fromWire, parseVerdict, type Verdict } from "../ffi/verdict.js";

/** The core reads less than this of any text, and wasm memory never shrinks after a large copy. */
const MAX_TEXT_UNITS = 2 * backend.maxScanBytes;
const MAX_LOCALE_UNITS = 256;

/** A gate's session, with the two verdicts that nearly every check shares. */
export class Engine {
  readonly #session: Renewable<CoreSession>;
  readonly #cleanInput: Verdict;
  readonly #cleanReply: Verdict;

  constructor(
    policy: Renewable<CoreSession>,
    model: Renewable<CoreSession> | undefined,
    mode: string,
    onFailure: string,
    onUnchecked: string,
  ) {
    const options = { mode, on_failure: onFailure, on_unchecked: onUnchecked };
    this.#session = new Renewable(() => {
      const session = policy.get().session();
      if (model) session.shareModel(model.get());
      return prepare(session, "gate.configure", options);
    });
    this.#cleanInput = fromWire(call(this, "gate.clean_verdict", { side: "input" }));
    this.#cleanReply = fromWire(call(this, "gate.clean_verdict", { side: "reply" }));
  }

  /** Call this inside `enter`. */
  get(): CoreSession {
    return this.#session.get();
  }

  check(isReply: boolean, text: string, locale: string | undefined): Verdict {
    const scanned = text.length > MAX_TEXT_UNITS ? text.slice(0, MAX_TEXT_UNITS) : text;
    try {
      const json = this.get().check(isReply, scanned, locale?.slice(0, MAX_LOCALE_UNITS));
      if (json) return parseVerdict(json);
      return isReply ? this.#cleanReply : this.#cleanInput;
    } catch (thrown) {
      return this.failed(translate(thrown), locale);
    }
  }

  /** The verdict that stands in when the core could not check. Any other error is the caller's to see. */
  failed(error: unknown, locale: string | undefined): Verdict {
    if (!(error instanceof InternalError || error instanceof TooLargeError)) throw error;
    const reason = error instanceof InternalError ? "internal_error" : "too_long";
    return fromWire(call(this, "gate.not_evaluated", { reason, locale }));
  }

  dispose(): void {
    this.#session.dispose();
  }
}
