import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { checkout } from "./project.js";

/** The contents of a page's code blocks in one language. */
export function blocks(page, language) {
  const fenced = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms");
  const found = [...readFileSync(checkout.at(page), "utf8").matchAll(fenced)];
  assert.ok(found.length > 0, `${page} has no ${language} block`);
  return found.map((match) => match[1]);
}
