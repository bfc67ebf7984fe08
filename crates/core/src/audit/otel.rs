//! The mapping from an event to OpenTelemetry.

use serde::{Serialize, Serializer};

use super::Event;

/// An event in OpenTelemetry's terms: one span, and one count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Otel {
    /// The span's name.
    pub span: &'static str,
    /// The span's attributes.
    #[serde(serialize_with = "as_map")]
    pub attributes: Vec<(String, Attribute)>,
    /// The name of the counter to add 1 to.
    pub counter: &'static str,
    /// The counter's attributes, which take few distinct values.
    #[serde(serialize_with = "as_map")]
    pub counter_attributes: Vec<(String, Attribute)>,
}

/// The value of an OpenTelemetry attribute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Attribute {
    /// A string.
    Text(String),
    /// An array of strings.
    List(Vec<String>),
    /// A boolean.
    Bool(bool),
    /// A double, given in thousandths.
    Thousandths(#[serde(serialize_with = "as_double")] u64),
}

fn as_map<S: Serializer>(attributes: &[(String, Attribute)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(attributes.iter().map(|(name, value)| (name, value)))
}

#[expect(clippy::float_arithmetic, reason = "no verdict depends on it")]
fn as_double<S: Serializer>(thousandths: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(*thousandths as f64 / 1000.0)
}

impl Event {
    /// The names and values that every runtime's OpenTelemetry sink reports.
    pub fn otel(&self) -> Otel {
        let text = |name: &str, value: &str| (name.to_owned(), Attribute::Text(value.to_owned()));
        let list = |name: &str, values: &[String]| (name.to_owned(), Attribute::List(values.to_vec()));
        let counter_attributes = vec![
            text("rail.name", self.side.as_str()),
            text("rail.check", self.check.as_str()),
            text("rail.decision", self.decision.as_str()),
            ("rail.enforced".to_owned(), Attribute::Bool(self.enforced)),
        ];
        let mut attributes = counter_attributes.clone();
        attributes.extend([
            ("rail.blocked".to_owned(), Attribute::Bool(self.blocked)),
            text("rail.version", &self.policy),
            text("rail.runtime", &self.runtime),
            ("rail.latency_ms".to_owned(), Attribute::Thousandths(self.latency_us)),
            list("rail.rules", &self.rules),
            list("rail.signals", &self.signals),
            list("rail.checked", &self.checked),
        ]);
        let stale =
            self.policy_stale_seconds.map(|seconds| Attribute::Thousandths(seconds.saturating_mul(1000)));
        attributes.extend(stale.map(|seconds| ("rail.policy_stale_seconds".to_owned(), seconds)));
        let optional = [
            ("rail.decided_by", &self.decided_by),
            ("rail.reason", &self.reason),
            ("input.hash", &self.text_hash),
        ];
        for (name, value) in optional {
            attributes.extend(value.as_deref().map(|value| text(name, value)));
        }
        for (key, value) in &self.context {
            attributes.push(text(&format!("rail.context.{key}"), value));
        }
        Otel { span: "rail.check", attributes, counter: "rail.decisions", counter_attributes }
    }
}
