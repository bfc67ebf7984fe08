import { backend } from "#backend";
import { type Binary, expectBytes } from "../ffi/arguments.js";
import type { CoreSession } from "../ffi/backend/types.js";
import { call, prepare, Renewable } from "../ffi/core.js";

/** @internal */
export let coreOfModel: (model: Model) => Renewable<CoreSession>;

/** A model that reads for meaning, in the scorer's place. Any number of gates may share it. */
export class Model {
  /** `sha256:` and the hash of the file, as a policy's `model` key has it. */
  readonly id: string;
  readonly #core: Renewable<CoreSession>;

  static {
    coreOfModel = (model) => model.#core;
  }

  private constructor(core: unknown) {
    if (!(core instanceof Renewable)) throw new TypeError("make a Model with Model.fromBytes");
    this.#core = core;
    this.id = call(core, "model.id", {});
    Object.freeze(this);
  }

  /** Loads the contents of a model file, such as `food-safety.bin`, or throws a `ModelError`. */
  static fromBytes(bytes: Binary): Model {
    // It is loaded again from this copy after a trap. A Buffer's `slice` would not make one.
    const copy = new Uint8Array(expectBytes("bytes", bytes));
    return new Model(new Renewable(() => prepare(backend.open(), "model.from_bytes", {}, copy)));
  }

  /** Frees the loaded weights once no gate uses them. */
  dispose(): void {
    this.#core.dispose();
  }
}
