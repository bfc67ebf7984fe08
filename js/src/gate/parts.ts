import type { Auditor } from "./auditor.js";
import type { Engine } from "./engine.js";
import type { Handoffs } from "./handoffs.js";
import type { SecondOpinion } from "./second-opinion.js";

/** What a gate lends to the streams that it opens. */
export interface GateParts {
  readonly engine: Engine;
  readonly isShadow: boolean;
  readonly auditor: Auditor | undefined;
  readonly handoffs: Handoffs | undefined;
  readonly secondOpinion: SecondOpinion | undefined;
}
