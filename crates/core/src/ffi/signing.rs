//! Signing and verifying. The payload is the body of the call.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::guard::{Signer, Verified, Verifier, request_scope};
use crate::text::json::Text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CheckSecrets {
    secrets: Vec<Text>,
}

impl Operation for CheckSecrets {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Signer::new(&self.secrets)?;
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sign {
    secrets: Vec<Text>,
    id: Text,
    timestamp: u64,
    scope: Option<Text>,
}

impl Operation for Sign {
    fn run(self, _: &mut Session, body: &[u8]) -> Result<impl Serialize, Error> {
        let headers =
            Signer::new(&self.secrets)?.sign(body, &self.id, self.timestamp, self.scope.as_deref())?;
        Ok(BTreeMap::from(headers.pairs().map(|(name, value)| (name.to_owned(), value.to_owned()))))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestScope {
    method: Text,
    path: Text,
    query: Option<Text>,
}

impl Operation for RequestScope {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(request_scope(&self.method, &self.path, self.query.as_deref().unwrap_or_default()))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Open {
    secrets: Vec<Text>,
    capacity: Option<NonZeroUsize>,
}

impl Operation for Open {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let mut verifier = Verifier::new(&self.secrets)?;
        if let Some(capacity) = self.capacity {
            verifier = verifier.with_capacity(capacity.get());
        }
        session.open(verifier);
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Received {
    headers: Vec<(Text, Text)>,
    now: u64,
    scope: Option<Text>,
}

impl Received {
    fn headers(&self) -> Vec<(&str, &str)> {
        self.headers.iter().map(|(name, value)| (&**name, &**value)).collect()
    }
}

#[derive(Serialize)]
struct Accepted {
    replay_key: String,
    ttl_seconds: u64,
    id: String,
    timestamp: u64,
}

impl From<Verified> for Accepted {
    fn from(call: Verified) -> Self {
        Self {
            replay_key: call.replay_key(),
            ttl_seconds: call.ttl_seconds(),
            id: call.id,
            timestamp: call.timestamp,
        }
    }
}

/// Accepts a call once, remembering it in the verifier's own memory.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Verify(Received);

impl Operation for Verify {
    fn run(self, session: &mut Session, body: &[u8]) -> Result<impl Serialize, Error> {
        let (verifier, call) = (session.state::<Verifier>()?, self.0);
        Ok(Accepted::from(verifier.verify(body, &call.headers(), call.now, call.scope.as_deref())?))
    }
}

/// Checks the signature alone, for a host that has a replay store.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct Authenticate(Received);

impl Operation for Authenticate {
    fn run(self, session: &mut Session, body: &[u8]) -> Result<impl Serialize, Error> {
        let (verifier, call) = (session.state::<Verifier>()?, self.0);
        Ok(Accepted::from(verifier.authenticate(body, &call.headers(), call.now, call.scope.as_deref())?))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settle {
    /// Whether the call was new to the host's store, or nothing if the store failed.
    stored: Option<bool>,
}

impl Operation for Settle {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(Verifier::settle(self.stored)?)
    }
}
