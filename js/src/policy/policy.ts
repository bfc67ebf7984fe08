import { backend } from "#backend";
import {
  type Binary,
  expectBytes,
  expectString,
  textOrBytes,
  wrongType,
} from "../ffi/arguments.js";
import type { CoreSession } from "../ffi/backend/types.js";
import { builtIn, call, enter, prepare, Renewable } from "../ffi/core.js";
import type { Diagnostic } from "../ffi/errors.js";
import type { Side } from "../ffi/verdict.js";

export interface Rule {
  readonly id: string;
  readonly side: Side;
  readonly action: "block" | "flag" | "redact" | "off";
  readonly category: string;
  readonly purpose: string;
}

type Description = Pick<Policy, "id" | "name" | "version" | "warnings" | "rules"> & {
  signed_at: number | null;
};

/** @internal */
export let coreOf: (policy: Policy) => Renewable<CoreSession>;

/** The contents of `.pub` files. */
export type PublicKeys = readonly (string | Binary)[];

/** @internal `current` is the policy that it is to replace. */
export let signedUpdate: (data: Binary, publicKeys: PublicKeys, current?: Policy) => Policy;

function loadSigned(data: Binary, publicKeys: PublicKeys, update = {}): Renewable<CoreSession> {
  if (!Array.isArray(publicKeys)) throw wrongType("publicKeys", "a list", publicKeys);
  const copy = expectBytes("data", data).slice();
  const keys = publicKeys.map((key) => new TextDecoder().decode(textOrBytes("a public key", key)));
  const fields = { public_keys: keys, ...update };
  return new Renewable(() => prepare(backend.open(), "policy.from_signed", fields, copy));
}

/** A compiled policy. It is immutable, and any number of gates may share it. */
export class Policy {
  readonly #core: Renewable<CoreSession>;
  #description: Description | undefined;

  static {
    coreOf = (policy) => policy.#core;
    signedUpdate = (data, publicKeys, current) => {
      const update = { is_update: true, current: current ? current.#describe().signed_at : null };
      return new Policy(loadSigned(data, publicKeys, update));
    };
  }

  private constructor(core: unknown) {
    if (!(core instanceof Renewable)) {
      throw new TypeError(
        "make a Policy with Policy.fromToml, Policy.fromBytes or Policy.foodSafety",
      );
    }
    this.#core = core;
    enter(() => core.get());
  }

  /** The built-in policy. */
  static foodSafety(): Policy {
    return new Policy(builtIn);
  }

  /** Compiles TOML source, or throws a `PolicyError` that lists its faults. */
  static fromToml(source: string): Policy {
    expectString("source", source);
    return new Policy(new Renewable(() => prepare(backend.open(), "policy.from_toml", { source })));
  }

  /** Loads what `toBytes` or `paritygate policy compile` wrote, or throws a `PolicyError`. */
  static fromBytes(bytes: Binary): Policy {
    const copy = expectBytes("bytes", bytes).slice();
    return new Policy(new Renewable(() => prepare(backend.open(), "policy.from_bytes", {}, copy)));
  }

  /** Loads what `paritygate policy sign` wrote if one of the keys signed it, or throws a `PolicyError`. */
  static fromSigned(data: Binary, publicKeys: PublicKeys): Policy {
    return new Policy(loadSigned(data, publicKeys));
  }

  /** The string that verdicts carry as `policy`. */
  get id(): string {
    return this.#describe().id;
  }

  get name(): string {
    return this.#describe().name;
  }

  get version(): string {
    return this.#describe().version;
  }

  get warnings(): readonly Diagnostic[] {
    return this.#describe().warnings;
  }

  get rules(): readonly Rule[] {
    return this.#describe().rules;
  }

  /** The compiled form, which is the same in every runtime. */
  toBytes(): Uint8Array {
    return enter(() => this.#core.get().policyBytes());
  }

  /** Frees its memory now. Gates that use the policy are unaffected. */
  dispose(): void {
    this.#core.dispose();
  }

  #describe(): Description {
    this.#description ??= call<Description>(this.#core, "policy.describe", {});
    return this.#description;
  }
}
