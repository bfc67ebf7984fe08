// The panel in which the policy is edited.

import { type Diagnostic, Policy, PolicyError } from "paritygate";
import { button, byId, definition, element } from "./dom.js";

export const source = byId<HTMLTextAreaElement>("source");
const gutter = byId("gutter");

function numberLines(diagnostics: readonly Diagnostic[]): void {
  const faulty = new Set(diagnostics.map(({ line }) => line));
  const numbers = document.createDocumentFragment();
  source.value.split("\n").forEach((_, index) => {
    numbers.append(element("div", faulty.has(index + 1) ? "faulty" : "", String(index + 1)));
  });
  gutter.replaceChildren(numbers);
  gutter.scrollTop = source.scrollTop;
}

function selectLine(line: number): void {
  const lines = source.value.split("\n", line);
  const end = lines.join("\n").length;
  source.focus();
  source.setSelectionRange(end - (lines.at(-1) ?? "").length, end);
  source.scrollTop =
    (source.scrollHeight * line) / gutter.childElementCount - source.clientHeight / 2;
}

function describe({ line, column, message, remedy }: Diagnostic): HTMLElement {
  const place =
    line === null ? "" : button(() => selectLine(line), `line ${line}, column ${column}`);
  return element("li", "", place, message, element("p", "note", remedy));
}

function report(tone: "" | "flag" | "block", status: string, diagnostics: readonly Diagnostic[]) {
  byId("policy").className = tone;
  byId("status").textContent = status;
  byId("diagnostics").replaceChildren(...diagnostics.map(describe));
  numberLines(diagnostics);
}

/** Compiles what is in the editor and shows the outcome. Returns nothing if it has errors. */
export function compile(): Policy | undefined {
  let policy: Policy;
  try {
    policy = Policy.fromToml(source.value);
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    report("block", "errors: the last good policy is in use", error.diagnostics);
    return undefined;
  }
  const { id, rules, warnings } = policy;
  if (warnings.length > 0) report("flag", "compiled, with warnings", warnings);
  else report("", "compiled", []);
  byId("policy-id").textContent = id;
  byId("rule-count").textContent = `Its rules (${rules.length})`;
  byId("rules").replaceChildren(
    ...rules.flatMap((rule) =>
      definition(rule.id, `${rule.side}, ${rule.action}. ${rule.purpose}`),
    ),
  );
  return policy;
}

source.addEventListener("scroll", () => {
  gutter.scrollTop = source.scrollTop;
});
