// Reads a signed policy from a file or a URL, within limits of size and time.

import { readAtMost } from "../io/body.js";
import { withDeadline } from "../io/deadline.js";
import { type AsyncFiles, nodeProcess } from "../io/host.js";

/** Past what the core takes. */
const MAX_BYTES = 3 << 20;
const VALIDATORS = { etag: "if-none-match", "last-modified": "if-modified-since" };

export interface Read {
  /** Absent if it is unchanged. */
  signed?: Uint8Array;
  /** The headers of the next request. */
  conditions: Record<string, string>;
}

export function files(): AsyncFiles {
  const found = nodeProcess?.getBuiltinModule?.("node:fs/promises");
  if (!found) throw new TypeError("a policy's file or cache needs Node 20.16 or later; use a URL");
  return found;
}

const tooLarge = () => new RangeError(`the signed policy is larger than ${MAX_BYTES} bytes`);

export function read(
  source: string,
  conditions: Read["conditions"],
  timeout: number,
): Promise<Read> {
  return withDeadline(timeout, async (signal) => {
    if (!/^https?:\/\//.test(source)) {
      if ((await files().stat(source)).size > MAX_BYTES) throw tooLarge();
      return { signed: await files().readFile(source), conditions: {} };
    }
    const response = await fetch(source, { headers: conditions, signal });
    if (!response.ok) {
      await response.body?.cancel();
      if (response.status === 304 && Object.keys(conditions).length) return { conditions };
      throw new Error(`the policy's source answered ${response.status}`);
    }
    const signed = await readAtMost(response.body, MAX_BYTES);
    if (!signed) throw tooLarge();
    const pairs = Object.entries(VALIDATORS).map(([name, ask]) => [
      ask,
      response.headers.get(name),
    ]);
    return { signed, conditions: Object.fromEntries(pairs.filter(([, value]) => value)) };
  });
}
