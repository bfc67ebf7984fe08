//! Why a call could not be signed or was refused.

use std::fmt;

/// Why a call could not be signed or was refused. It never quotes a secret, a header or the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SignatureError(Fault);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    InvalidSecret,
    InvalidId,
    MissingHeader(&'static str),
    MalformedHeader(&'static str),
    TooOld,
    TooNew,
    BadSignature,
    Replayed,
    StoreFull,
    StoreUnavailable,
}

impl SignatureError {
    /// A stable name for the cause, the same in every runtime.
    pub fn code(&self) -> &'static str {
        match self.0 {
            Fault::InvalidSecret => "invalid_secret",
            Fault::InvalidId => "invalid_id",
            Fault::MissingHeader(_) => "missing_header",
            Fault::MalformedHeader(_) => "malformed_header",
            Fault::TooOld => "timestamp_too_old",
            Fault::TooNew => "timestamp_too_new",
            Fault::BadSignature => "bad_signature",
            Fault::Replayed => "replayed",
            Fault::StoreFull => "replay_store_full",
            Fault::StoreUnavailable => "replay_store_unavailable",
        }
    }
}

impl From<Fault> for SignatureError {
    fn from(fault: Fault) -> Self {
        Self(fault)
    }
}

impl fmt::Display for SignatureError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Fault::InvalidSecret => {
                "expected one or more secrets, each \"whsec_\" and the base64 of at least 16 bytes"
            }
            Fault::InvalidId => "an id must be 1 to 256 visible ASCII characters, with no full stop",
            Fault::MissingHeader(name) => return write!(f, "the {name} header is missing"),
            Fault::MalformedHeader(name) => {
                return write!(f, "the {name} header is malformed or repeated");
            }
            Fault::TooOld => "the timestamp is more than 60 seconds old",
            Fault::TooNew => "the timestamp is more than 60 seconds ahead; it is in Unix seconds",
            Fault::BadSignature => "no signature matches this body, scope and set of secrets",
            Fault::Replayed => "a call with this id and timestamp was already accepted",
            Fault::StoreFull => "the replay store is full; raise its capacity or use a shared store",
            Fault::StoreUnavailable => "the replay store did not answer, so the call is refused",
        })
    }
}

impl std::error::Error for SignatureError {}
