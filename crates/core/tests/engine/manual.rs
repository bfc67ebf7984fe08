//! The manual says what the code does.

use paritygate::Policy;

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn its_policies_compile_without_a_warning() {
    let manual = page("policy.md");
    let sources: Vec<_> =
        manual.split("```toml\n").skip(1).filter_map(|block| block.split("```").next()).collect();
    assert!(sources.len() >= 3);
    for source in sources {
        assert_eq!(Policy::from_toml(source).unwrap().warnings(), []);
    }
}

#[test]
fn it_lists_every_built_in_rule() {
    let manual = page("food-safety.md");
    for rule in Policy::food_safety().rules() {
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{}` |", rule.id)));
        assert!(row.is_some_and(|row| row.contains(rule.purpose)), "{}", rule.id);
    }
}

#[cfg(feature = "schema")]
#[test]
fn its_schema_is_current() {
    let published: serde_json::Value = serde_json::from_str(&page("policy.schema.json")).unwrap();
    assert!(published == Policy::json_schema().to_value(), "run the example policy_schema");
}
