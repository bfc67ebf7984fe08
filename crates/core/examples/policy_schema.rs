//! Prints the JSON Schema of the policy format:
//! `cargo run -p paritygate --features schema --example policy_schema > docs/policy.schema.json`.

fn main() {
    println!("{:#}", paritygate::Policy::json_schema().to_value());
}
