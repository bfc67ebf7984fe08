// Loads the native binary. Each path is spelt out so that deployment tools can trace it.

const { readFileSync } = require("node:fs");

const isMusl =
  process.platform === "linux" && readFileSync("/proc/self/maps", "latin1").includes("ld-musl");
const platform = `${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`;

try {
  if (platform === "linux-x64") module.exports = require("./paritygate.linux-x64.node");
  else if (platform === "linux-arm64") module.exports = require("./paritygate.linux-arm64.node");
  else if (platform === "linux-x64-musl")
    module.exports = require("./paritygate.linux-x64-musl.node");
  else if (platform === "linux-arm64-musl")
    module.exports = require("./paritygate.linux-arm64-musl.node");
  else if (platform === "darwin-x64") module.exports = require("./paritygate.darwin-x64.node");
  else if (platform === "darwin-arm64") module.exports = require("./paritygate.darwin-arm64.node");
  else if (platform === "win32-x64") module.exports = require("./paritygate.win32-x64.node");
  else throw new Error("unsupported platform");
} catch (cause) {
  throw new Error(
    `paritygate/native could not load its binary for ${platform}. Keep the package out of the bundle ` +
      '(in Next.js: serverExternalPackages: ["paritygate"]) and install it for this platform, ' +
      'or import "paritygate", which runs anywhere.',
    { cause },
  );
}
