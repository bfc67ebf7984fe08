//! What the wasm and the native binding share: offsets in UTF-16 units, and results as JSON.

mod checker;
mod stream;

use std::fmt::Display;
use std::str::FromStr;

use paritygate::{Gate, Policy, PolicyError, Reason, Side, Unit, Verdict};
use serde_json::json;

pub use checker::{Checker, NUMBER_COUNT, Numbers};
pub use stream::Stream;

/// JavaScript indexes strings by UTF-16 code unit.
pub const UNIT: Unit = Unit::Utf16;

/// An error in the caller's input, as opposed to a panic: the JSON of a `paritygate::ffi` error.
pub struct Refusal(pub String);

impl Refusal {
    pub fn value(message: impl Display) -> Self {
        Self(json!({ "kind": "value", "message": message.to_string() }).to_string())
    }
}

impl From<PolicyError> for Refusal {
    fn from(error: PolicyError) -> Self {
        let message = error.to_string();
        let diagnostics = error.diagnostics();
        Self(json!({ "kind": "policy", "message": message, "diagnostics": diagnostics }).to_string())
    }
}

fn parse<T: FromStr<Err: Display>>(option: &str, name: &str) -> Result<T, Refusal> {
    name.parse().map_err(|error| Refusal::value(format_args!("{option}: {error}")))
}

pub fn side(is_reply: bool) -> Side {
    if is_reply { Side::Reply } else { Side::Input }
}

pub fn gate(policy: &Policy, mode: &str, on_failure: &str, on_unchecked: &str) -> Result<Checker, Refusal> {
    Ok(Checker::new(
        Gate::new()
            .with_policy(policy.clone())
            .with_mode(parse("mode", mode)?)
            .with_on_failure(parse("onFailure", on_failure)?)
            .with_on_unchecked(parse("onUnchecked", on_unchecked)?),
    ))
}

pub fn verdict_json(verdict: &Verdict) -> String {
    // An empty string does not parse, so even a failure here would not read as a pass.
    serde_json::to_string(verdict).unwrap_or_default()
}

/// The verdict for a check that panicked or trapped.
pub fn failed_verdict(gate: &Gate, locale: Option<&str>) -> String {
    verdict_json(&gate.not_evaluated(Reason::InternalError, locale))
}

pub fn describe(policy: &Policy) -> String {
    let rules: Vec<_> = policy
        .rules()
        .map(|rule| {
            json!({
                "id": rule.id,
                "side": rule.side,
                "action": rule.action,
                "category": rule.category,
                "purpose": rule.purpose,
            })
        })
        .collect();
    json!({
        "id": policy.id(),
        "name": policy.name(),
        "version": policy.version(),
        "warnings": policy.warnings(),
        "rules": rules,
    })
    .to_string()
}

pub fn self_test(gate: &Gate) -> String {
    let report = gate.self_test();
    let failures: Vec<_> = report
        .failures
        .iter()
        .map(|failure| {
            json!({
                "rule": failure.rule,
                "example": failure.example,
                "mustMatch": failure.must_match,
            })
        })
        .collect();
    json!({
        "passed": report.passed(),
        "examples": report.examples,
        "deadRules": report.dead_rules,
        "failures": failures,
    })
    .to_string()
}
