// Makes docs/images/playground.png from the page that `npm run playground` last built.

import { fileURLToPath } from "node:url";
import { launchChromium } from "./support/browser.js";

const inCheckout = (path) => new URL(`../../${path}`, import.meta.url);

const browser = await launchChromium();
const page = await browser.newPage({
  viewport: { width: 1320, height: 800 },
  deviceScaleFactor: 1.5,
});
await page.goto(inCheckout("dist/playground/index.html").href);
// Part-way through the assurance, where the three release modes differ most.
await page.fill("#position", "17");
await page.locator("#position").blur();
await page.screenshot({
  path: fileURLToPath(inCheckout("docs/images/playground.png")),
  fullPage: true,
});
await browser.close();
