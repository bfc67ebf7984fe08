import addon from "./addon.cjs";
import type { Backend, CoreGate, CoreScrubber } from "./types.js";

interface NativeGate extends CoreGate {
  checker(isReply: boolean, numbers: Int32Array): (text: string, locale?: string) => number;
}

interface NativeScrubber extends CoreScrubber {
  push(chunk: string): string;
}

const numbers = new Int32Array(addon.numberCount());

export const backend: Backend = {
  name: "native",
  safeResponse: addon.safeResponse(),
  maxScanBytes: addon.maxScanBytes(),
  Policy: addon.Policy,
  generation: 0,

  checker(gate: NativeGate, isReply) {
    const check = gate.checker(isReply, numbers);
    // The addon counts its arguments, which is cheaper than asking for the type of the second.
    return (text, locale) => (locale === undefined ? check(text) : check(text, locale));
  },

  numbers: () => numbers,

  push: (scrubber: NativeScrubber, chunk) => scrubber.push(chunk),

  refusal(thrown) {
    const { code, message } = thrown as { code?: string; message: string };
    return code === "Refusal" ? message : undefined;
  },

  // A caught panic has unwound, and leaves other objects as they were.
  recover() {},
};
