// Builds the two Rust bindings.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const WASM_TARGET = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96.0";

const profile = process.env.PARITYGATE_PROFILE ?? "release";
if (profile !== "release" && profile !== "dev") {
  throw new Error("PARITYGATE_PROFILE must be dev or release");
}
const targetDir = resolve(process.env.CARGO_TARGET_DIR ?? "target");
const folderOf = (cargoProfile) => (cargoProfile === "dev" ? "debug" : cargoProfile);

function run(program, args, env = {}) {
  execFileSync(program, args, { stdio: ["ignore", 2, 2], env: { ...process.env, ...env } });
}

function rustc(...args) {
  const { stdout, status } = spawnSync("rustc", args, { encoding: "utf8" });
  if (status !== 0)
    throw new Error("building paritygate from source needs Rust: see https://rustup.rs");
  return stdout.trim();
}

/** Returns the environment in which cargo can build for wasm, installing a toolchain if need be. */
function wasmToolchain() {
  if (existsSync(rustc("--print", "target-libdir", "--target", WASM_TARGET))) return {};

  const prefix = resolve(process.env.PARITYGATE_TOOLS ?? ".tools", "rust-wasm");
  if (!existsSync(join(prefix, "lib/rustlib", WASM_TARGET))) {
    if (spawnSync("micromamba", ["--version"]).status !== 0) {
      run("rustup", ["target", "add", WASM_TARGET]);
      return {};
    }
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
    run("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages]);
  }
  return { PATH: join(prefix, "bin") + delimiter + process.env.PATH };
}

/** Writes paritygate_bg.wasm and its glue into `outDir`. */
export function buildWasm(outDir) {
  const wasmProfile = profile === "dev" ? "dev" : "wasm";
  // The compiler may differ from the host's, and two compilers in one folder rebuild each other's work.
  const wasmDir = join(targetDir, "wasm-toolchain");
  const options = ["--profile", wasmProfile, "--target", WASM_TARGET, "--target-dir", wasmDir];
  const simd = { CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: "-C target-feature=+simd128" };
  run("cargo", ["build", "-p", "paritygate-wasm", ...options], { ...wasmToolchain(), ...simd });
  const module = join(wasmDir, WASM_TARGET, folderOf(wasmProfile), "paritygate_wasm.wasm");
  run("cargo", ["run", "-q", "-p", "paritygate-wasm-build", "--", module, outDir]);
}

/** Builds the addon for this machine. Returns its path, and its platform as addon.cjs names it. */
export function buildAddon() {
  const isMusl = rustc("--print", "host-tuple").endsWith("musl");
  // On musl, Rust links the C library statically unless told not to, and then makes no shared library.
  const env = isMusl ? { RUSTFLAGS: "-C target-feature=-crt-static" } : {};
  run("cargo", ["build", "-p", "paritygate-node", "--profile", profile], env);
  const library =
    { darwin: "libparitygate_node.dylib", win32: "paritygate_node.dll" }[process.platform] ??
    "libparitygate_node.so";
  return {
    path: join(targetDir, folderOf(profile), library),
    platform: `${process.platform}-${process.arch}${isMusl ? "-musl" : ""}`,
  };
}
