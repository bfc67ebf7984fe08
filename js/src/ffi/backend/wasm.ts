import * as glue from "../../../generated/paritygate.js";
import type { Backend } from "./types.js";

/** Up to this length, a loop copies ASCII faster than a call to `encodeInto`. */
const SHORT_TEXT = 64;
const MAX_BYTES_PER_UNIT = 3;

export function wasmBackend(module: WebAssembly.Module): Backend {
  const encoder = new TextEncoder();
  /** Instantiates the module on the first call, and returns the current instance's exports. */
  const exports = () => glue.initSync({ module });
  exports();
  const inboxBytes = glue.inboxBytes();
  // These views are made when found empty, as they also are once the memory under them has grown.
  let inbox = new Uint8Array();
  let numbers = new Int32Array();

  /** Writes `text` to the inbox as UTF-8 and returns its length in bytes. */
  function post(text: string): number {
    if (inbox.length === 0) {
      inbox = new Uint8Array(exports().memory.buffer, glue.inboxAddress(), inboxBytes);
    }
    const bytes = inbox;
    const { length } = text;
    if (length <= SHORT_TEXT) {
      let bits = 0;
      for (let index = 0; index < length; index++) {
        const unit = text.charCodeAt(index);
        bits |= unit;
        bytes[index] = unit;
      }
      if (bits < 0x80) return length;
    }
    return encoder.encodeInto(text, bytes).written;
  }

  return {
    name: "wasm",
    safeResponse: glue.safeResponse(),
    maxScanBytes: glue.maxScanBytes(),
    Policy: glue.Policy,
    generation: 0,

    checker: (gate: glue.Gate, isReply) => (text, locale) =>
      text.length * MAX_BYTES_PER_UNIT <= inboxBytes
        ? gate.checkInbox(isReply, post(text), locale)
        : gate.check(isReply, text, locale),

    numbers() {
      if (numbers.length === 0) {
        numbers = new Int32Array(exports().memory.buffer, glue.numbersAddress());
      }
      return numbers;
    },

    // A chunk may end in half a surrogate pair, which UTF-8 cannot carry.
    push(scrubber: glue.Scrubber, chunk) {
      const units = new Uint16Array(chunk.length);
      for (let index = 0; index < chunk.length; index++) units[index] = chunk.charCodeAt(index);
      return scrubber.pushUtf16(units);
    },

    refusal: (thrown) => (typeof thrown === "string" ? thrown : undefined),

    // A trap unwinds nothing, so the old instance's heap and stack cannot be trusted.
    recover() {
      this.generation++;
      inbox = new Uint8Array();
      numbers = new Int32Array();
      glue.__wbg_reset_state();
    },
  };
}
