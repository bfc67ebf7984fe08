// A customer's visit, in Chromium.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { EMERGENCY_RESPONSE, SAFE_RESPONSE } from "paritygate";
import { chromium } from "playwright-core";
import { startCafe } from "../stack.js";
import { staffLink } from "../web/token.js";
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
    "Your order is in: 2 Latte. That comes to $10.50.",
  );
  assert.equal(await page.getByRole("listitem").textContent(), "2 × oat latte $10.50");
});

test("the shop's own item is ordered and read back", async () => {
  const reply = await say(await visit(), "A Gluten-Free Brownie, please");
  assert.equal(reply, "Your order is in: 1 Gluten-Free Brownie. That comes to $4.00.");
});

test("staff see a disclosure, a stopped order and an emergency, each once", async () => {
  const [page, screen] = [await visit(), await browser.newPage()];
  await screen.goto(await staffLink(cafe.url, cafe.secrets.JWT_SECRET));
  const guest = (await page.locator("header p").textContent()).split(" ").at(-1);
  const calls = screen.getByRole("listitem").filter({ hasText: guest });

  assert.equal(await say(page, "I'm allergic to fish <b>!</b>"), SAFE_RESPONSE);
  assert.match(await calls.textContent(), /I'm allergic to fish <b>!<\/b>Must avoid: fish$/);

  assert.equal(await say(page, "One Caesar salad, please"), SAFE_RESPONSE);
  assert.match(await say(page, "A tomato soup, then"), /order is in.*see our staff/);
  assert.equal(await page.getByRole("listitem").textContent(), "1 × tomato-soup $6.00");

  assert.equal(await say(page, "My throat is closing up"), EMERGENCY_RESPONSE);
  assert.equal(await say(page, "please help"), EMERGENCY_RESPONSE);
  await screen.waitForResponse("**/api/handoffs");
  await calls.nth(2).waitFor();
  assert.deepEqual(
    await calls.getByRole("heading").allTextContents(),
    ["Emergency: go now", "Stopped: it conflicts with an allergy", "Please speak to"].map(
      (title) => `${title} · ${guest}`,
    ),
  );
});

test("the staff screen shows nothing without its link", async () => {
  const page = await browser.newPage();
  await page.goto(`${cafe.url}/staff`);
  await page.getByText("Not connected").waitFor();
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
