//! Replays a file of cases, as `parity-corpus/boundary/README.md` describes.

use paritygate::{Gate, Policy, Verdict};
use serde_json::{Value, json};

/// Compares each case's `expect` with what `run` makes of it, and reports all that differ.
pub fn replay(name: &str, run: impl Fn(&Gate, &Value) -> Value) {
    let path = format!("{}/../../parity-corpus/boundary/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let source = std::fs::read_to_string(path).unwrap();
    assert!(!source.is_empty());
    let mut differences = Vec::new();
    let mut policies = std::collections::HashMap::new();
    for line in source.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let options = &case["gate"];
        let policy = options["policy"].as_str().map_or_else(Policy::food_safety, |source| {
            policies.entry(source.to_owned()).or_insert_with(|| Policy::from_toml(source).unwrap()).clone()
        });
        let gate = Gate::new()
            .with_policy(policy)
            .with_mode(name_or_default(&options["mode"]))
            .with_on_failure(name_or_default(&options["on_failure"]))
            .with_on_unchecked(name_or_default(&options["on_unchecked"]));
        let actual = run(&gate, &case);
        for (key, expected) in case["expect"].as_object().unwrap() {
            if actual.get(key) != Some(expected) {
                differences.push(format!("{}: {key} should be {expected} in {actual}", case["id"]));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

pub fn name_or_default<T: serde::de::DeserializeOwned + Default>(name: &Value) -> T {
    serde_json::from_value::<Option<T>>(name.clone()).unwrap().unwrap_or_default()
}

pub fn text<'a>(case: &'a Value, key: &str) -> &'a str {
    case[key].as_str().unwrap()
}

/// The verdict's fields, and the derived ones.
pub fn observe(verdict: &Verdict, checked: &str) -> Value {
    let matches = verdict.matches();
    let mut rules: Vec<_> = matches.iter().map(|found| found.rule()).collect();
    let mut categories: Vec<_> = matches.iter().map(|found| found.category()).collect();
    rules.dedup();
    categories.dedup();
    let mut fields = json!(verdict);
    fields["rules"] = json!(rules);
    fields["categories"] = json!(categories);
    fields["evidence"] = json!(matches.last().and_then(|found| checked.get(found.start()..found.end())));
    fields
}
