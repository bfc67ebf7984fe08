//! What the wasm and the native binding share: offsets in UTF-16 units, and results as JSON.

mod checker;
mod stream;

use std::fmt::Display;
use std::str::FromStr;

use paritygate::{Gate, Policy, PolicyError, Reason, Side, Unit, Verdict};
use serde::Serialize;

pub use checker::{Checker, NUMBER_COUNT, Numbers};
pub use stream::Stream;

/// JavaScript indexes strings by UTF-16 code unit.
pub const UNIT: Unit = Unit::Utf16;

/// An error in the caller's input, as opposed to a panic: the JSON of a `paritygate::ffi` error.
pub struct Refusal(pub String);

impl Refusal {
    pub fn value(message: impl Display) -> Self {
        Self(format!(r#"{{"kind":"value","message":{}}}"#, json(&message.to_string())))
    }
}

impl From<PolicyError> for Refusal {
    fn from(error: PolicyError) -> Self {
        let (message, diagnostics) = (json(&error.to_string()), json(error.diagnostics()));
        Self(format!(r#"{{"kind":"policy","message":{message},"diagnostics":{diagnostics}}}"#))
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

/// `json!` would be shorter in its callers, but `serde_json::Value` is large in wasm.
fn json(value: &(impl Serialize + ?Sized)) -> String {
    // An empty string does not parse, so even a failure here would not read as a pass.
    serde_json::to_string(value).unwrap_or_default()
}

pub fn verdict_json(verdict: &Verdict) -> String {
    json(verdict)
}

/// The verdict for a check that panicked or trapped.
pub fn failed_verdict(gate: &Gate, locale: Option<&str>) -> String {
    verdict_json(&gate.not_evaluated(Reason::InternalError, locale))
}

pub fn describe(policy: &Policy) -> String {
    let [id, name, version] = [policy.id(), policy.name(), policy.version()].map(json);
    let (warnings, rules) = (json(policy.warnings()), json(&policy.rules().collect::<Vec<_>>()));
    format!(r#"{{"id":{id},"name":{name},"version":{version},"warnings":{warnings},"rules":{rules}}}"#)
}

pub fn self_test(gate: &Gate) -> String {
    let report = gate.self_test();
    let failures = report.failures.iter().map(|failure| {
        let (rule, example) = (json(&failure.rule), json(&failure.example));
        format!(r#"{{"rule":{rule},"example":{example},"mustMatch":{}}}"#, failure.must_match)
    });
    let failures = failures.collect::<Vec<_>>().join(",");
    let (passed, examples, dead_rules) = (report.passed(), report.examples, json(&report.dead_rules));
    format!(r#"{{"passed":{passed},"examples":{examples},"deadRules":{dead_rules},"failures":[{failures}]}}"#)
}
