import type { Backend } from "./types.js";

declare const addon: {
  Policy: Backend["Policy"];
  safeResponse(): string;
  numberCount(): number;
  maxScanBytes(): number;
};
export = addon;
