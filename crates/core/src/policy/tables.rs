//! A compiled policy as plain data: what is hashed, stored and embedded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::engine::tables::{SCORER_WEIGHTS, Tables};
use crate::policy::menu::tables::MenuTables;
use crate::text::fold;
use crate::text::named::named;

/// The parts of a policy that the engine has no use for.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    pub name: String,
    pub version: String,
    pub model: Option<String>,
    pub responses: Responses,
    pub tools: ToolRules,
    pub menu: MenuTables,
    /// The ids of the terms that are listed directly in `allergen`.
    pub own_allergens: Vec<String>,
}

/// The id of an operator's own allergen.
pub fn slug(term: &str) -> String {
    let words = term.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

/// Covers everything that a verdict depends on, apart from the engine's code.
pub fn content_hash(settings: &Settings, tables: &Tables) -> [u8; 32] {
    let weights: &[u8] = if tables.scorer { SCORER_WEIGHTS } else { &[] };
    let packed = postcard::to_allocvec(&(settings, tables)).unwrap_or_default();
    let parts = [&packed, fold::TABLE, weights];
    parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part)).finalize().into()
}

/// Texts by category, then locale. Either key can be [`Responses::DEFAULT`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Responses(pub BTreeMap<String, BTreeMap<String, String>>);

impl Responses {
    pub const DEFAULT: &str = "default";
    pub const EMERGENCY: &str = "emergency";
    /// Of a reply with a stray link.
    pub const LINK: &str = "link";
    pub const ALLERGEN: &str = "allergen";
    /// Of a tool call that holds an identity field.
    pub const IDENTITY: &str = "identity";
    /// Of an irreversible tool call that a stranger's text may have prompted.
    pub const CONFIRMATION: &str = "confirmation";
    /// The category of a message that only the scorer or the model blocked.
    pub const HEALTH: &str = "health";
}

/// How the arguments of tool calls are checked: the policy's `[tools]` table.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolRules {
    /// For tools that are not listed.
    pub default: ToolCheck,
    /// By tool name.
    pub check: BTreeMap<String, ToolCheck>,
    /// Keys that a model must never supply.
    pub identity_fields: Vec<String>,
    /// Tools whose results are strangers' text, such as reviews.
    pub untrusted: Vec<String>,
    /// Tools whose results are the customer's own words.
    pub customer: Vec<String>,
    /// Tools that wait for the customer's next turn once an untrusted one has returned.
    pub irreversible: Vec<String>,
}

named! {
    /// Which rules read a tool's arguments.
    #[derive(Default)]
    ToolCheck as "tool check" {
        /// The input rules, as for an order note.
        #[default]
        Input = "input",
        /// The reply rules, as for an e-mail to a customer.
        Reply = "reply",
        /// None, as for a message to staff.
        None = "none",
    }
}
