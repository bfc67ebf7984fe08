// Rebuilds verdicts from integers. crates/js/src/checker.rs is the other half.

import { backend } from "#backend";
import type { CoreGate } from "../ffi/backend/types.js";
import { parseVerdict, type Verdict } from "../ffi/verdict.js";

const MAX_SHAPES = 1024;

export class Shapes {
  readonly #gate: CoreGate;
  readonly #known = new Map<number, Verdict>();

  constructor(gate: CoreGate) {
    this.#gate = gate;
  }

  /** The verdict of the check that has just returned `id`. */
  fill(id: number): Verdict {
    const shape = this.#known.get(id) ?? this.#learn(id);
    const numbers = backend.numbers();
    const matches = [];
    // Frozen arrays are slow to iterate, and spreading is slow to copy.
    for (let index = 0; index < shape.matches.length; index++) {
      const { rule, category, action } = shape.matches[index] as Verdict["matches"][number];
      matches.push(
        Object.freeze({
          rule,
          category,
          start: numbers[2 * index + 1],
          end: numbers[2 * index + 2],
          action,
        }),
      );
    }
    return Object.freeze({
      decision: shape.decision,
      blocked: shape.blocked,
      response: shape.response,
      matches: Object.freeze(matches),
      signals: shape.signals,
      checked: shape.checked,
      reason: shape.reason,
      policy: shape.policy,
      score: shape.score === null ? null : numbers[0],
      decidedBy: shape.decidedBy,
    }) as Verdict;
  }

  #learn(id: number): Verdict {
    if (this.#known.size >= MAX_SHAPES) this.#known.clear();
    const shape = parseVerdict(this.#gate.shape(id));
    this.#known.set(id, shape);
    return shape;
  }
}
