//! Writes out the effective policy: everything inherited, with the operator's changes applied.

use toml::{Table, Value};

use super::layers::{PRIVACY, PRIVACY_SOURCE};
use super::{FOOD_SAFETY, Policy};

/// Each file's name and text, in the order in which they are compiled.
pub(super) const BUILT_IN_SOURCES: &[(&str, &str)] =
    include!(concat!(env!("OUT_DIR"), "/food-safety.sources.rs"));

impl Policy {
    /// The effective policy as one TOML document, for review.
    ///
    /// It compiles to the same rules, but without the scorer, which only `extends` brings.
    pub fn to_toml(&self) -> String {
        let own = self.parts().source.as_deref().and_then(|source| source.parse::<Table>().ok());
        let extends = own.as_ref().is_none_or(|own| {
            own.get("extends")
                .and_then(Value::as_array)
                .is_some_and(|names| names.contains(&FOOD_SAFETY.into()))
        });
        let inherited =
            BUILT_IN_SOURCES.iter().filter(|_| extends).filter_map(|(_, source)| source.parse().ok());
        let names = own.as_ref().and_then(|own| own.get("extends")?.as_array());
        let privacy =
            names.filter(|names| names.contains(&PRIVACY.into())).and_then(|_| PRIVACY_SOURCE.parse().ok());
        let mut merged = Table::new();
        inherited.chain(privacy).chain(own).for_each(|layer| apply(&mut merged, layer));

        let tables = &self.engine().tables;
        merged.retain(|key, _| !["extends", "scorer", "response"].contains(&key));
        merged.extend(
            Value::try_from(&self.settings().responses).map(|responses| ("responses".into(), responses)),
        );
        merged.extend(Value::try_from(self.tools()).map(|tools| ("tools".into(), tools)));
        let caveat =
            "on\n# This copy is for review. Loaded as a policy it has no scorer, which needs `extends`.";
        let scorer = if tables.scorer { caveat } else { "off" };
        format!(
            "# {}, with the scorer {scorer}\n\n{}",
            self.id(),
            toml::to_string_pretty(&merged).unwrap_or_default()
        )
    }
}

fn apply(merged: &mut Table, mut layer: Table) {
    let changes = ["widen", "override"].map(|key| layer.remove(key));
    merge(merged, layer);
    let rules = merged.get_mut("rule").and_then(Value::as_array_mut).into_iter().flatten();
    for rule in rules.filter_map(Value::as_table_mut) {
        for changes in changes.iter().flatten() {
            let change = rule.get("id").and_then(Value::as_str).and_then(|id| changes.get(id)?.as_table());
            merge(rule, change.cloned().unwrap_or_default());
        }
    }
}

/// Tables merge, lists grow, and anything else is replaced.
fn merge(into: &mut Table, from: Table) {
    for (key, value) in from {
        let value =
            if key.ends_with("phrase") && !value.is_array() { Value::Array(vec![value]) } else { value };
        match (into.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) => old.extend(new),
            (_, value) => _ = into.insert(key, value),
        }
    }
}
