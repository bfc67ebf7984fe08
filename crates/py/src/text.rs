//! Reads Python strings, which unlike Rust's may hold surrogates.

use std::borrow::Cow;

use paritygate::MAX_SCAN_BYTES;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

use crate::panics::{self, Panicked};

/// Below this size a check is over sooner than another thread could make use of the GIL.
const RELEASE_GIL_FROM_BYTES: usize = 4096;

/// Runs core code over `bytes` of input, catching panics and letting other threads run meanwhile. A model
/// takes milliseconds over the shortest text.
#[inline]
pub fn run_core<T: Send>(
    py: Python<'_>,
    bytes: usize,
    has_model: bool,
    work: impl FnOnce() -> T + Send,
) -> Result<T, Panicked> {
    let is_quick = bytes < RELEASE_GIL_FROM_BYTES && !has_model;
    if is_quick { panics::catch(work) } else { py.detach(|| panics::catch(work)) }
}

/// Where two surrogate halves became one character, as ascending code point offsets.
#[derive(Clone, Default, PartialEq)]
pub struct JoinedPairs(Vec<usize>);

impl JoinedPairs {
    /// Turns an offset into the decoded text into one into the caller's string.
    pub fn original_offset(&self, offset: usize) -> usize {
        offset + self.0.partition_point(|&pair| pair < offset)
    }
}

/// Decodes a whole text. Adjacent halves pair up, and a lone one becomes one U+FFFD.
#[inline]
pub fn decode<'a>(text: &'a Bound<'_, PyString>) -> PyResult<(Cow<'a, str>, JoinedPairs)> {
    if let Ok(well_formed) = text.to_str() {
        return Ok((Cow::Borrowed(well_formed), JoinedPairs::default()));
    }
    let mut decoder = Decoder::default();
    let mut decoded = decoder.push(text)?.into_owned();
    decoded.push_str(decoder.finish());
    Ok((Cow::Owned(decoded), decoder.pairs))
}

/// Decodes the chunks of one text, as [`decode`] would decode them joined.
#[derive(Default)]
pub struct Decoder {
    waiting_half: Option<u16>,
    code_points: usize,
    pub pairs: JoinedPairs,
}

impl Decoder {
    pub fn push<'a>(&mut self, chunk: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
        if self.waiting_half.is_none()
            && let Ok(well_formed) = chunk.to_str()
        {
            self.code_points += chunk.code_point_len()?;
            return Ok(Cow::Borrowed(well_formed));
        }
        // `str.encode`, so that a subclass cannot substitute another text.
        let encoded = (chunk.py().get_type::<PyString>())
            .call_method1("encode", (chunk, "utf-32-le", "surrogatepass"))?;
        let (code_points, _) = encoded.cast::<PyBytes>()?.as_bytes().as_chunks();
        let mut decoded = String::new();
        for &bytes in code_points {
            self.read(u32::from_le_bytes(bytes), &mut decoded);
        }
        Ok(Cow::Owned(decoded))
    }

    /// What a text that ends in half a pair still owes.
    pub fn finish(&mut self) -> &'static str {
        self.waiting_half.take().map_or("", |_| "\u{FFFD}")
    }

    fn read(&mut self, code_point: u32, decoded: &mut String) {
        let unit = u16::try_from(code_point).ok();
        if let Some(high) = self.waiting_half.take() {
            if let Some(Ok(joined)) = unit.and_then(|low| char::decode_utf16([high, low]).next()) {
                // No match lies past the scan limit, so an endless stream costs no more memory.
                if self.code_points < MAX_SCAN_BYTES {
                    self.pairs.0.push(self.code_points);
                }
                return self.write(Some(joined), decoded);
            }
            self.write(None, decoded);
        }
        match unit {
            Some(high @ 0xD800..=0xDBFF) => self.waiting_half = Some(high),
            _ => self.write(char::from_u32(code_point), decoded),
        }
    }

    fn write(&mut self, character: Option<char>, decoded: &mut String) {
        decoded.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        self.code_points += 1;
    }
}
