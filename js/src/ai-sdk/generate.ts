import { ending, type GenerateResult, type Model } from "./protocol.js";
import type { Step } from "./step.js";

function refusal(step: Step, model: Model, response: string): GenerateResult {
  return {
    content: [{ type: "text", text: response }],
    ...ending(model, "content-filter", 0),
    warnings: [],
    providerMetadata: step.metadata(true),
  };
}

/** The safe response, if anything in the result is blocked. */
async function check(
  step: Step,
  { content, structuredOutputText }: GenerateResult,
): Promise<string | undefined> {
  const reply = step.openText("reply");
  for (const part of content) if (part.type === "text") reply.push(part, part.text ?? "");
  await reply.finish();
  let response =
    reply.response ??
    step.checkEscapes(reply.text) ??
    (await step.checkStructured(structuredOutputText));
  for (const part of content) if (part.type === "tool-call") response ??= step.checkToolCall(part);
  return response;
}

export async function guardGenerate(step: Step, model: Model): Promise<GenerateResult> {
  if (step.inputResponse !== undefined) return refusal(step, model, step.inputResponse);

  const result = await model.doGenerate(step.params);
  // The body is the provider's raw answer.
  const response = step.isShadow ? result.response : { ...result.response, body: undefined };
  const safeResponse = await check(step, result);
  if (safeResponse !== undefined) {
    return {
      ...refusal(step, model, safeResponse),
      usage: result.usage,
      warnings: result.warnings,
      response,
    };
  }
  return {
    ...result,
    content: result.content.filter(
      (part) => part.type === "text" || part.type === "tool-call" || step.admits(part),
    ),
    providerMetadata: step.metadata(false, result.providerMetadata),
    response,
  };
}
