import type { CoreSession } from "./types.js";

declare const addon: {
  Session: { open(): CoreSession };
  safeResponse(): string;
  emergencyResponse(): string;
  maxScanBytes(): number;
};
export = addon;
