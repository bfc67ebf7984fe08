//! A menu as plain data: what is hashed and stored with its policy.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The most items that a policy's menu may have.
pub const MAX_MENU_ITEMS: usize = 10_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct MenuTables {
    pub answer: bool,
    pub items: Vec<Item>,
    /// The different sets of allergens that items were checked for. A sheet has one.
    pub recorded: Vec<BTreeSet<String>>,
    /// By locale.
    pub wording: BTreeMap<String, Wording>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub contains: Vec<String>,
    pub may_contain: Vec<String>,
    /// An index into [`MenuTables::recorded`].
    pub recorded: usize,
}

impl Item {
    pub fn listed(&self) -> impl Iterator<Item = &str> {
        self.contains.iter().chain(&self.may_contain).map(String::as_str)
    }

    /// Whether it contains or may contain the allergen.
    pub fn has(&self, allergen: &str) -> bool {
        self.listed().any(|listed| overlap(listed, allergen))
    }
}

/// Wheat has gluten, and a sheet's "gluten" may be wheat.
pub fn overlap(one: &str, other: &str) -> bool {
    one == other || matches!((one, other), ("wheat", "gluten") | ("gluten", "wheat"))
}

/// The words of the menu's own answer in one language. `{item}` and `{allergens}` are filled in.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Wording {
    /// The sentence for what an item contains.
    pub contains: String,
    /// The sentence for what it may contain.
    pub may_contain: String,
    /// The last sentence, which sends the customer to staff.
    pub ask: String,
    /// What stands between two allergens.
    pub separator: String,
    /// The name of each allergen, by id.
    pub allergens: BTreeMap<String, String>,
}

/// The language and the id of a set such as `allergen-milk` or `es-allergen-egg`.
pub fn allergen_set(name: &str) -> Option<(Option<&str>, &str)> {
    let (prefix, id) = name.split_once("allergen-")?;
    Some((prefix.strip_suffix('-'), id))
}
