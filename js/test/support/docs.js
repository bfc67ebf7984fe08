import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

/**
 * Declares a test for each `js` block of a page. A block is a whole program, and must print what its
 * `// => ` comments say.
 */
export function testExamples(page, env) {
  const markdown = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), "utf8");
  const blocks = [...markdown.matchAll(/^```js\n(.*?)^```/gms)];
  assert.ok(blocks.length > 0);
  for (const { 1: code, index } of blocks) {
    it(`docs/${page}:${markdown.slice(0, index).split("\n").length}`, async (t) => {
      const cwd = mkdtempSync(join(tmpdir(), "paritygate-docs-"));
      t.after(() => rmSync(cwd, { recursive: true }));
      symlinkSync(
        fileURLToPath(new URL("../node_modules", import.meta.url)),
        join(cwd, "node_modules"),
      );
      const options = { cwd, env, timeout: 60_000 };
      const { stdout } = await promisify(execFile)(
        process.execPath,
        ["--input-type=module", "-e", code],
        options,
      );

      const expected = [...code.matchAll(/\/\/ => (.*)/g)].map((match) => match[1]);
      assert.deepEqual(stdout.trimEnd().split("\n"), expected);
    });
  }
}
