//! UTF-16 that arrives in chunks.

/// Pairs surrogate halves across chunks. A lone half becomes one U+FFFD.
#[derive(Debug, Default, Clone)]
pub(crate) struct Utf16Decoder {
    high: Option<u16>,
}

impl Utf16Decoder {
    pub(crate) fn decode(&mut self, chunk: &[u16]) -> String {
        let mut units: Vec<u16> = self.high.iter().chain(chunk).copied().collect();
        self.high = units.pop_if(|last| (0xD800..0xDC00).contains(last));
        String::from_utf16_lossy(&units)
    }

    /// Gives up waiting for the second half of a pair.
    pub(crate) fn flush(&mut self) -> Option<char> {
        self.high.take().map(|_| char::REPLACEMENT_CHARACTER)
    }
}
