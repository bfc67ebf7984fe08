//! What the runner asks for.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use paritygate::{Gate, Mode, Model, OnFailure, OnUnchecked, Policy, PolicyError, Release, Side};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Job {
    pub format: u32,
    pub policies: Vec<PolicySource>,
    /// A model file in Base64, for the calls that ask for it.
    model: Option<String>,
    pub calls: Vec<Step>,
}

impl Job {
    pub fn load_model(&self) -> Result<Option<Model>> {
        self.model
            .as_ref()
            .map(|encoded| Ok(Model::from_bytes(&BASE64_STANDARD.decode(encoded)?)?))
            .transpose()
    }
}

/// With neither field, the built-in policy.
#[derive(Deserialize)]
pub struct PolicySource {
    toml: Option<String>,
    base64: Option<String>,
}

impl PolicySource {
    /// The outer error is a fault of the job, the inner one a result to report.
    pub fn load(&self) -> Result<Result<Policy, PolicyError>> {
        Ok(match (&self.toml, &self.base64) {
            (Some(source), _) => Policy::from_toml(source),
            (_, Some(encoded)) => Policy::from_bytes(&BASE64_STANDARD.decode(encoded)?),
            _ => Ok(Policy::food_safety()),
        })
    }
}

#[derive(Deserialize)]
pub struct Step {
    pub gate: GateOptions,
    #[serde(flatten)]
    pub call: Call,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GateOptions {
    /// An index into the job's policies.
    pub policy: usize,
    model: bool,
    mode: Mode,
    on_failure: OnFailure,
    on_unchecked: OnUnchecked,
}

impl GateOptions {
    pub fn build(&self, policy: &Policy, model: Option<&Model>) -> Gate {
        (model.filter(|_| self.model).map_or_else(Gate::new, |model| Gate::new().with_model(model.clone())))
            .with_policy(policy.clone())
            .with_mode(self.mode)
            .with_on_failure(self.on_failure)
            .with_on_unchecked(self.on_unchecked)
    }
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Call {
    Policy,
    Check {
        side: Side,
        pieces: Vec<String>,
        locale: Option<String>,
    },
    Redact {
        text: String,
    },
    Stream {
        chunks: Vec<Chunk>,
        release: Release,
        locale: Option<String>,
        abort: bool,
    },
    Conversation {
        messages: Value,
        history: String,
        locale: Option<String>,
        reply: Option<String>,
        tool: Option<ToolCall>,
    },
    Tool {
        name: String,
        args: String,
        locale: Option<String>,
    },
    Values {
        args_json: Option<String>,
        context_json: Value,
    },
    Order {
        order: String,
        catalog: String,
    },
    Sign {
        secrets: Vec<String>,
        body: String,
        id: String,
        timestamp: u64,
        scope: Option<String>,
    },
    Verify {
        secrets: Vec<String>,
        capacity: usize,
        requests: Vec<SignedRequest>,
    },
    Audit {
        side: Side,
        text: String,
        context: Value,
        hash_key: Option<String>,
    },
    Review {
        side: Side,
        text: String,
        sample: u32,
        opinion: Value,
        failure: Option<String>,
    },
    ReviewedStream {
        text: String,
        release: Release,
        sample: u32,
        answer: String,
    },
    Sse {
        upstream: String,
        chunk_bytes: usize,
        release: Release,
    },
    Wire {
        target: String,
        request: String,
        upstream: String,
    },
}

/// A chunk that holds half a surrogate pair is no Rust string, so it comes as UTF-16 units.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Chunk {
    Text(String),
    Units(Vec<u16>),
}

#[derive(Deserialize)]
pub struct SignedRequest {
    pub body: String,
    pub headers: BTreeMap<String, String>,
    pub now: u64,
    pub scope: Option<String>,
}

#[derive(Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub args: String,
}
