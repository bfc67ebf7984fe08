import module from "../../generated/paritygate_bg.wasm?module";
import type { Backend } from "./types.js";
import { wasmBackend } from "./wasm.js";

export const backend: Backend = wasmBackend(module);
