//! Policies: the built-in one, an operator's own, and their stored form.

mod compile;
mod error;
mod explain;
mod freshness;
mod layers;
mod load;
mod menu;
mod reach;
mod regexes;
mod responses;
mod self_test;
mod show;
mod signed;
mod stored;
mod tables;
#[cfg(feature = "training")]
#[doc(hidden)]
pub mod training;

use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

pub use self::compile::diagnostic::Diagnostic;
pub use self::error::PolicyError;
pub use self::explain::Explanation;
pub use self::menu::MAX_MENU_ITEMS;
pub(crate) use self::menu::{Item, Menu, Named, Wording, allergen_set, is_personal_set, overlap};
pub(crate) use self::responses::fallbacks as locale_fallbacks;
pub use self::responses::{EMERGENCY_RESPONSE, SAFE_RESPONSE};
pub use self::self_test::{ExampleFailure, SelfTest};
pub use self::signed::PolicyKeys;
pub(crate) use self::tables::slug;
pub use self::tables::{Responses, Settings, ToolCheck, ToolRules};
use crate::engine::tables::Tables;
use crate::engine::{Action, Side};
use crate::engine::{Engine, Sentence};

/// A fingerprint of the engine's code and of the built-in policy, made by the build. A stored policy
/// from another revision is compiled again from its source.
pub const ENGINE_REVISION: u32 = u32::from_le_bytes(*include_bytes!(concat!(env!("OUT_DIR"), "/revision")));

const FOOD_SAFETY: &str = "food-safety";
/// Of the content hash, as shown in a policy's id.
const SHOWN_HASH_BYTES: usize = 8;

static BUILT_IN: LazyLock<Parts> = LazyLock::new(|| {
    let (hash, settings, tables) = built_in();
    Parts::new(settings, Engine::new(tables, Vec::new()), &hash, None, Vec::new())
});

/// The built-in policy's content hash and tables.
#[expect(
    clippy::expect_used,
    reason = "the build script wrote it, and an empty policy would pass everything"
)]
fn built_in() -> ([u8; 32], Settings, Tables) {
    let packed = include_bytes!(concat!(env!("OUT_DIR"), "/food-safety.tables"));
    postcard::from_bytes(packed).expect("the embedded policy is intact")
}

/// A compiled policy. It is immutable and cheap to clone.
#[derive(Clone)]
pub struct Policy {
    /// `None` for the built-in policy, which a program that has its own need never load.
    own: Option<Arc<Parts>>,
}

struct Parts {
    settings: Settings,
    engine: Engine,
    menu: menu::Index,
    id: Arc<str>,
    /// `None` for the built-in policy.
    source: Option<String>,
    warnings: Vec<Diagnostic>,
    signed_at: OnceLock<u64>,
    freshness: freshness::Freshness,
}

/// A rule of a policy, after overrides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RuleInfo<'a> {
    /// What verdicts and overrides call it.
    pub id: &'a str,
    /// Whose text it reads. A rule with a format and no side reads replies too.
    pub side: Side,
    /// What a match does.
    pub action: Action,
    /// Picks the response.
    pub category: &'a str,
    /// What it is for.
    pub purpose: &'a str,
}

impl Parts {
    fn new(
        settings: Settings,
        engine: Engine,
        hash: &[u8; 32],
        source: Option<String>,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        let Settings { name, version, .. } = &settings;
        let hash = hex::encode(hash.split_at(SHOWN_HASH_BYTES).0);
        let id = format!("{name}@{version}+{hash}.e{ENGINE_REVISION}").into();
        let menu = menu::Index::of(&settings.menu.items);
        Self {
            settings,
            engine,
            menu,
            id,
            source,
            warnings,
            signed_at: OnceLock::new(),
            freshness: Default::default(),
        }
    }
}

impl Policy {
    fn of(parts: Parts) -> Self {
        Self { own: Some(Arc::new(parts)) }
    }

    #[inline]
    fn parts(&self) -> &Parts {
        self.own.as_deref().unwrap_or_else(|| &BUILT_IN)
    }

    /// The built-in policy. It is loaded once, on first use.
    pub fn food_safety() -> Self {
        Self { own: None }
    }

    /// Name, version, content hash and engine revision, as every verdict reports them.
    pub fn id(&self) -> &str {
        &self.parts().id
    }

    /// The policy's `name`.
    pub fn name(&self) -> &str {
        &self.settings().name
    }

    /// The policy's `version`.
    pub fn version(&self) -> &str {
        &self.settings().version
    }

    /// The policy's `model`: the id of the one model that its gates must have.
    pub fn model(&self) -> Option<&str> {
        self.settings().model.as_deref()
    }

    /// The TOML that it was compiled from. The built-in policy's only extends it.
    pub fn source(&self) -> String {
        let built_in = || {
            format!(
                "format = 1\nname = {FOOD_SAFETY:?}\nversion = {:?}\nextends = [{FOOD_SAFETY:?}]\n",
                self.version()
            )
        };
        self.parts().source.clone().unwrap_or_else(built_in)
    }

    /// What [`Policy::from_toml`] accepted but found doubtful.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.parts().warnings
    }

    /// Inherited rules first.
    pub fn rules(&self) -> impl Iterator<Item = RuleInfo<'_>> {
        self.engine().tables.rules.iter().map(|rule| RuleInfo {
            id: &rule.id,
            side: rule.side.unwrap_or(Side::Input),
            action: rule.action,
            category: &rule.category,
            purpose: &rule.purpose,
        })
    }

    /// The answer to a text blocked in this category.
    pub fn response(&self, category: Option<&str>, locale: Option<&str>) -> &str {
        responses::choose(&self.settings().responses, category, locale)
    }

    /// How tool calls are checked.
    pub fn tools(&self) -> &ToolRules {
        &self.settings().tools
    }

    /// The JSON Schema of the TOML format, for editors.
    #[cfg(feature = "schema")]
    pub fn json_schema() -> schemars::Schema {
        let settings = schemars::generate::SchemaSettings::draft07();
        settings.into_generator().into_root_schema_for::<crate::policy::compile::document::Document>()
    }

    /// What each sentence of a text mentions.
    pub(crate) fn read(&self, text: &str) -> Vec<Sentence> {
        self.engine().read(text)
    }

    /// The language, if the text is plainly in one that the policy covers.
    pub(crate) fn language_of(&self, text: &str) -> Option<&str> {
        self.engine().language_of(text)
    }

    #[inline]
    pub(crate) fn menu(&self) -> Menu<'_> {
        Menu { tables: &self.parts().settings.menu, index: &self.parts().menu }
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.parts().settings
    }

    #[inline]
    pub(crate) fn engine(&self) -> &Engine {
        &self.parts().engine
    }

    #[inline]
    pub(crate) fn shared_id(&self) -> Arc<str> {
        self.parts().id.clone()
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::food_safety()
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Policy").field(&self.id()).finish()
    }
}
