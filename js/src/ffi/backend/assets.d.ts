// How js/scripts/build.js resolves the wasm file.

declare module "*.wasm" {
  const base64: string;
  export default base64;
}

declare module "*.wasm?module" {
  const module: WebAssembly.Module;
  export default module;
}
