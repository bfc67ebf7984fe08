//! The keyed hash that lets an operator find a known text in the audit trail.

use std::fmt;

use hmac::{Hmac, Mac};
use sha2::Sha256;

use crate::guard::keyed;
use crate::text::utf16::Utf16Decoder;

/// HMAC-SHA256 of `text` in hex, or `None` for an empty key: customers' messages are short enough
/// to guess, so an unkeyed hash would give them away.
pub fn text_hash(key: &[u8], text: &str) -> Option<String> {
    let mut hasher = TextHasher::new(key)?;
    hasher.push(text);
    Some(hasher.finish())
}

/// [`text_hash`] of a stream, without keeping its text.
#[derive(Clone)]
pub struct TextHasher {
    mac: Hmac<Sha256>,
    decoder: Utf16Decoder,
}

impl TextHasher {
    /// `None` for an empty key.
    pub fn new(key: &[u8]) -> Option<Self> {
        Some(Self { mac: keyed(key, &[]).filter(|_| !key.is_empty())?, decoder: Utf16Decoder::default() })
    }

    /// Adds a chunk.
    pub fn push(&mut self, chunk: &str) {
        if !chunk.is_empty() {
            self.flush();
        }
        self.mac.update(chunk.as_bytes());
    }

    /// Adds a chunk that may begin or end with half a surrogate pair.
    pub fn push_utf16(&mut self, chunk: &[u16]) {
        self.mac.update(self.decoder.decode(chunk).as_bytes());
    }

    /// The hash, in hex.
    pub fn finish(mut self) -> String {
        self.flush();
        hex::encode(self.mac.finalize().into_bytes())
    }

    fn flush(&mut self) {
        self.mac.update(String::from_iter(self.decoder.flush()).as_bytes());
    }
}

impl fmt::Debug for TextHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TextHasher").finish_non_exhaustive()
    }
}
