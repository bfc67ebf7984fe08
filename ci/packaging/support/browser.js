import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts the browser that CHROMIUM names, or else the `chromium` on PATH. */
export function launchChromium() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
