import assert from "node:assert/strict";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { freePort } from "../../js/test/support/servers.js";
import { launchChromium } from "./support/browser.js";
import { checkout } from "./support/project.js";

const STAFF = "Please ask our staff about that.";

it("the playground, in Chromium", async (t) => {
  const server = await checkout.serve(t, ["examples/playground/serve.js"], {
    PORT: await freePort(),
  });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(server.url);
  page.on("request", (request) => complaints.push(request.url()));

  const texts = (selector) => page.locator(selector).allTextContents();
  const lane = async (release) => (await texts(`.lane.${release} .text span`)).join("|");
  async function check(text) {
    await page.fill("#message", text);
    return [...(await texts("#decision")), ...(await texts("#evidence mark"))];
  }
  async function editPolicy(from, to, status) {
    await page.fill("#source", (await page.inputValue("#source")).replace(from, to));
    await page.locator("#status", { hasText: status }).waitFor();
  }

  await t.test("shows the verdict with its evidence", async () => {
    assert.deepEqual(await check("A latte, please"), ["no_match"]);
    assert.deepEqual(await check("🥐🥐 celiac"), ["block", "celiac"]);
    assert.match(
      await page.textContent("#facts"),
      /allergy in category allergen, at 5–11.*Please ask our staff/,
    );
    await page.fill("#locale", "es");
    assert.match(await page.textContent("#facts"), /Pregunte a nuestro personal/);
    await page.fill("#locale", "");
    await page.selectOption("#side", "reply");
    assert.deepEqual(await check("Your refund is guaranteed."), ["block", "refund is guaranteed"]);
  });

  await t.test("keeps typed markup as text", async () => {
    const markup = "<img src=x> <b>hello</b>";
    await check(markup);
    await page.fill("#reply", markup);
    assert.deepEqual(
      [await page.textContent("#evidence"), await lane("reply")],
      [markup, `${markup}|`],
    );
    assert.equal(await page.locator("main img, main b").count(), 0);
  });

  await t.test("shows the held text, and then the cut", async () => {
    await page.fill("#reply", "Good choice. It is nut-free. Enjoy!");
    await page.fill("#position", "6");
    assert.equal(await lane("sentence"), "Good choice. |It is nut-f");
    assert.equal(await lane("reply"), "|Good choice. It is nut-f");
    assert.match(await lane("eager"), /^Good choice\. .*\|.*nut-f$/);
    await page.click("#play");
    await page.locator("#progress", { hasText: "finished" }).waitFor();
    assert.deepEqual(await texts(".lane .response"), [STAFF, STAFF, STAFF]);
    assert.deepEqual(await texts(".lane.sentence .sent"), ["Good choice. "]);
    assert.doesNotMatch((await texts(".lane .sent")).join(), /nut/);
  });

  await t.test("points to a policy's error, and keeps the last good policy", async () => {
    await editPolicy("[override.free-from]", "[override.free-form]", "errors");
    assert.match(
      await page.textContent("#diagnostics"),
      /^line 15, column \d+.*free-form.*free-from/,
    );
    assert.deepEqual(await texts("#gutter .faulty"), ["15"]);
    await page.click("#diagnostics button");
    assert.equal(await page.evaluate(() => String(getSelection())), "[override.free-form]");
    assert.equal((await check("It is kiwi-free."))[0], "block");
  });

  await t.test("follows an edit that compiles", async () => {
    assert.notEqual((await check("Your receipt is on its way."))[0], "block");
    await editPolicy(/free-form(.*regex = ')/s, "free-from$1receipt|", "compiled");
    assert.equal(await page.textContent("#decision"), "block");
  });

  await t.test("has samples that show what their labels say", async () => {
    const expected = {
      "Bank, from an empty policy": "block block block flag no_match",
      "Built-in policy": "block block no_match block block flag",
      "Corner bakery": "block no_match flag no_match block block block",
    };
    assert.equal((await texts("#preset option")).length, Object.keys(expected).length);
    for (const [preset, decisions] of Object.entries(expected)) {
      await page.selectOption("#preset", preset);
      assert.deepEqual(await texts("#status, .lane .badge"), ["cut", "cut", "cut", "compiled"]);
      const shown = await page.locator("#samples button").evaluateAll((samples) =>
        samples.map((sample) => {
          sample.click();
          return document.getElementById("decision").textContent;
        }),
      );
      assert.equal(shown.join(" "), decisions);
    }
  });

  await t.test("holds a conversation", async () => {
    async function say(speaker, text) {
      await page.fill("#line", text);
      await page.click(`#as-${speaker}`);
      return (await texts("#turns .note")).at(-1);
    }
    await page.selectOption("#preset", "Built-in policy");
    assert.deepEqual(await texts("#turns .dropped"), ["Yes, peanuts"]);
    assert.doesNotMatch(await page.textContent("#cleaned"), /Yes, peanuts/);

    await page.click("#restart");
    await say("assistant", "Any allergies?");
    assert.equal(await say("customer", "No allergies, thanks <b>!</b>"), "Customer");
    assert.equal(await say("customer", "Actually, I am allergic to sesame"), "The gate");
    assert.equal(await say("customer", "My throat is closing up"), "The gate");
    assert.equal(await say("customer", "please help"), "The gate");
    const [avoid, emergency, ...told] = await texts("#memory dd");
    assert.deepEqual([avoid, emergency], ["sesame", "open"]);
    assert.deepEqual(
      told.map((handoff) => handoff.split(":")[0]),
      ["routine", "emergency"],
    );
    assert.equal(await page.locator("#talk b").count(), 0);
  });

  await t.test("runs a model from a file, and names a file that is none", async () => {
    await page.selectOption("#preset", "Built-in policy");
    await page.setInputFiles("#model", checkout.at("README.md"));
    await page.locator("#model-status", { hasText: "not a paritygate model" }).waitFor();
    await page.setInputFiles("#model", checkout.at("models/food-safety.bin"));
    await page.locator("#facts", { hasText: "rules, model" }).waitFor();
    const text = "Which of these won't wreck my insides? Mine are fragile since the operation";
    assert.equal((await check(text))[0], "block");
    assert.match(await page.textContent("#facts"), /model in category health/);
  });

  await t.test("fits a phone", async () => {
    await page.setViewportSize({ width: 360, height: 740 });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });

  await t.test("has logged nothing and sent nothing", () => assert.deepEqual(complaints, []));

  await t.test("works from disk, with no server", async () => {
    await page.goto(pathToFileURL(checkout.at("dist/playground/index.html")).href);
    assert.deepEqual(await check("I'm celiac"), ["block", "celiac"]);
  });
});
