//! The policy file as written. Its doc comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::MAX_SOURCE_BYTES;
use super::diagnostic::Problem;
use super::reader::{self, Read, Value, read_struct};
use crate::engine::tables::{Action, Side};
use crate::policy::tables::ToolCheck;

pub const FORMAT: u32 = 1;

/// A value and its place in the source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[cfg_attr(feature = "schema", schemars(transparent))]
pub struct At<T>(#[cfg_attr(feature = "schema", schemars(with = "T"))] Spanned<T>);

impl<T> std::ops::Deref for At<T> {
    type Target = Spanned<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub type Text = At<String>;

/// A paritygate policy.
#[derive(Debug, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(default, deny_unknown_fields))]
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

#[derive(Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(deny_unknown_fields))]
pub struct Rule {
    /// Unique in the policy. Verdicts and audit events cite it.
    pub id: Text,
    /// One line that says what the rule is for.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub purpose: String,
    pub side: Side,
    pub action: At<Action>,
    /// Picks the response. `emergency` outranks the others.
    pub category: Text,
    /// Terms in order, such as "{allergen} ~2 free", or a list of such phrases.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub phrase: Option<At<Phrases>>,
    /// A JavaScript or Python pattern, without slashes, look-around or back-references.
    pub regex: Option<Text>,
    /// The text that the regex sees.
    pub view: Option<At<View>>,
    /// Texts that this rule must match.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub must_match: Vec<Text>,
    /// Texts that this rule must not match.
    #[cfg_attr(feature = "schema", schemars(default))]
    pub must_not_match: Vec<Text>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename_all = "lowercase"))]
pub enum View {
    /// Lower case, without accents, look-alikes or invisible characters.
    Folded,
    /// As it came.
    Original,
}

#[derive(Debug, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(default, deny_unknown_fields))]
pub struct Widening {
    /// More phrases.
    pub phrase: Option<At<Phrases>>,
    /// More texts that the rule must match.
    pub must_match: Vec<Text>,
    /// More texts that the rule must not match.
    pub must_not_match: Vec<Text>,
}

#[derive(Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(deny_unknown_fields))]
pub struct Override {
    pub action: Action,
}

#[derive(Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(deny_unknown_fields))]
pub struct Exception {
    /// Literal text. Only matches that lie wholly inside it are suppressed.
    pub text: Text,
}

#[derive(Debug, Default)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(default, deny_unknown_fields))]
pub struct Tools {
    /// For tools that are not listed.
    pub default: Option<ToolCheck>,
    /// By tool name.
    pub check: BTreeMap<String, ToolCheck>,
    /// Keys that a model must never supply. Replaces the inherited list.
    pub identity_fields: Option<Vec<String>>,
    /// Tools whose results are strangers' text, such as reviews.
    pub untrusted: Vec<String>,
    /// Tools whose results are the customer's own words.
    pub customer: Vec<String>,
    /// Tools that wait for the customer's next turn once an untrusted one has returned.
    pub irreversible: Vec<String>,
}

#[derive(Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(untagged))]
pub enum Phrases {
    One(String),
    Many(Vec<Text>),
}

read_struct!(Document {
    optional format, optional name, optional version, optional extends, optional response,
    optional responses, optional languages, optional scorer, optional terms, optional remove,
    optional rule, optional widen, optional r#override, optional exception, optional tools,
});
read_struct!(Rule {
    required id, optional purpose, required side, required action, required category, optional phrase,
    optional regex, optional view, optional must_match, optional must_not_match,
});
read_struct!(Widening { optional phrase, optional must_match, optional must_not_match });
read_struct!(Override { required action });
read_struct!(Exception { required text });
read_struct!(Tools {
    optional default, optional check, optional identity_fields, optional untrusted, optional customer,
    optional irreversible,
});

macro_rules! read_names {
    ($($type:ident),+) => {$(
        impl Read for $type {
            fn read(value: &Value) -> Result<Self, Problem> {
                reader::choice(value, Self::ALL, Self::as_str)
            }
        }
    )+};
}
read_names!(Action, Side, ToolCheck);

impl Read for View {
    fn read(value: &Value) -> Result<Self, Problem> {
        reader::choice(value, &[Self::Folded, Self::Original], |view| match view {
            Self::Folded => "folded",
            Self::Original => "original",
        })
    }
}

impl<T: Read> Read for At<T> {
    fn read(value: &Value) -> Result<Self, Problem> {
        Ok(Self(Spanned::new(value.span(), T::read(value)?)))
    }
}

impl Read for Phrases {
    fn read(value: &Value) -> Result<Self, Problem> {
        match value.get_ref() {
            DeValue::String(_) => Read::read(value).map(Self::One),
            DeValue::Array(_) => Read::read(value).map(Self::Many),
            _ => Err(reader::wrong_type(value, "a phrase or a list of phrases")),
        }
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
        let table = DeTable::parse(source).map_err(|error| {
            let (code, remedy) = if error.message().starts_with("duplicate") {
                ("duplicate", "keep one of the two")
            } else if !source.contains('=') && source.trim_end().ends_with(".toml") {
                ("syntax", "pass the file's contents, not its name")
            } else {
                ("syntax", "mend the TOML here; a regex goes in single quotes")
            };
            Problem::error(code, error.message(), remedy).at(error.span().unwrap_or_default())
        })?;
        Self::read(&Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }
}
