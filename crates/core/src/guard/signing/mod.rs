//! Signed calls between runtimes: HMAC-SHA256 in the Standard Webhooks v1 format.

mod error;
mod replay;

use std::fmt;
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use self::error::Fault;
pub use self::error::SignatureError;
use self::replay::ReplayStore;
use crate::text::json::MAX_EXACT;

/// A timestamp is fresh this many seconds either side of now.
const TOLERANCE: u64 = 60;
const DEFAULT_CAPACITY: usize = 100_000;
const MIN_SECRET_BYTES: usize = 16;
const MAX_ID_BYTES: usize = 256;
const MAX_SIGNATURE_HEADER_BYTES: usize = 4096;
const HEADERS: [&str; 3] = ["webhook-id", "webhook-timestamp", "webhook-signature"];
/// No signed content starts with 0xFF, so no signature is ever a scope's key.
const SCOPE_LABEL: &[u8] = b"\xffparitygate-scope-v1:";

/// The scope that binds a signature to one route. Pass the path and query as they are on the wire,
/// not percent-decoded, and the query without its `?`.
pub fn request_scope(method: &str, path: &str, query: &str) -> String {
    let mark = if query.is_empty() { "" } else { "?" };
    [&method.to_ascii_uppercase(), " ", path, mark, query].concat()
}

/// Signs bodies with every one of its secrets, so that receivers can change keys at their own pace.
///
/// ```
/// use paritygate::{Signer, Verifier};
///
/// let secrets = ["whsec_c2l4dGVlbiBieXRlcyBvciBtb3JlIGhlcmU="];
/// let headers = Signer::new(&secrets)?.sign(b"{}", "msg_1", 1_700_000_000, None)?;
/// let verifier = Verifier::new(&secrets)?;
/// assert!(verifier.verify(b"{}", &headers.pairs(), 1_700_000_005, None).is_ok());
/// let again = verifier.verify(b"{}", &headers.pairs(), 1_700_000_006, None);
/// assert_eq!(again.map_err(|error| error.code()), Err("replayed"));
/// # Ok::<(), paritygate::SignatureError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Signer {
    keys: Keys,
}

impl Signer {
    /// # Errors
    ///
    /// `invalid_secret` unless there is a secret and each is `whsec_` and the base64 of 16 bytes or more.
    pub fn new(secrets: &[impl AsRef<str>]) -> Result<Self, SignatureError> {
        Ok(Self { keys: Keys::read(secrets)? })
    }

    /// Signs the exact bytes that will be sent. `id` is unique to the call, and `timestamp` is in
    /// Unix seconds.
    ///
    /// # Errors
    ///
    /// `invalid_id` unless `id` is 1 to 256 visible ASCII characters with no full stop.
    pub fn sign(
        &self,
        body: &[u8],
        id: &str,
        timestamp: u64,
        scope: Option<&str>,
    ) -> Result<SignedHeaders, SignatureError> {
        if !is_valid_id(id) {
            return Err(Fault::InvalidId.into());
        }
        let timestamp = timestamp.to_string();
        let signatures: Vec<String> = (self.keys.macs(scope, id, &timestamp, body))
            .map(|mac| format!("v1,{}", STANDARD.encode(mac.finalize().into_bytes())))
            .collect();
        Ok(SignedHeaders([id.to_owned(), timestamp, signatures.join(" ")]))
    }
}

/// The three headers that carry a signature.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignedHeaders([String; 3]);

impl SignedHeaders {
    /// `webhook-id`, `webhook-timestamp` and `webhook-signature`, each with its value.
    pub fn pairs(&self) -> [(&'static str, &str); 3] {
        let ([id, timestamp, signature], [a, b, c]) = (HEADERS, &self.0);
        [(id, a), (timestamp, b), (signature, c)]
    }
}

/// Accepts a call that any one of its secrets signed, once. Share one among threads.
#[derive(Debug)]
pub struct Verifier {
    keys: Keys,
    seen: Mutex<ReplayStore>,
}

impl Verifier {
    /// # Errors
    ///
    /// As [`Signer::new`].
    pub fn new(secrets: &[impl AsRef<str>]) -> Result<Self, SignatureError> {
        let seen = Mutex::new(ReplayStore::new(DEFAULT_CAPACITY));
        Ok(Self { keys: Keys::read(secrets)?, seen })
    }

    /// Sets how many fresh calls are remembered (100,000 by default). Further calls are refused
    /// until some have expired.
    #[must_use]
    pub fn with_capacity(self, calls: usize) -> Self {
        Self { seen: Mutex::new(ReplayStore::new(calls)), ..self }
    }

    /// Checks the signature and its freshness at `now` (Unix seconds), then remembers the call.
    ///
    /// # Errors
    ///
    /// Those of [`Self::authenticate`], `replayed` and `replay_store_full`.
    pub fn verify(
        &self,
        body: &[u8],
        headers: &[(&str, &str)],
        now: u64,
        scope: Option<&str>,
    ) -> Result<Verified, SignatureError> {
        let call = self.authenticate(body, headers, now, scope)?;
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.remember(&call, now)?;
        Ok(call)
    }

    /// The first half of [`Self::verify`], for instances that share a replay store. It accepts
    /// replays: store [`Verified::replay_key`] if absent, then call [`Verifier::settle`].
    ///
    /// # Errors
    ///
    /// `missing_header`, `malformed_header`, `timestamp_too_old`, `timestamp_too_new` and `bad_signature`.
    pub fn authenticate(
        &self,
        body: &[u8],
        headers: &[(&str, &str)],
        now: u64,
        scope: Option<&str>,
    ) -> Result<Verified, SignatureError> {
        let [id, stamp, signatures] = HEADERS.map(|name| header(headers, name));
        let (id, stamp, signatures) = (id?, stamp?, signatures?);
        let [id_header, stamp_header, signature_header] = HEADERS;
        if !is_valid_id(id) {
            return Err(Fault::MalformedHeader(id_header).into());
        }
        let timestamp = (stamp.parse::<u64>().ok())
            .filter(|seconds| *seconds <= MAX_EXACT && seconds.to_string() == stamp)
            .ok_or(Fault::MalformedHeader(stamp_header))?;
        if signatures.len() > MAX_SIGNATURE_HEADER_BYTES {
            return Err(Fault::MalformedHeader(signature_header).into());
        }
        if timestamp.abs_diff(now) > TOLERANCE {
            return Err(if timestamp < now { Fault::TooOld } else { Fault::TooNew }.into());
        }

        let offered: Vec<Vec<u8>> = (signatures.split(' '))
            .filter_map(|entry| STANDARD.decode(entry.strip_prefix("v1,")?).ok())
            .collect();
        // `verify_slice` compares in constant time.
        let holds = (self.keys.macs(scope, id, stamp, body))
            .any(|mac| offered.iter().any(|tag| mac.clone().verify_slice(tag).is_ok()));
        if !holds {
            return Err(Fault::BadSignature.into());
        }
        Ok(Verified { id: id.to_owned(), timestamp })
    }

    /// The second half: `stored` is whether the shared store took the key as new, or `None` if the
    /// store failed.
    ///
    /// # Errors
    ///
    /// `replayed` and `replay_store_unavailable`.
    pub fn settle(stored: Option<bool>) -> Result<(), SignatureError> {
        match stored {
            Some(true) => Ok(()),
            Some(false) => Err(Fault::Replayed.into()),
            None => Err(Fault::StoreUnavailable.into()),
        }
    }
}

/// A call whose signature holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verified {
    /// The `webhook-id` header.
    pub id: String,
    /// The `webhook-timestamp` header, in Unix seconds.
    pub timestamp: u64,
}

impl Verified {
    /// The key that stands for this call in a shared replay store.
    pub fn replay_key(&self) -> String {
        format!("{}.{}", self.id, self.timestamp)
    }

    /// How long a shared store must keep the key: the whole window in which the call is fresh, and
    /// one tolerance more for instances whose clocks differ.
    pub fn ttl_seconds(&self) -> u64 {
        3 * TOLERANCE + 1
    }
}

#[derive(Clone)]
struct Keys(Vec<Vec<u8>>);

impl Keys {
    fn read(secrets: &[impl AsRef<str>]) -> Result<Self, Fault> {
        let decode = |secret: &str| {
            // A secret read from a file usually ends in a line break.
            let secret = secret.trim_start_matches('\u{feff}').trim_ascii();
            let key = STANDARD_NO_PAD.decode(secret.strip_prefix("whsec_")?.trim_end_matches('='));
            key.ok().filter(|key| key.len() >= MIN_SECRET_BYTES)
        };
        let keys: Option<Vec<_>> = secrets.iter().map(|secret| decode(secret.as_ref())).collect();
        keys.filter(|keys| !keys.is_empty()).map(Self).ok_or(Fault::InvalidSecret)
    }

    fn macs(
        &self,
        scope: Option<&str>,
        id: &str,
        timestamp: &str,
        body: &[u8],
    ) -> impl Iterator<Item = Hmac<Sha256>> {
        self.0.iter().filter_map(move |key| {
            let content = [id.as_bytes(), b".", timestamp.as_bytes(), b".", body];
            let Some(scope) = scope else { return keyed(key, &content) };
            let derived = keyed(key, &[SCOPE_LABEL, scope.as_bytes()])?.finalize().into_bytes();
            keyed(&derived, &content)
        })
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{} hidden]", self.0.len())
    }
}

/// HMAC-SHA256 over `parts`. HMAC takes a key of any length, so this is always `Some`.
pub(crate) fn keyed(key: &[u8], parts: &[&[u8]]) -> Option<Hmac<Sha256>> {
    let mut mac = Hmac::new_from_slice(key).ok()?;
    parts.iter().for_each(|part| mac.update(part));
    Some(mac)
}

/// A full stop in an id would let bytes move between the signed fields.
fn is_valid_id(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'.')
}

fn header<'a>(headers: &[(&str, &'a str)], name: &'static str) -> Result<&'a str, Fault> {
    let mut values = headers.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
    match (values.next(), values.next()) {
        (Some((_, value)), None) => Ok(value.trim_ascii()),
        (None, _) => Err(Fault::MissingHeader(name)),
        _ => Err(Fault::MalformedHeader(name)),
    }
}
