import { backend } from "#backend";
import type { Checker, CoreGate, CorePolicy } from "../ffi/backend/types.js";
import { enter, InternalError, Renewable, translate } from "../ffi/core.js";
import { parseVerdict, type Verdict } from "../ffi/verdict.js";
import { Shapes } from "./shapes.js";

interface Loaded {
  readonly gate: CoreGate;
  readonly checkInput: Checker;
  readonly checkReply: Checker;
  readonly shapes: Shapes;
  free(): void;
}

/** A gate's core object, with the two verdicts that nearly every check shares. */
export class Engine {
  readonly #loaded: Renewable<Loaded>;
  readonly #cleanInput: Verdict;
  readonly #cleanReply: Verdict;
  /** The core reads less than this of any text, and wasm memory never shrinks after a large copy. */
  readonly #maxUnits = 2 * backend.maxScanBytes;

  constructor(policy: Renewable<CorePolicy>, mode: string, onFailure: string, onUnchecked: string) {
    this.#loaded = new Renewable(() => {
      const gate = policy.get().gate(mode, onFailure, onUnchecked);
      return {
        gate,
        checkInput: backend.checker(gate, false),
        checkReply: backend.checker(gate, true),
        shapes: new Shapes(gate),
        free: () => gate.free?.(),
      };
    });
    this.#cleanInput = parseVerdict(enter(() => this.get().cleanVerdict(false)));
    this.#cleanReply = parseVerdict(enter(() => this.get().cleanVerdict(true)));
  }

  /** Call this inside `enter`. */
  get(): CoreGate {
    return this.#loaded.get().gate;
  }

  check(isReply: boolean, text: string, locale: string | undefined): Verdict {
    const scanned = text.length > this.#maxUnits ? text.slice(0, this.#maxUnits) : text;
    try {
      const loaded = this.#loaded.get();
      const shape = isReply
        ? loaded.checkReply(scanned, locale)
        : loaded.checkInput(scanned, locale);
      if (shape === 0) return isReply ? this.#cleanReply : this.#cleanInput;
      return loaded.shapes.fill(shape);
    } catch (thrown) {
      return this.failed(translate(thrown), locale);
    }
  }

  /** The verdict that stands in after an internal failure. Any other error is the caller's to see. */
  failed(error: unknown, locale: string | undefined): Verdict {
    if (!(error instanceof InternalError)) throw error;
    return parseVerdict(enter(() => this.get().failedVerdict(locale)));
  }

  dispose(): void {
    this.#loaded.dispose();
  }
}
