import type { Gate } from "../api/gate.js";
import { expectOptions, wrongType } from "../ffi/arguments.js";
import type { CheckOptions } from "../gate/options.js";
import { BlockedError } from "./blocked-error.js";
import { guardGenerate } from "./generate.js";
import type { CallParams, Model, Part } from "./protocol.js";
import type { AnyGate, MiddlewareOptions } from "./step.js";
import { guardStream } from "./stream.js";

export { BlockedError, type MiddlewareOptions };

/** Fits `LanguageModelMiddleware` in majors 5, 6 and 7 of the AI SDK. */
export interface GateMiddleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Result>(call: {
    doGenerate(): PromiseLike<Result>;
    params: object;
    model: object;
  }): Promise<Result>;
  wrapStream<Result>(call: {
    doStream(): PromiseLike<Result>;
    params: object;
    model: object;
  }): Promise<Result>;
}

function expectGate(gate: AnyGate): Gate {
  if (typeof gate?.checkMessagesAsync !== "function") throw wrongType("gate", "a Gate", gate);
  return gate as Gate;
}

const SPECIFICATIONS = ["v2", "v3", "v4"];

/** Language-model middleware: `wrapLanguageModel({ model, middleware: gateMiddleware(gate) })`. */
export function gateMiddleware(gate: AnyGate, options: MiddlewareOptions = {}): GateMiddleware {
  const ours = expectGate(gate);
  expectOptions(options, ["locale", "context", "release", "history", "note", "reasoning"]);
  if (![undefined, "drop", "check"].includes(options.reasoning)) {
    throw new RangeError('reasoning must be "drop" or "check"');
  }

  // The guard calls the model itself, because the SDK's `doGenerate` is bound to the uncleaned prompt.
  const wrap =
    (guard: typeof guardGenerate | typeof guardStream) =>
    async <Result>(call: { params: object; model: object }) => {
      const model = call.model as Model;
      if (!SPECIFICATIONS.includes(model.specificationVersion)) {
        throw new TypeError(
          "paritygate/ai-sdk needs a model object, not an id, from AI SDK 5, 6 or 7",
        );
      }
      return (await guard(ours, options, model, call.params as CallParams)) as Result;
    };
  return {
    specificationVersion: "v3",
    wrapGenerate: wrap(guardGenerate),
    wrapStream: wrap(guardStream),
  };
}

/**
 * Checks what a `repairToolCall` function returns, which the SDK runs without asking middleware.
 * A blocked call does not run, and fails with a {@link BlockedError} as its cause.
 */
export function guardRepair<Call extends { messages: unknown[] }, Repaired extends object | null>(
  gate: AnyGate,
  repair: (call: Call) => PromiseLike<Repaired>,
  options: CheckOptions = {},
): (call: Call) => Promise<Repaired> {
  const ours = expectGate(gate);
  expectOptions(options, ["locale", "context"]);
  return async (call) => {
    const repaired = await repair(call);
    if (!repaired) return repaired;
    const { toolName: name, input: text } = repaired as Part;
    const turn = ours.openTurn<Repaired>(call.messages, options);
    turn.feed({ input: "tool_call", name, text }, repaired);
    await turn.finish();
    if (turn.cut) throw new BlockedError(turn.cut);
    return repaired;
  };
}
