//! The compiled form of a policy.
//!
//! | bytes | content |
//! |-------|---------|
//! | 8     | `PGPOLICY` |
//! | 4     | the version of this layout, little-endian like the next two |
//! | 4     | the engine revision that wrote the tables |
//! | 4     | the length of the source |
//! |       | the source, as UTF-8 |
//! |       | the tables, in postcard |
//! | 32    | SHA-256 of all that comes before |
//!
//! Every later release must read this layout, though it may pass over the tables.

use sha2::{Digest, Sha256};

use super::compile::document::Document;
use super::tables::{Settings, content_hash};
use super::{ENGINE_REVISION, Parts, Policy, PolicyError, regexes};
use crate::engine::Engine;
use crate::engine::tables::Tables;
use crate::policy::compile::diagnostic::Problem;

const MAGIC: &[u8; 8] = b"PGPOLICY";
const LAYOUT: u32 = 1;
const MAX_BYTES: usize = 64 << 20;

fn damaged(why: &str) -> PolicyError {
    let remedy = "compile it again from its TOML source";
    PolicyError::new(Problem::error("damaged_policy", format!("this compiled policy {why}"), remedy), "")
}

impl Policy {
    /// The compiled form, which [`Policy::from_bytes`] loads in any runtime.
    pub fn to_bytes(&self) -> Vec<u8> {
        let source = self.source();
        let mut bytes = MAGIC.to_vec();
        bytes.extend([LAYOUT, ENGINE_REVISION, source.len() as u32].into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(source.as_bytes());
        bytes.extend(postcard::to_allocvec(&(self.settings(), &self.engine().tables)).unwrap_or_default());
        bytes.extend(Sha256::digest(&bytes));
        bytes
    }

    /// Loads the compiled form. One from another engine revision is compiled again from its source.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PolicyError> {
        if bytes.len() > MAX_BYTES {
            return Err(PolicyError::new(
                Problem::too_large("the size of this compiled policy in bytes", MAX_BYTES),
                "",
            ));
        }
        if !bytes.starts_with(MAGIC) {
            let remedy = "load TOML with from_toml, or make this file with `paritygate policy compile`";
            return Err(PolicyError::new(
                Problem::error("not_compiled_policy", "this is not a compiled policy", remedy),
                "",
            ));
        }
        let intact =
            bytes.split_last_chunk::<32>().filter(|(body, checksum)| *Sha256::digest(body) == **checksum);
        let (body, _) =
            intact.ok_or_else(|| damaged("is truncated or altered: its checksum does not match"))?;

        let mut rest = body.strip_prefix(MAGIC).unwrap_or_default();
        let mut number = || {
            let (bytes, after) = rest.split_first_chunk().ok_or_else(|| damaged("has no header"))?;
            rest = after;
            Ok(u32::from_le_bytes(*bytes))
        };
        let (layout, revision, source_length) = (number()?, number()?, number()?);
        if layout != LAYOUT {
            let message =
                format!("this compiled policy has layout {layout}, which this release does not read");
            return Err(PolicyError::new(
                Problem::error("unsupported_format", message, "upgrade paritygate"),
                "",
            ));
        }
        let (source, tables) =
            rest.split_at_checked(source_length as usize).ok_or_else(|| damaged("has no source"))?;
        let source = str::from_utf8(source).map_err(|_| damaged("has a source that is not UTF-8"))?;
        if revision != ENGINE_REVISION {
            return Self::from_toml(source);
        }
        let tables = postcard::from_bytes::<(Settings, Tables)>(tables)
            .ok()
            .filter(|(_, tables)| !tables.rules.is_empty());
        let (settings, tables) = tables.ok_or_else(|| damaged("has tables that cannot be read"))?;
        let (regexes, problems) = regexes::compile(&tables, &Document::default());
        if problems.iter().any(Problem::is_error) {
            return Err(damaged("has a regex that does not compile"));
        }
        let hash = content_hash(&settings, &tables);
        Ok(Self::of(Parts::new(
            settings,
            Engine::new(tables, regexes),
            &hash,
            Some(source.into()),
            Vec::new(),
        )))
    }
}
