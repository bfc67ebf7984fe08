// The panel that checks one message.

import type { Decision, Gate, Match, Verdict } from "paritygate";
import { button, byId, definition, element } from "./dom.js";
import type { Preset } from "./presets.js";

const MEANINGS: Record<Decision, string> = {
  block: "Answer with the safe response, and do not go on.",
  flag: "It goes through, marked for review.",
  no_match: "Nothing was recognised. That is not the same as safe.",
  not_evaluated: "It could not be checked, so it is blocked.",
};

const message = byId<HTMLTextAreaElement>("message");
const side = byId<HTMLSelectElement>("side");

/** Matches may overlap, and each character is shown once. */
function highlight(text: string, matches: readonly Match[]): (Node | string)[] {
  const parts: (Node | string)[] = [];
  let shown = 0;
  for (const { start, end, action } of matches.toSorted((a, b) => a.start - b.start)) {
    if (end <= shown) continue;
    const from = Math.max(start, shown);
    parts.push(text.slice(shown, from), element("mark", action, text.slice(from, end)));
    shown = end;
  }
  return [...parts, text.slice(shown)];
}

function facts({ matches, response, reason, signals, checked, score }: Verdict): HTMLElement[] {
  const rules = matches.flatMap(({ rule, category, start, end }) =>
    definition("Rule", element("code", "", rule), ` in category ${category}, at ${start}–${end}`),
  );
  const stages = checked.join(", ") + (score === null ? "" : ` (score ${score})`);
  const rest = { Response: response, Reason: reason, Signals: signals.join(", "), Checked: stages };
  return rules.concat(
    Object.entries(rest).flatMap(([term, value]) => (value ? definition(term, value) : [])),
  );
}

export function showCheck(gate: Gate, locale: string | undefined): void {
  const text = message.value;
  const verdict =
    side.value === "input" ? gate.checkInput(text, { locale }) : gate.checkReply(text, { locale });
  byId("verdict").className = verdict.decision;
  byId("decision").textContent = verdict.decision;
  byId("meaning").textContent = MEANINGS[verdict.decision];
  byId("evidence").replaceChildren(...highlight(text, verdict.matches));
  byId("facts").replaceChildren(...facts(verdict));
}

export function offerSamples({ samples }: Preset): void {
  const buttons = Object.entries(samples).map(([label, text]) =>
    button(() => {
      side.value = "input";
      message.value = text;
      message.dispatchEvent(new Event("input", { bubbles: true }));
    }, label),
  );
  byId("samples").replaceChildren(...buttons);
  buttons[0]?.click();
}
