import assert from "node:assert/strict";

/** Runs a check through both backends, from ESM and from CommonJS. */
export async function assertFirstUse(project) {
  for (const [entry, expected] of [
    ["paritygate", "wasm"],
    ["paritygate/native", "native"],
  ]) {
    const use = `
      const blocked = (text) => new Gate().checkInput(text).blocked;
      console.log("%s %s %s", backend, blocked("I'm celiac"), blocked("A latte, please"));`;
    project.write({
      "use.mjs": `import { Gate, backend } from "${entry}";${use}`,
      "use.cjs": `const { Gate, backend } = require("${entry}");${use}`,
    });
    for (const file of ["use.mjs", "use.cjs"]) {
      assert.equal(await project.run(["node", file]), `${expected} true false\n`);
    }
  }
}
