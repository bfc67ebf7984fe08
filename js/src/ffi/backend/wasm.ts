import * as glue from "../../../generated/paritygate.js";
import type { Backend } from "./types.js";

export function wasmBackend(module: WebAssembly.Module): Backend {
  glue.initSync({ module });
  return {
    name: "wasm",
    safeResponse: glue.safeResponse(),
    emergencyResponse: glue.emergencyResponse(),
    maxScanBytes: glue.maxScanBytes(),
    // Wasm memory never shrinks, so one huge argument would be paid for until the process ends.
    maxCallSize: 32 * 1024 * 1024,
    generation: 0,
    open: () => glue.Session.open(),

    // A chunk may end in half a surrogate pair, which UTF-8 cannot carry.
    push(session: glue.Session, chunk) {
      const units = new Uint16Array(chunk.length);
      for (let index = 0; index < chunk.length; index++) units[index] = chunk.charCodeAt(index);
      return session.pushUtf16(units);
    },

    // A trap unwinds nothing, so the old instance's heap and stack cannot be trusted.
    recover() {
      this.generation++;
      glue.__wbg_reset_state();
    },
  };
}
