//! Compiles the built-in policy, so that no runtime pays for that at start-up.
#![allow(dead_code, reason = "the modules are shared with the library, which uses the rest")]

#[path = "src/engine"]
mod engine {
    pub mod tables;
}
#[path = "src/policy"]
mod policy {
    pub mod compile;
    pub mod menu {
        pub mod tables;
    }
    pub mod tables;
}
#[path = "build/revision.rs"]
mod revision;
#[path = "src/text/mod.rs"]
mod text;

use std::error::Error;
use std::fs;
use std::path::PathBuf;

use engine::tables::Tables;
use policy::compile::Compiler;
use policy::compile::document::{Document, normalize};
use policy::tables::{Responses, Settings, content_hash};

const FOLDER: &str = "policies/food-safety";

/// `common.toml` is first because word numbers follow frequency. All vocabulary comes before the
/// phrases that cite it, and the rules before the languages that widen them.
fn files() -> Result<Vec<String>, Box<dyn Error>> {
    let mut names = Vec::new();
    for path in glob::glob(&format!("{FOLDER}/**/*.toml"))? {
        names.push(path?.strip_prefix(FOLDER)?.to_string_lossy().replace('\\', "/"));
    }
    names.sort_by_key(|name| {
        let is_later = [name != "common.toml", name != "policy.toml", !name.ends_with("vocabulary.toml")];
        (is_later, !name.starts_with("en"), name.clone())
    });
    Ok(names)
}

fn main() -> Result<(), Box<dyn Error>> {
    revision::FOLDERS.iter().for_each(|folder| println!("cargo::rerun-if-changed={folder}"));
    let mut compiler = Compiler::new(Settings::default(), Tables { scorer: true, ..Tables::default() });
    let mut sources = Vec::new();
    for name in files()? {
        let source = normalize(&fs::read_to_string(format!("{FOLDER}/{name}"))?);
        let diagnostics = match Document::parse(&source) {
            Ok(document) => {
                compiler.apply(&document);
                compiler.take_diagnostics(&source)
            }
            Err(problem) => policy::compile::diagnostic::locate(vec![problem], &source),
        };
        diagnostics.iter().for_each(|diagnostic| println!("cargo::error={name}: {diagnostic}"));
        sources.push((name, source));
    }
    let (settings, tables) = compiler.finish();

    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let canonical = [
        ("safe", Responses::DEFAULT),
        ("emergency", Responses::EMERGENCY),
        ("confirmation", Responses::CONFIRMATION),
    ];
    for (name, category) in canonical {
        let text = settings.responses.0.get(category).and_then(|texts| texts.get(Responses::DEFAULT));
        fs::write(
            out.join(format!("{name}-response.txt")),
            text.ok_or(format!("the policy has no {name} response"))?,
        )?;
    }
    fs::write(out.join("food-safety.sources.rs"), format!("&{sources:?}"))?;
    let hash = content_hash(&settings, &tables);
    fs::write(out.join("revision"), revision::of(".".as_ref())?)?;
    let packed = postcard::to_allocvec(&(hash, &settings, &tables)).map_err(|error| error.to_string())?;
    Ok(fs::write(out.join("food-safety.tables"), packed)?)
}
