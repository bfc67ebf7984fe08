//! The engine revision: a fingerprint of all that compiles or runs a policy, so that nobody has to
//! remember to raise a number.

use std::error::Error;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

pub const FOLDERS: [&str; 4] = ["policies", "src/engine", "src/policy", "src/text"];

pub fn of(root: &Path) -> Result<[u8; 4], Box<dyn Error>> {
    let mut hash = Sha256::new();
    for folder in FOLDERS {
        let folder = glob::Pattern::escape(&root.join(folder).to_string_lossy());
        for path in glob::glob(&format!("{folder}/**/*"))? {
            let path = path?;
            match path.extension().and_then(|extension| extension.to_str()) {
                // A checkout on Windows may have other line ends.
                Some("rs" | "toml") => hash.update(fs::read_to_string(path)?.replace("\r\n", "\n")),
                Some("bin") => hash.update(fs::read(path)?),
                _ => {}
            }
        }
    }
    Ok(hash.finalize()[..4].try_into()?)
}
