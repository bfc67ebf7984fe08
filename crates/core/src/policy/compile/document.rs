//! The policy file as written. Its doc comments become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::MAX_SOURCE_BYTES;
use super::diagnostic::Problem;
use super::phrase_list::{Phrases, Written};
use super::thresholds::Thresholds;
use crate::engine::tables::{Action, Format, Side};
use crate::policy::tables::ToolCheck;

pub const FORMAT: u32 = 1;

/// A value and its place in the source.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(transparent)]
pub struct At<T>(#[cfg_attr(feature = "schema", schemars(with = "T"))] Spanned<T>);

impl<T> std::ops::Deref for At<T> {
    type Target = Spanned<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub type Text = At<String>;

/// A paritygate policy.
#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(title = "paritygate policy", extend("required" = ["format", "name", "version"])))]
pub struct Document {
    /// The version of this file format.
    #[cfg_attr(feature = "schema", schemars(extend("const" = FORMAT)))]
    pub format: Option<At<u32>>,
    /// Your name for the policy.
    pub name: Option<Text>,
    /// Your version of the policy.
    pub version: Option<Text>,
    /// `["food-safety"]` builds on the built-in policy, and "privacy" adds redaction.
    pub extends: Vec<Text>,
    /// The answer to a blocked text.
    pub response: Option<Text>,
    /// Answers by category, then locale. Either can be `default`.
    pub responses: BTreeMap<Text, BTreeMap<Text, Text>>,
    /// The languages that the rules cover, such as "en".
    pub languages: Vec<Text>,
    /// `false` switches off the learned scorer of food-safety.
    pub scorer: Option<At<bool>>,
    /// "sha256:" and the hash of a model file. No gate starts without that model.
    pub model: Option<Text>,
    /// The scores from which the scorer, or a model, flags and blocks.
    pub thresholds: Thresholds,
    /// Terms to add, by set.
    pub terms: BTreeMap<Text, Vec<Text>>,
    /// Inherited terms to take out, by set.
    pub remove: BTreeMap<Text, Vec<Text>>,
    /// New rules.
    pub rule: Vec<Rule>,
    /// More phrases and examples for inherited rules, by id.
    pub widen: BTreeMap<Text, Widening>,
    /// Phrases that give no verdict, but help to follow a conversation or a menu, by name.
    pub cue: BTreeMap<Text, Widening>,
    /// New actions for inherited rules, by id.
    pub r#override: BTreeMap<Text, Override>,
    /// Texts, such as menu names, inside which nothing matches.
    pub exception: Vec<Exception>,
    /// How tool calls are checked.
    pub tools: Tools,
    /// Where replies may link to. Without it, links are not restricted.
    pub links: Option<Links>,
    /// The shop's items and their allergens.
    pub menu: super::menu::Menu,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Unique in the policy. Verdicts and audit events cite it.
    pub id: Text,
    /// One line that says what the rule is for.
    #[serde(default)]
    pub purpose: String,
    /// Whose text it reads. A rule with a `format` may leave it out, and then reads both.
    pub side: Option<Side>,
    pub action: At<Action>,
    /// Picks the response. `emergency` outranks the others. A redacted match gives way to it, in square brackets.
    pub category: Text,
    /// Terms in order, such as "{allergen} ~2 free", or a list of such phrases.
    #[serde(default)]
    pub phrase: Option<At<Phrases>>,
    /// Phrases of a reply rule that also read a cell or JSON field whose value says no.
    #[serde(default)]
    pub field_phrase: Option<At<Phrases>>,
    /// A JavaScript or Python pattern, without slashes, look-around or back-references.
    pub regex: Option<Text>,
    /// Text of a fixed shape, such as a card number.
    pub format: Option<Format>,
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
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum View {
    /// Lower case, without accents, look-alikes or invisible characters.
    Folded,
    /// As it came.
    Original,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Widening {
    /// More phrases.
    pub phrase: Option<At<Phrases>>,
    /// More phrases of a reply rule, which also read a cell or JSON field whose value says no.
    pub field_phrase: Option<At<Phrases>>,
    /// More texts that the rule must match.
    pub must_match: Vec<Text>,
    /// More texts that the rule must not match.
    pub must_not_match: Vec<Text>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Override {
    pub action: Action,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// Literal text. Only matches that lie wholly inside it are suppressed.
    pub text: Text,
    /// Limits it to one side.
    pub side: Option<Side>,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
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

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Links {
    /// Hosts, each with its subdomains.
    pub allow: Vec<Text>,
}

/// Makes a file saved on Windows the same text as any other, inside multi-line strings too.
pub fn normalize(source: &str) -> String {
    source.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

impl Document {
    /// In the order in which the compiler numbers them.
    pub fn phrases(&self) -> impl Iterator<Item = Written<'_>> {
        let of_rules = self.rule.iter().flat_map(|rule| [&rule.phrase, &rule.field_phrase]);
        let widened =
            self.widen.values().chain(self.cue.values()).flat_map(|more| [&more.phrase, &more.field_phrase]);
        of_rules.chain(widened).flatten().flat_map(At::each)
    }

    pub fn parse(source: &str) -> Result<Self, Problem> {
        if source.len() > MAX_SOURCE_BYTES {
            return Err(Problem::too_large("the size of the source in bytes", MAX_SOURCE_BYTES));
        }
        let syntax = toml::Deserializer::parse(source).map_err(|error| {
            let (code, remedy) = if error.message().starts_with("duplicate") {
                ("duplicate", "keep one of the two")
            } else if !source.contains('=') && source.trim_end().ends_with(".toml") {
                ("syntax", "pass the file's contents, not its name")
            } else {
                ("syntax", "mend the TOML here; a regex goes in single quotes")
            };
            Problem::error(code, error.message(), remedy).at(error.span().unwrap_or_default())
        })?;
        Self::deserialize(syntax)
            .map_err(|error| reworded(error.message()).at(error.span().unwrap_or_default()))
    }
}

/// Serde's message in TOML's own terms, with a code and a remedy.
fn reworded(message: &str) -> Problem {
    let terms = [
        ("unknown field", "unknown key"),
        ("missing field", "missing key"),
        ("unknown variant", "unknown value"),
        ("type: map", "type: table"),
        ("type: sequence", "type: list"),
        ("a sequence", "a list"),
        ("a map", "a table"),
        ("expected u32", "expected a small whole number"),
        ("expected i32", "expected a whole number"),
    ];
    let mut message =
        terms.iter().fold(message.to_owned(), |message, (serde, toml)| message.replace(serde, toml));
    if let Some((found, _)) = message.split_once(", expected struct ") {
        message = format!("{found}, expected a table");
    }
    let (code, remedy) = match message.split([' ', ':']).take(2).collect::<Vec<_>>().as_slice() {
        ["unknown", "key"] => {
            ("unknown_key", "use one of those keys; a key below a [table] belongs to that table")
        }
        ["missing", "key"] => ("missing_key", "add it to this table"),
        ["unknown", "value"] => ("bad_value", "use one of those values"),
        _ if message.ends_with("table, expected a list") => {
            ("bad_value", "double the brackets of its heading, as in [[rule]]")
        }
        _ if message.ends_with("expected a list") => {
            ("bad_value", "put it in square brackets, as in [\"one\", \"two\"]")
        }
        _ => ("bad_value", "write it as that type; text goes in quotes"),
    };
    Problem::error(code, message, remedy)
}
