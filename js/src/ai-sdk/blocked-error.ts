import type { Cut } from "../turn/turn.js";

/** The gate stopped something that cannot give way to plain text: an object, or a repaired call. */
export class BlockedError extends Error {
  override readonly name = "BlockedError";
  /** What to show the customer. It is also the message. */
  readonly response: string;
  /** The same, under the name that the SDK's `NoObjectGeneratedError` gives it. */
  readonly text: string;
  readonly toolsRun: readonly string[];

  /** @internal */
  constructor({ response, toolsRun }: Pick<Cut, "response" | "toolsRun">) {
    super(response);
    this.response = this.text = response;
    this.toolsRun = toolsRun;
  }
}

/** As {@link BlockedError}, and `NoObjectGeneratedError.isInstance` knows it by this mark. */
export function noObjectError(cut: Cut): BlockedError {
  const mark = Symbol.for("vercel.ai.error.AI_NoObjectGeneratedError");
  return Object.assign(new BlockedError(cut), { [mark]: true });
}
