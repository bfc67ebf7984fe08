//! JSON as untrusted parties send it, read one level at a time with `serde_json`.
//!
//! `serde_json::Value` would lose what a guard needs. It keeps only the last of two equal keys
//! (the next parser may keep the first), refuses the lone surrogates that JavaScript and Python
//! emit, and rounds numbers through floats. Here the text is validated once, without recursion,
//! and each caller opens only as many levels as it has bounded.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// The largest integer that every runtime holds exactly: JavaScript's `MAX_SAFE_INTEGER`.
pub(crate) const MAX_EXACT: u64 = (1 << 53) - 1;

/// One valid JSON value, not yet opened.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Json<'a>(#[serde(borrow)] &'a RawValue);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl<'a> Json<'a> {
    pub(crate) fn parse(text: &'a str) -> Option<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        serde_json::from_str(text).ok().map(Json)
    }

    pub(crate) fn source(self) -> &'a str {
        self.0.get()
    }

    pub(crate) fn kind(self) -> Kind {
        match self.source().bytes().next() {
            Some(b'{') => Kind::Object,
            Some(b'[') => Kind::Array,
            Some(b'"') => Kind::String,
            Some(b't' | b'f') => Kind::Bool,
            Some(b'n') | None => Kind::Null,
            Some(_) => Kind::Number,
        }
    }

    pub(crate) fn boolean(self) -> Option<bool> {
        self.source().parse().ok()
    }

    /// The string, with one U+FFFD for each lone surrogate.
    pub(crate) fn string(self) -> Option<String> {
        self.wtf8().map(Wtf8::into_string)
    }

    /// The JSON text that a string holds, or any other value's own.
    pub(crate) fn document(self) -> String {
        self.string().unwrap_or_else(|| self.source().to_owned())
    }

    /// The string with its lone surrogates kept, for fragments that may split a pair.
    pub(crate) fn utf16(self) -> Option<Vec<u16>> {
        self.wtf8().map(|text| text.to_utf16())
    }

    fn wtf8(self) -> Option<Wtf8> {
        (self.kind() == Kind::String).then(|| serde_json::from_str(self.source()).ok())?
    }

    pub(crate) fn array(self) -> Option<Vec<Json<'a>>> {
        let items: Vec<&RawValue> =
            (self.kind() == Kind::Array).then(|| serde_json::from_str(self.source()).ok())??;
        Some(items.into_iter().map(Json).collect())
    }

    pub(crate) fn object(self) -> Option<Object<'a>> {
        (self.kind() == Kind::Object).then(|| serde_json::from_str(self.source()).ok())?
    }

    /// The value of a whole number from 0 to [`MAX_EXACT`], however it is spelt (`2`, `2.0`, `20e-1`).
    pub(crate) fn whole(self) -> Result<u64, NotWhole> {
        if self.kind() != Kind::Number {
            return Err(NotWhole::Invalid);
        }
        let source = self.source();
        let (mantissa, exponent) = source.split_once(['e', 'E']).unwrap_or((source, "0"));
        let (integer, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [integer.trim_start_matches('-'), fraction].concat();
        let significant = digits.trim_end_matches('0');
        if significant.is_empty() {
            return Ok(0);
        }
        let beyond_range = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
        let zeros = i64::from(exponent.parse().unwrap_or(beyond_range))
            + (digits.len() - significant.len()) as i64
            - fraction.len() as i64;
        if zeros < 0 || source.starts_with('-') {
            return Err(NotWhole::Invalid);
        }
        let scale = u32::try_from(zeros).ok().and_then(|zeros| 10u64.checked_pow(zeros));
        (significant.parse::<u64>().ok().zip(scale))
            .and_then(|(value, scale)| value.checked_mul(scale))
            .filter(|value| *value <= MAX_EXACT)
            .ok_or(NotWhole::TooLarge)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NotWhole {
    /// Negative, fractional or not a number.
    Invalid,
    TooLarge,
}

/// The members of an object in their order, repeated keys included.
pub(crate) struct Object<'a>(pub(crate) Vec<(String, Json<'a>)>);

impl<'a> Object<'a> {
    /// The first value of `key`. A null counts as absent.
    pub(crate) fn get(&self, key: &str) -> Option<Json<'a>> {
        let (_, value) = self.0.iter().find(|(name, _)| name == key)?;
        (value.kind() != Kind::Null).then_some(*value)
    }

    pub(crate) fn string(&self, key: &str) -> Option<String> {
        self.get(key)?.string()
    }

    /// `None` if a key is repeated, since two parsers could then read two different objects.
    pub(crate) fn unambiguous(self) -> Option<Self> {
        self.by_key().is_some().then_some(self)
    }

    /// The members for quick look-up, or `None` if a key is repeated.
    pub(crate) fn by_key(&self) -> Option<BTreeMap<String, Json<'a>>> {
        let mut members = BTreeMap::new();
        let is_distinct = self.0.iter().all(|(key, value)| members.insert(key.clone(), *value).is_none());
        is_distinct.then_some(members)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;
        impl<'de> Visitor<'de> for Members {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((key, value)) = map.next_entry::<Wtf8, &RawValue>()? {
                    members.push((key.into_string(), Json(value)));
                }
                Ok(Object(members))
            }
        }
        deserializer.deserialize_map(Members)
    }
}

/// A string field that takes lone surrogates, each as one U+FFFD. A `String` would refuse them.
#[derive(Deserialize)]
#[serde(from = "Wtf8")]
pub(crate) struct Text(pub(crate) String);

impl From<Wtf8> for Text {
    fn from(text: Wtf8) -> Self {
        Self(text.into_string())
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

/// UTF-8 that may also hold three-byte surrogates: what `serde_json` gives for a string read as bytes.
struct Wtf8(Vec<u8>);

impl Wtf8 {
    fn into_string(self) -> String {
        String::from_utf8(self.0)
            .unwrap_or_else(|error| String::from_utf16_lossy(&Wtf8(error.into_bytes()).to_utf16()))
    }

    fn to_utf16(&self) -> Vec<u16> {
        let mut units = Vec::with_capacity(self.0.len());
        // Each byte of a surrogate is invalid by itself. Its low six bits shift in, and after the
        // third byte the surplus bits of the first have left the top.
        let (mut surrogate, mut bytes) = (0u16, 0);
        for chunk in self.0.utf8_chunks() {
            units.extend(chunk.valid().encode_utf16());
            for byte in chunk.invalid() {
                surrogate = surrogate << 6 | u16::from(byte & 0x3f);
                bytes += 1;
                if bytes % 3 == 0 {
                    units.push(surrogate);
                }
            }
        }
        units
    }
}

impl<'de> Deserialize<'de> for Wtf8 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = Wtf8;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Wtf8, E> {
                Ok(Wtf8(bytes.to_vec()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

/// `value` as JSON text. The core's own types always serialise.
pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_numbers_are_read_exactly_in_any_spelling() {
        let whole = |text| Json::parse(text).map(Json::whole);
        for text in ["2", "2.0", "20e-1", "0.2E+1", "2.000000000000000000000"] {
            assert_eq!(whole(text), Some(Ok(2)), "{text}");
        }
        for text in ["0", "-0", "-0.0", "0e99999999999"] {
            assert_eq!(whole(text), Some(Ok(0)), "{text}");
        }
        for text in ["-2", "2.5", "2.0000000000000001", "1e-99999999999", "true", "\"2\""] {
            assert_eq!(whole(text), Some(Err(NotWhole::Invalid)), "{text}");
        }
        for text in ["9007199254740992", "1e400", "1e99999999999", "99999999999999999999999"] {
            assert_eq!(whole(text), Some(Err(NotWhole::TooLarge)), "{text}");
        }
        assert_eq!(whole("9007199254740991.0"), Some(Ok(MAX_EXACT)));
    }

    #[test]
    fn every_short_run_of_surrogates_reads_as_utf16_does() {
        let alphabet = [0x61, 0xd7ff, 0xd800, 0xd83e, 0xdd50, 0xdfff, 0x0a];
        for n in 0..alphabet.len().pow(4) {
            let digit = |place| alphabet.get(n / alphabet.len().pow(place) % alphabet.len());
            let units: Vec<u16> = (0..4).filter_map(digit).copied().collect();
            let escapes: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            let source = format!("\"{escapes}\"");
            let json = Json::parse(&source);
            assert_eq!(json.and_then(Json::string), Some(String::from_utf16_lossy(&units)));
            assert_eq!(json.and_then(Json::utf16), Some(units));
        }
    }
}
