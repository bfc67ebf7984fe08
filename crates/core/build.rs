//! Compiles the built-in policy, so that no runtime pays for that at start-up.
#![allow(dead_code, reason = "the modules are shared with the library, which uses the rest")]

#[path = "src/compile/mod.rs"]
mod compile;
#[path = "src/names.rs"]
mod names;
#[path = "src/tables.rs"]
mod tables;
#[path = "src/text/mod.rs"]
mod text;

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use compile::Compiler;
use compile::document::{Document, normalize};
use tables::{Responses, Tables};

const FOLDER: &str = "policies/food-safety";

/// `common.toml` is first because word numbers follow frequency, and the rules come before the
/// languages that widen them.
fn files() -> Result<Vec<String>, Box<dyn Error>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        names.extend(entry?.file_name().into_string().ok().filter(|name| name.ends_with(".toml")));
    }
    names.sort_by_key(|name| (name != "common.toml", name != "policy.toml", name != "en.toml", name.clone()));
    Ok(names)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut compiler = Compiler::new(Tables { scorer: true, ..Tables::default() });
    let mut sources = Vec::new();
    for name in files()? {
        let source = normalize(&fs::read_to_string(format!("{FOLDER}/{name}"))?);
        let diagnostics = match Document::parse(&source) {
            Ok(document) => {
                compiler.apply(&document);
                compiler.take_diagnostics(&source)
            }
            Err(problem) => compile::diagnostic::locate(vec![problem], &source),
        };
        diagnostics.iter().for_each(|diagnostic| println!("cargo::error={name}: {diagnostic}"));
        sources.push(source);
    }
    let mut tables = compiler.finish();

    // An operator's own `response` must not replace the advice to call emergency services.
    let general = tables.responses.0.get(Responses::DEFAULT).cloned().unwrap_or_default();
    let safe_response = general.get(Responses::DEFAULT).cloned().ok_or("the policy has no response")?;
    tables.responses.0.insert(Responses::EMERGENCY.into(), general);

    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    fs::write(out.join("safe-response.txt"), safe_response)?;
    fs::write(out.join("food-safety.sources.rs"), format!("&{sources:?}"))?;
    let packed =
        postcard::to_allocvec(&(tables.content_hash(), &tables)).map_err(|error| error.to_string())?;
    Ok(fs::write(out.join("food-safety.tables"), packed)?)
}
