import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const scratch = mkdtempSync(join(tmpdir(), "cafe-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export const temporaryFolder = () => mkdtempSync(join(scratch, "run-"));

export function readJsonLines(file) {
  return readFileSync(file, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
