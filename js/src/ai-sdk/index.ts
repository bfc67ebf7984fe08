import { expectOptions, wrongType } from "../ffi/arguments.js";
import { guardGenerate } from "./generate.js";
import type { CallParams, Model } from "./protocol.js";
import { type AnyGate, type MiddlewareOptions, Step } from "./step.js";
import { guardStream } from "./stream.js";

export type { MiddlewareOptions };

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

const SPECIFICATIONS = ["v2", "v3", "v4"];

/** Language-model middleware: `wrapLanguageModel({ model, middleware: gateMiddleware(gate) })`. */
export function gateMiddleware(gate: AnyGate, options: MiddlewareOptions = {}): GateMiddleware {
  if (typeof gate?.checkMessagesAsync !== "function") throw wrongType("gate", "a Gate", gate);
  expectOptions(options, ["locale", "context", "release", "history", "note", "reasoning"]);
  if (![undefined, "drop", "check"].includes(options.reasoning)) {
    throw new RangeError('reasoning must be "drop" or "check"');
  }

  // The guard calls the model itself, because the SDK's `doGenerate` is bound to the uncleaned prompt.
  const wrap =
    (guard: (step: Step, model: Model) => Promise<unknown>) =>
    async <Result>(call: { params: object; model: object }) => {
      const model = call.model as Model;
      if (!SPECIFICATIONS.includes(model.specificationVersion)) {
        throw new TypeError(
          "paritygate/ai-sdk needs a model object, not an id, from AI SDK 5, 6 or 7",
        );
      }
      return (await guard(
        await Step.begin(gate, options, call.params as CallParams),
        model,
      )) as Result;
    };
  return {
    specificationVersion: "v3",
    wrapGenerate: wrap(guardGenerate),
    wrapStream: wrap(guardStream),
  };
}
