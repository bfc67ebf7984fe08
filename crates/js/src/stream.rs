use paritygate::audit::TextHasher;
use paritygate::{Gate, Scrubber};

use crate::{Refusal, UNIT, parse, verdict_json};

/// A scrubber, with the running hash of its input for the audit event.
pub struct Stream {
    pub scrubber: Scrubber,
    hasher: Option<TextHasher>,
}

impl Stream {
    /// An empty `hash_key` means no hash.
    pub fn open(gate: &Gate, release: &str, locale: Option<&str>, hash_key: &[u8]) -> Result<Self, Refusal> {
        Ok(Self {
            scrubber: gate.scrubber(parse("release", release)?, locale).with_unit(UNIT),
            hasher: TextHasher::new(hash_key),
        })
    }

    pub fn push(&mut self, chunk: &[u16]) -> Result<String, Refusal> {
        if let Some(hasher) = &mut self.hasher {
            hasher.push_utf16(chunk);
        }
        self.scrubber.push_utf16(chunk).map_err(Refusal::value)
    }

    pub fn finish(&mut self) -> Result<String, Refusal> {
        self.scrubber.finish().map_err(Refusal::value)
    }

    pub fn verdict(&self) -> String {
        verdict_json(&self.scrubber.verdict())
    }

    pub fn text_hash(&self) -> Option<String> {
        self.hasher.clone().map(TextHasher::finish)
    }
}
