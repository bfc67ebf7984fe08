import addon from "./addon.cjs";
import type { Backend, CoreSession } from "./types.js";

interface NativeSession extends CoreSession {
  push(chunk: string): string | null;
}

export const backend: Backend = {
  name: "native",
  safeResponse: addon.safeResponse(),
  emergencyResponse: addon.emergencyResponse(),
  maxScanBytes: addon.maxScanBytes(),
  maxCallSize: Number.POSITIVE_INFINITY,
  generation: 0,
  open: () => addon.Session.open(),
  push: (session: NativeSession, chunk) => session.push(chunk),
  // A caught panic has unwound, and leaves other sessions as they were.
  recover() {},
};
