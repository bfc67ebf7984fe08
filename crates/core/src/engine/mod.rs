//! Runs a compiled policy over text. `docs/design.md` explains the method and its limits.
//!
//! Text flows one way: characters become words, words become hits of terms, and hits become
//! matches of phrases. Regexes read the characters directly. One [`Scanner`] does this for whole
//! texts and for streams.

mod collections;
mod decode;
mod findings;
mod hidden;
mod index;
mod languages;
mod matcher;
mod phrases;
mod reader;
mod regexes;
mod scanner;
mod scorer;
mod side_index;
mod sieve;
pub mod tables;
mod terms;

pub use self::decode::scan_decoded;
pub use self::findings::Finding;
pub use self::index::Engine;
pub use self::scanner::{Report, Scanner};
pub use self::scorer::{Model, Scored};
pub use self::tables::{Action, Side};

/// How much of a text is read, in bytes of UTF-8. A longer one is blocked if this part matches,
/// and is otherwise not evaluated.
pub const MAX_SCAN_BYTES: usize = 1 << 20;

/// The longest start of `text` that fits in `limit` bytes.
#[inline]
pub fn head(text: &str, limit: usize) -> &str {
    (0..=limit.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
