import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { checkout } from "./project.js";

/** The contents of a page's code blocks in one language, and under one `##` heading if given. */
export function blocks(page, language, heading) {
  const whole = readFileSync(checkout.at(page), "utf8");
  const text = heading
    ? whole.split(/^## /m).find((part) => part.startsWith(`${heading}\n`))
    : whole;
  assert.ok(text, `${page} has no heading ${heading}`);
  const fenced = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms");
  const found = [...text.matchAll(fenced)];
  assert.ok(found.length > 0, `${page} has no ${language} block`);
  return found.map((match) => match[1]);
}
