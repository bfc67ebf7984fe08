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

/// The payload is a signed policy. An update must pass its self-test, and be no older than `current`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct FromSigned {
    public_keys: Vec<Text>,
    #[serde(default)]
    is_update: bool,
    current: Option<u64>,
}

impl Operation for FromSigned {
    fn run(self, session: &mut Session, signed: &[u8]) -> Result<impl Serialize, Error> {
        let keys: Vec<&str> = self.public_keys.iter().map(|key| &**key).collect();
        let policy = match self.is_update {
            true => Policy::from_signed_update(signed, &keys, self.current),
            false => Policy::from_signed(signed, &keys),
        };
        session.gate = session.gate.clone().with_policy(policy?);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Confirm {
    time_ms: u64,
    trusted_until_ms: u64,
}

impl Operation for Confirm {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        session.gate.policy().confirm(self.time_ms, self.trusted_until_ms);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StaleSeconds {
    now_ms: u64,
}

impl Operation for StaleSeconds {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(session.gate.policy().stale_seconds(self.now_ms))
    }
}

#[derive(Deserialize)]
pub(super) struct Describe {}

#[derive(Serialize)]
struct Description<'a> {
    id: &'a str,
    name: &'a str,
    version: &'a str,
    signed_at: Option<u64>,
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
            signed_at: policy.signed_at(),
            warnings: policy.warnings(),
            rules: policy.rules().collect(),
        })
    }
}
