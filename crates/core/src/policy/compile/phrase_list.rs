//! The ways in which a policy can write its phrases: one, a list, or each with an example.

use std::fmt;
use std::ops::Range;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::document::{At, Text};

#[derive(Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(untagged))]
pub enum Phrases {
    Bare(String),
    Explained(Explained),
    List(Vec<At<Phrases>>),
}

#[derive(Debug, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Explained {
    /// The phrase.
    pub r#match: Text,
    /// A text that it must match.
    pub example: Text,
}

/// One phrase, where it is written, and its example.
pub type Written<'a> = (&'a str, Range<usize>, Option<&'a Text>);

impl At<Phrases> {
    pub fn each(&self) -> Vec<Written<'_>> {
        match self.get_ref() {
            Phrases::Bare(phrase) => vec![(phrase, self.span(), None)],
            Phrases::Explained(Explained { r#match: phrase, example }) => {
                vec![(phrase.get_ref(), phrase.span(), Some(example))]
            }
            Phrases::List(list) => list.iter().flat_map(Self::each).collect(),
        }
    }
}

// An untagged enum would lose the places of its parts.
impl<'de> Deserialize<'de> for Phrases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Phrases;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a phrase or a list of phrases")
    }

    fn visit_str<E: Error>(self, phrase: &str) -> Result<Phrases, E> {
        Ok(Phrases::Bare(phrase.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Phrases, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(table)).map(Phrases::Explained)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Phrases, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(list)).map(Phrases::List)
    }
}
