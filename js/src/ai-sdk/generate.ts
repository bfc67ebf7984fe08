import type { Gate } from "../api/gate.js";
import type { Cut, Output } from "../turn/turn.js";
import {
  type CallParams,
  ending,
  type GenerateResult,
  type Metadata,
  type Model,
  type Part,
  reasonOf,
} from "./protocol.js";
import { type MiddlewareOptions, Step } from "./step.js";

function refusal(model: Model, { response }: Cut, providerMetadata: Metadata): GenerateResult {
  const content = [{ type: "text", text: response }];
  return { content, ...ending(model, "content-filter", 0), warnings: [], providerMetadata };
}

export async function guardGenerate(
  gate: Gate,
  options: MiddlewareOptions,
  model: Model,
  params: CallParams,
): Promise<GenerateResult> {
  const step = await Step.begin(gate, options, params);
  if (!(step instanceof Step)) return refusal(model, step.cut, step.metadata);

  const { turn } = step;
  try {
    const result = await model.doGenerate(step.params);
    const output = result.content.flatMap((part, block) =>
      part.type === "text"
        ? [
            turn.feed({ input: "text", block, text: part.text }),
            turn.feed({ input: "pass" }, part),
          ].flat()
        : step.add(part),
    );
    const text = result.structuredOutputText;
    if (text !== undefined) turn.feed({ input: "document", text }, { type: "structured" });
    output.push(...(await turn.finish(reasonOf(result) === "length")));

    // The body is the provider's raw answer.
    const response = step.isShadow ? result.response : { ...result.response, body: undefined };
    const { usage, warnings } = result;
    if (turn.cut)
      return { ...refusal(model, turn.cut, step.metadata()), usage, warnings, response };
    const providerMetadata = step.metadata(result.providerMetadata);
    const structured = text && !step.isShadow && { structuredOutputText: gate.redact(text) };
    return {
      ...result,
      ...structured,
      content: contentOf(step, output),
      providerMetadata,
      response,
    };
  } finally {
    turn.abort();
  }
}

/** Each text part comes back after its own text, which the core may have redacted. */
function contentOf(step: Step, output: Output<Part>[]): Part[] {
  const texts: string[] = [];
  return output.flatMap((each) => {
    if (each.kind === "text") texts.push(each.text);
    if (each.kind === "text" || each.item.type === "structured") return [];
    if (each.item.type === "text") return { ...each.item, text: texts.splice(0).join("") };
    return each.kind === "item" ? each.item : step.withheld(each.item);
  });
}
