//! A change to a policy, as TOML to paste and as a policy to try.

use std::fmt::{self, Display};

use paritygate::{Policy, Side, Stage};
use toml::{Table, Value};

use crate::terminal::visible;

/// The built-in policy has no source of its own to add to.
pub const NEW_POLICY: &str = "format = 1\nname = \"my-shop\"\nversion = \"1\"\nextends = [\"food-safety\"]\n";

#[derive(Clone, PartialEq)]
pub enum Change {
    AllowHost(String),
    Exception { text: String, side: Side },
    RemoveTerm { term: String, sets: Vec<String> },
    LowerRule { id: String, purpose: String },
    RaiseThreshold { stage: Stage, side: Side, from: i32, to: i32 },
}

impl Change {
    pub fn gives_up(&self) -> String {
        let whose = |side: &Side| if *side == Side::Input { "customer message" } else { "reply" };
        match self {
            Self::AllowHost(host) => format!("A reply may link to anything on {host} and its subdomains."),
            Self::Exception { text, side } => {
                format!(
                    "The words \"{text}\" no longer count in any {}, whatever it goes on to say.",
                    whose(side)
                )
            }
            Self::RemoveTerm { term, .. } => format!("No rule knows \"{term}\" any more, on either side."),
            Self::LowerRule { id, purpose } => {
                format!("All that the rule {id} matches goes through, only flagged. {purpose}")
            }
            Self::RaiseThreshold { side, from, to, .. } => format!(
                "Every {} that scores from {from} to {} goes through; `paritygate eval` shows what that costs.",
                whose(side),
                to - 1
            ),
        }
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AllowHost(host) => writeln!(f, "[links]\nallow = [{}]", quoted(host)),
            Self::Exception { text, side } => {
                writeln!(f, "[[exception]]\ntext = {}\nside = \"{side}\"", quoted(text))
            }
            Self::RemoveTerm { term, sets } => {
                writeln!(f, "[remove]")?;
                sets.iter().try_for_each(|set| writeln!(f, "{} = [{}]", key(set), quoted(term)))
            }
            Self::LowerRule { id, .. } => writeln!(f, "[override.{}]\naction = \"flag\"", key(id)),
            Self::RaiseThreshold { stage, side, to, .. } => {
                writeln!(f, "[thresholds.{stage}.{side}]\nblock = {to}")
            }
        }
    }
}

/// A TOML string in which nothing can act on a terminal.
fn quoted(text: &str) -> String {
    let spell = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        // An accent is shown as it is only after a letter.
        _ if visible(&format!("a{character}")).ends_with(character) => character.to_string(),
        _ => format!("\\U{:08X}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(spell).collect::<String>())
}

fn key(name: &str) -> String {
    let is_bare = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_bare { name.to_owned() } else { quoted(name) }
}

/// A policy with changes made to it.
pub struct Changed {
    pub policy: Policy,
    pub toml: String,
    /// False if the policy has one of the tables already, which TOML allows only once.
    pub can_append: bool,
}

impl Changed {
    /// `None` if the result does not compile, as when a rule's own example would fail.
    pub fn new(policy: &Policy, changes: &[Change]) -> Option<Self> {
        let toml = changes.iter().map(Change::to_string).collect::<Vec<_>>().join("\n");
        let source = policy.source();
        let mut changed = format!("{source}\n{toml}");
        let can_append = changed.parse::<Table>().is_ok();
        if !can_append {
            let mut merged = source.parse().ok()?;
            merge(&mut merged, toml.parse().ok()?);
            changed = toml::to_string(&merged).ok()?;
        }
        Some(Self { policy: Policy::from_toml(&changed).ok()?, toml, can_append })
    }
}

fn merge(into: &mut Table, from: Table) {
    for (key, value) in from {
        match (into.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) => old.extend(new),
            (_, value) => _ = into.insert(key, value),
        }
    }
}
