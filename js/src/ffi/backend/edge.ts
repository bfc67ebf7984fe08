import module from "../../../generated/paritygate_bg.wasm?module";
import type { Backend } from "./types.js";
import { wasmBackend } from "./wasm.js";

// Next.js compiles the module outside its edge sandbox. The glue's `instanceof` would then take it for
// bytes, so it is given this realm's prototype. Elsewhere it has that already.
Object.setPrototypeOf(module, WebAssembly.Module.prototype);

export const backend: Backend = wasmBackend(module);
