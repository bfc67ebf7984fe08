//! Generates the JavaScript glue for `paritygate-wasm`.
//!
//! The generator must be the very version of the `wasm-bindgen` crate in the module. As a workspace
//! member it shares Cargo.lock with that module, which an installed command would not.

use std::env;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [module, out_dir] = arguments.as_slice() else {
        bail!("usage: paritygate-wasm-build MODULE.wasm OUT_DIR");
    };
    Bindgen::new()
        .input_path(module)
        .out_name("paritygate")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        // Lets the JavaScript side replace an instance that has trapped.
        .reset_state_function(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(out_dir)
}
