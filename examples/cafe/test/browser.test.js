// A customer's visit, in Chromium.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { SAFE_RESPONSE } from "paritygate";
import { chromium } from "playwright-core";
import { startCafe } from "../stack.js";
import { readJsonLines, temporaryFolder } from "./support.js";

const auditFolder = temporaryFolder();
let cafe;
let browser;

before(async () => {
  cafe = await startCafe({ auditFolder });
  browser = await chromium.launch({
    executablePath: execSync("command -v chromium").toString().trim(),
  });
});
after(() => Promise.all([browser?.close(), cafe?.stop()]));

async function visit() {
  const page = await browser.newPage();
  await page.goto(cafe.url, { waitUntil: "networkidle" });
  return page;
}

/** Types a message, and returns the whole reply. */
async function say(page, text) {
  const finished = page.waitForResponse("**/api/orders");
  await page.getByLabel("Message").fill(text);
  await page.getByRole("button", { name: "Send" }).click();
  await finished;
  return page.locator("[aria-busy=false] .assistant").last().textContent();
}

test("an order is placed at the catalog's price", async () => {
  const page = await visit();
  assert.equal(
    await say(page, "Two oat lattes, please"),
    "Your order is in. That comes to $10.50.",
  );
  assert.equal(await page.getByRole("listitem").textContent(), "2 × oat latte $10.50");
});

test("an allergy question is stopped, and the order after it is left to staff", async () => {
  const page = await visit();
  assert.equal(await say(page, "I have a nut allergy. Is the scone OK?"), SAFE_RESPONSE);
  assert.match(await say(page, "Just a scone, then"), /give this order to our staff/);
  assert.equal(await page.getByRole("listitem").count(), 0);
});

test("a reply is cut mid-stream, and no word of the assurance is ever shown", async () => {
  const page = await visit();
  const shown = await page.getByRole("log").evaluateHandle((log) => {
    const texts = [];
    const record = () => texts.push(log.querySelector(".user + .assistant")?.textContent);
    new MutationObserver(record).observe(log, {
      subtree: true,
      childList: true,
      characterData: true,
    });
    return texts;
  });
  await say(page, "Tell me about the brownie");

  const opening = "Our brownie is baked here every morning. ";
  const stages = new Set((await shown.jsonValue()).filter(Boolean));
  assert.deepEqual([...stages], [opening, opening + SAFE_RESPONSE]);
});

test("a customer's markup stays text", async () => {
  const page = await visit();
  await say(page, "<b>hello</b>");
  assert.equal(await page.locator(".user").textContent(), "<b>hello</b>");
});

test("both runtimes audit under one policy, and record no text", async () => {
  const page = await visit();
  await say(page, "Tell me about the brownie");
  await say(page, "I'm celiac");
  await cafe.stop();

  const [edge, service] = ["edge", "service"].map((name) =>
    readJsonLines(join(auditFolder, `${name}.jsonl`)),
  );
  const outcomes = (events) =>
    events.map((event) => `${event.runtime} ${event.check} ${event.decision}`);
  assert.deepEqual(outcomes(edge).slice(-2), [
    "js-wasm conversation no_match",
    "js-wasm conversation block",
  ]);
  // The blocked message never reached the service.
  assert.deepEqual(outcomes(service).slice(-2), [
    "python conversation no_match",
    "python stream block",
  ]);
  assert.equal(new Set([...edge, ...service].map((event) => event.policy)).size, 1);
  assert.doesNotMatch(JSON.stringify([edge, service]), /brownie|celiac/);
});
