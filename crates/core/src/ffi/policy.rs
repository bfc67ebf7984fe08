//! Loading a policy into a session's gate, and describing it.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::policy::{Diagnostic, Policy, RuleInfo};
use crate::text::json::Text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FromToml {
    source: Text,
}

impl Operation for FromToml {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        session.gate = session.gate.clone().with_policy(Policy::from_toml(&self.source)?);
        Ok(())
    }
}

/// The payload is a compiled policy.
#[derive(Deserialize)]
pub(super) struct FromBytes {}

impl Operation for FromBytes {
    fn run(self, session: &mut Session, compiled: &[u8]) -> Result<impl Serialize, Error> {
        session.gate = session.gate.clone().with_policy(Policy::from_bytes(compiled)?);
        Ok(())
    }
}

#[derive(Deserialize)]
pub(super) struct Describe {}

#[derive(Serialize)]
struct Description<'a> {
    id: &'a str,
    name: &'a str,
    version: &'a str,
    warnings: &'a [Diagnostic],
    rules: Vec<RuleInfo<'a>>,
}

impl Operation for Describe {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let policy = session.gate.policy();
        Ok(Description {
            id: policy.id(),
            name: policy.name(),
            version: policy.version(),
            warnings: policy.warnings(),
            rules: policy.rules().collect(),
        })
    }
}
