//! The policy file as written. Its doc comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, SeqAccess};
use serde::{Deserialize, Deserializer};

use super::MAX_SOURCE_BYTES;
use super::diagnostic::Problem;
use crate::names::{Action, Side, ToolCheck};

pub const FORMAT: u32 = 1;

/// A value and its place in the source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct At<T>(#[cfg_attr(feature = "schema", schemars(with = "T"))] toml::Spanned<T>);

impl<T> std::ops::Deref for At<T> {
    type Target = toml::Spanned<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub type Text = At<String>;

/// A paritygate policy.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(title = "paritygate policy", extend("required" = ["format", "name", "version"])))]
pub struct Document {
    /// The version of this file format.
    #[cfg_attr(feature = "schema", schemars(extend("const" = FORMAT)))]
    pub format: Option<At<u32>>,
    /// Your name for the policy.
    pub name: Option<Text>,
    /// Your version of the policy.
    pub version: Option<Text>,
    /// `["food-safety"]` builds on the built-in policy.
    pub extends: Vec<Text>,
    /// The answer to a blocked text.
    pub response: Option<Text>,
    /// Answers by category, then locale. Either can be `default`.
    pub responses: BTreeMap<Text, BTreeMap<Text, Text>>,
    /// The languages that the rules cover, such as "en".
    pub languages: Vec<Text>,
    /// `false` switches off the learned scorer of food-safety.
    pub scorer: Option<At<bool>>,
    /// Terms to add, by set.
    pub terms: BTreeMap<Text, Vec<Text>>,
    /// Inherited terms to take out, by set.
    pub remove: BTreeMap<Text, Vec<Text>>,
    /// New rules.
    pub rule: Vec<Rule>,
    /// More phrases and examples for inherited rules, by id.
    pub widen: BTreeMap<Text, Widening>,
    /// New actions for inherited rules, by id.
    pub r#override: BTreeMap<Text, Override>,
    /// Texts, such as menu names, inside which nothing matches.
    pub exception: Vec<Exception>,
    /// How tool calls are checked.
    pub tools: Tools,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rule {
    /// Unique in the policy. Verdicts and audit events cite it.
    pub id: Text,
    /// One line that says what the rule is for.
    #[serde(default)]
    pub purpose: String,
    pub side: Side,
    pub action: At<Action>,
    /// Picks the response. `emergency` outranks the others.
    pub category: Text,
    /// Terms in order, such as "{allergen} ~2 free", or a list of such phrases.
    #[serde(default)]
    pub phrase: Option<At<Phrases>>,
    /// A JavaScript or Python pattern, without slashes, look-around or back-references.
    pub regex: Option<Text>,
    /// The text that the regex sees.
    pub view: Option<At<View>>,
    /// Texts that this rule must match.
    #[serde(default)]
    pub must_match: Vec<Text>,
    /// Texts that this rule must not match.
    #[serde(default)]
    pub must_not_match: Vec<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub enum View {
    /// Lower case, without accents, look-alikes or invisible characters.
    Folded,
    /// As it came.
    Original,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Widening {
    /// More phrases.
    pub phrase: Option<At<Phrases>>,
    /// More texts that the rule must match.
    pub must_match: Vec<Text>,
    /// More texts that the rule must not match.
    pub must_not_match: Vec<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Override {
    pub action: Action,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Exception {
    /// Literal text. Only matches that lie wholly inside it are suppressed.
    pub text: Text,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Tools {
    /// For tools that are not listed.
    pub default: Option<ToolCheck>,
    /// By tool name.
    pub check: BTreeMap<String, ToolCheck>,
    /// Keys that a model must never supply. Replaces the inherited list.
    pub identity_fields: Option<Vec<String>>,
}

#[derive(Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(untagged))]
pub enum Phrases {
    One(String),
    Many(Vec<Text>),
}

// Not derived: an untagged enum would lose the places of the phrases.
impl<'de> Deserialize<'de> for Phrases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Phrases;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a phrase or a list of phrases")
            }

            fn visit_str<E: de::Error>(self, phrase: &str) -> Result<Phrases, E> {
                Ok(Phrases::One(phrase.into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Phrases, A::Error> {
                let phrases = std::iter::from_fn(|| list.next_element().transpose());
                phrases.collect::<Result<_, _>>().map(Phrases::Many)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

impl At<Phrases> {
    pub fn each(&self) -> Vec<(&str, std::ops::Range<usize>)> {
        match self.get_ref() {
            Phrases::One(phrase) => vec![(phrase, self.span())],
            Phrases::Many(list) => list.iter().map(|one| (one.get_ref().as_str(), one.span())).collect(),
        }
    }
}

/// Makes a file saved on Windows the same text as any other, inside multi-line strings too.
pub fn normalize(source: &str) -> String {
    source.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

impl Document {
    pub fn parse(source: &str) -> Result<Self, Problem> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(Problem::too_large("the size of the source in bytes", MAX_SOURCE_BYTES));
        }
        toml::from_str(source).map_err(|error| {
            let message = error.message().replace("field", "key").replace("variant", "value");
            let (code, remedy) = match message.split('`').next().unwrap_or_default().trim() {
                "unknown key" => {
                    ("unknown_key", "use one of those keys; a key below a [table] belongs to that table")
                }
                "missing key" => ("missing_key", "add it to this table"),
                "unknown value" => ("bad_value", "use one of those values"),
                kind if kind.starts_with("duplicate") => ("duplicate", "keep one of the two"),
                kind if kind.starts_with("invalid type") => {
                    ("bad_value", "write it as that type; text goes in quotes")
                }
                _ => ("syntax", "mend the TOML here; a regex goes in single quotes"),
            };
            Problem::error(code, message, remedy).at(error.span().unwrap_or_default())
        })
    }
}
