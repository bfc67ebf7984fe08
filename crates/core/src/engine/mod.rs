//! Runs a compiled policy over text. `docs/design.md` explains the method and its limits.
//!
//! Text flows one way: characters become words, words become sentences, a sentence's words become
//! terms, and terms become matches of phrases. Regexes read the characters directly. One
//! [`Scanner`] does this for whole texts and for streams.

mod decode;
mod findings;
mod formats;
mod grammar;
mod hidden;
mod identify;
mod index;
mod languages;
mod learned;
mod matcher;
mod model;
mod phrases;
mod reading;
mod regex;
mod scanner;
mod scorer;
mod signs;
mod structure;
pub mod tables;
mod terms;
mod token;
mod words;

pub use self::decode::scan_decoded;
pub use self::findings::{Finding, Origin};
pub use self::formats::normal_host;
pub use self::index::Engine;
pub use self::model::{Lead, Model, ModelError, Work};
pub use self::reading::{Mention, Sentence};
pub use self::regex::{Regex, RegexError};
pub use self::scanner::{Options, Pace, Report, Scanner};
#[cfg(feature = "training")]
pub use self::scorer::Traced;
pub use self::scorer::{Scored, Weights};
pub use self::tables::{Action, Side};

/// How much of a text is read, in bytes of UTF-8. A longer one is blocked if this part matches,
/// and is otherwise not evaluated.
pub const MAX_SCAN_BYTES: usize = 1 << 20;

/// The longest start of `text` that fits in `limit` bytes.
#[inline]
pub fn head(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    (0..=limit).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
