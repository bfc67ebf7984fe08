// What the model is sent beyond the cleaned history, and what it has said so far.

import type { Turn } from "../turn/turn.js";
import type { Message, Metadata, PromptPart } from "./protocol.js";

/** What the assistant has already said since the customer last spoke. */
export function earlierText(prompt: readonly Message[]): string[] {
  return prompt
    .slice(prompt.findLastIndex(({ role }) => role === "user") + 1)
    .flatMap(({ role, content }) =>
      role === "assistant" && typeof content !== "string" ? content : [],
    )
    .flatMap(({ type, text }) => (type === "text" && text ? text : []));
}

/** `cleaned` with its sealed reasoning restored, and no reference to a reply that was changed. */
export function forProvider(
  cleaned: readonly Message[],
  original: readonly Message[],
  turn: Pick<Turn, "unseal">,
): Message[] {
  const unchanged = new Set(original);
  return cleaned.map((message) => {
    const { role, content } = message;
    if (role !== "assistant" || typeof content === "string") return message;
    const wasCut = content.some((part) => part.providerOptions?.paritygate?.cut);
    const parts =
      wasCut || !unchanged.has(message)
        ? content.flatMap((part) => unreferenced(unsealed(part, turn)))
        : content.map((part) => unsealed(part, turn));
    return { ...message, content: parts };
  });
}

function unsealed(part: PromptPart, turn: Pick<Turn, "unseal">): PromptPart {
  const sealed = part.providerOptions?.paritygate?.sealed;
  const contents = typeof sealed === "string" && turn.unseal(sealed);
  if (part.type !== "reasoning" || !contents) return part;
  try {
    return { ...part, text: contents[0], providerOptions: JSON.parse(contents[1]) };
  } catch {
    throw new TypeError("a reasoning part of the prompt has a damaged seal");
  }
}

/**
 * Given an `itemId`, OpenAI's Responses API reads its own copy in place of the part. It refuses
 * reasoning without the items that followed it, so that goes too.
 */
function unreferenced(part: PromptPart): PromptPart[] {
  const providers = Object.entries(part.providerOptions ?? {});
  if (!providers.some(([, fields]) => fields?.itemId)) return [part];
  if (part.type === "reasoning") return [];
  if (part.providerExecuted || part.type === "tool-result") return [];
  const kept = providers.map(([provider, { itemId: _, ...fields }]) => [provider, fields]);
  return [{ ...part, providerOptions: Object.fromEntries(kept) as Metadata }];
}
