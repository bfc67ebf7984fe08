// Loads the native binary. Each path is spelt out so that deployment tools can trace it.

const { readFileSync } = require("node:fs");

const isMusl =
  process.platform === "linux" && readFileSync("/proc/self/maps", "latin1").includes("ld-musl");
const platform = `${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`;

// Bundlers pass over an absent file only inside `try`. Deno takes `module.exports = require(…)` for a
// re-export, and fails on one.
function load() {
  try {
    if (platform === "linux-x64") return require("./paritygate.linux-x64.node");
    if (platform === "linux-arm64") return require("./paritygate.linux-arm64.node");
    if (platform === "linux-x64-musl") return require("./paritygate.linux-x64-musl.node");
    if (platform === "linux-arm64-musl") return require("./paritygate.linux-arm64-musl.node");
    if (platform === "darwin-x64") return require("./paritygate.darwin-x64.node");
    if (platform === "darwin-arm64") return require("./paritygate.darwin-arm64.node");
    if (platform === "win32-x64") return require("./paritygate.win32-x64.node");
    throw new Error("unsupported platform");
  } catch (cause) {
    throw new Error(
      `paritygate/native could not load its binary for ${platform}. Keep the package out of the bundle ` +
        '(in Next.js: serverExternalPackages: ["paritygate"]) and install it for this platform, ' +
        'or import "paritygate", which runs anywhere.',
      { cause },
    );
  }
}

module.exports = load();
