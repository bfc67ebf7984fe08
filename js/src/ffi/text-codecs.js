// The CommonJS bundles take these two from here, because Jest's jsdom environment hides the globals.

const codecs = globalThis.TextDecoder
  ? globalThis
  : globalThis.process?.getBuiltinModule?.("node:util");
if (!codecs) throw new Error("paritygate needs the globals TextDecoder and TextEncoder");

export const { TextDecoder, TextEncoder } = codecs;
