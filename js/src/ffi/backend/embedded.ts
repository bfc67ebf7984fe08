// Carries the wasm inside the script, where no bundler can lose it.

import base64 from "../../../generated/paritygate_bg.wasm";
import type { Backend } from "./types.js";
import { wasmBackend } from "./wasm.js";

type Bytes = Uint8Array<ArrayBuffer>;

function decode(text: string): Bytes {
  // Node's decoder saves a cold start some milliseconds over the loop.
  const { Buffer } = globalThis as { Buffer?: { from(text: string, encoding: "base64"): Bytes } };
  if (Buffer) return Buffer.from(text, "base64");
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export const backend: Backend = wasmBackend(new WebAssembly.Module(decode(base64)));
