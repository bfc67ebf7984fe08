// The panel that holds a conversation, in which the visitor speaks for both sides.

import type { Gate, Handoff } from "paritygate";
import { byId, definition, element } from "./dom.js";

export interface Turn {
  readonly role: "user" | "assistant";
  readonly content: string;
}

const line = byId<HTMLInputElement>("line");
let turns: Turn[] = [];
let handoffs: Handoff[] = [];

export function noteHandoff(handoff: Handoff): void {
  handoffs.push(handoff);
}

function bubble(className: string, speaker: string, text: string): HTMLElement {
  return element("li", "", element("span", "note", speaker), element("span", className, text));
}

function describe({ urgency, allergens, text }: Handoff): HTMLElement[] {
  const avoid = allergens.length > 0 ? ` (must avoid ${allergens.join(", ")})` : "";
  return definition("Staff are told", `${urgency}: “${text}”${avoid}`);
}

/** The gate keeps no state, so each change replays the turns, as a server gets them with each request. */
export function showTalk(gate: Gate, locale: string | undefined): void {
  handoffs = [];
  const history: Turn[] = [];
  const bubbles: HTMLElement[] = [];
  let talk = gate.checkMessages(history, { locale });
  for (const { role, content } of turns) {
    if (role === "user") history.push({ role, content });
    if (role === "user") talk = gate.checkMessages(history, { locale });
    const { response } = role === "user" ? talk : talk.checkReply(content);
    if (role === "assistant" || response) {
      history.push({ role: "assistant", content: response ?? content });
    }
    const speaker = role === "user" ? "Customer" : "Assistant";
    bubbles.push(bubble(response ? "dropped" : "sent", speaker, content));
    if (response) bubbles.push(bubble("response", "The gate", response));
  }
  byId("turns").replaceChildren(...bubbles);
  byId("memory").replaceChildren(
    ...definition("Must avoid", talk.allergens.join(", ") || "nothing known"),
    ...definition("Emergency", talk.emergency ? "open" : "no"),
    ...handoffs.flatMap(describe),
  );
  byId("cleaned").replaceChildren(
    ...talk.messages.flatMap(({ role, content }) => definition(role, content)),
  );
}

export function offerTalk(sample: readonly Turn[]): void {
  turns = [...sample];
  byId("talk").dispatchEvent(new Event("turns"));
}

byId("speak").addEventListener("submit", (event) => {
  event.preventDefault();
  const role = event.submitter?.id === "as-assistant" ? "assistant" : "user";
  offerTalk([...turns, { role, content: line.value }]);
  line.value = "";
});
byId("restart").addEventListener("click", () => offerTalk([]));
