//! The signed form of a policy.
//!
//! | bytes | content |
//! |-------|---------|
//! | 8     | `PGSIGNED` |
//! | 4     | the version of this layout, little-endian like the next |
//! | 8     | when it was signed, in Unix milliseconds |
//! |       | the source, as UTF-8 |
//! | 64    | the Ed25519 signature of all that comes before |
//!
//! A key is a line of text: its kind and version, a space, and 32 bytes in base64.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

use super::compile::MAX_SOURCE_BYTES;
use super::compile::diagnostic::Problem;
use super::{Policy, PolicyError, SelfTest};

const MAGIC: &[u8; 8] = b"PGSIGNED";
const LAYOUT: u32 = 1;
const PRIVATE_KEY: &str = "paritygate-private-key-1";
const PUBLIC_KEY: &str = "paritygate-public-key-1";

/// The contents of a `.key` file and of its `.pub` file.
#[non_exhaustive]
pub struct PolicyKeys {
    /// Signs policies. Keep it secret.
    pub private: String,
    /// Goes to every runtime.
    pub public: String,
}

impl PolicyKeys {
    /// `seed` must come from the system's secure random source.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        let line = |kind: &str, bytes: &[u8]| format!("{kind} {}\n", BASE64_STANDARD.encode(bytes));
        Self {
            private: line(PRIVATE_KEY, seed),
            public: line(PUBLIC_KEY, SigningKey::from_bytes(seed).verifying_key().as_bytes()),
        }
    }
}

fn refused(code: &'static str, message: impl Into<String>, remedy: &str) -> PolicyError {
    PolicyError::new(Problem::error(code, message, remedy), "")
}

fn key_bytes(text: &str, kind: &str) -> Option<[u8; 32]> {
    let encoded = text.trim_start_matches('\u{feff}').trim_ascii().strip_prefix(kind)?;
    BASE64_STANDARD.decode(encoded.trim_ascii()).ok()?.try_into().ok()
}

/// The time and the source, if one of the keys signed them.
fn verify<'a>(data: &'a [u8], public_keys: &[impl AsRef<str>]) -> Result<(u64, &'a str), PolicyError> {
    let key = |text: &_| VerifyingKey::from_bytes(&key_bytes(AsRef::<str>::as_ref(text), PUBLIC_KEY)?).ok();
    let keys = public_keys.iter().map(key).collect::<Option<Vec<_>>>().filter(|keys| !keys.is_empty());
    let remedy = "pass a list of the contents of .pub files from `paritygate policy keygen`";
    let keys = keys.ok_or_else(|| refused("bad_key", "a public key is missing or malformed", remedy))?;
    if data.len() > Policy::MAX_SIGNED_BYTES {
        return Err(PolicyError::new(
            Problem::too_large("the size of this signed policy in bytes", Policy::MAX_SIGNED_BYTES),
            "",
        ));
    }
    if !data.starts_with(MAGIC) {
        return Err(refused(
            "not_signed_policy",
            "this is not a signed policy",
            "make one with `paritygate policy sign`",
        ));
    }
    let is_signed = |(body, signature): &(&[u8], &[u8; 64])| {
        keys.iter().any(|key| key.verify_strict(body, &Signature::from_bytes(signature)).is_ok())
    };
    let message = "this policy is truncated, altered or signed by another key";
    let (body, _) = data
        .split_last_chunk()
        .filter(is_signed)
        .ok_or_else(|| refused("bad_signature", message, "sign it again, or check the public keys"))?;
    let fields = || {
        let (time, source) =
            body.strip_prefix(MAGIC)?.strip_prefix(&LAYOUT.to_le_bytes())?.split_first_chunk()?;
        Some((u64::from_le_bytes(*time), str::from_utf8(source).ok()?))
    };
    fields().ok_or_else(|| {
        refused(
            "unsupported_format",
            "this signed policy has a layout that this release does not read",
            "upgrade paritygate",
        )
    })
}

impl Policy {
    /// The most that a signed policy can take.
    pub const MAX_SIGNED_BYTES: usize = MAX_SOURCE_BYTES + 128;

    /// The signed form, which [`Policy::from_signed`] loads. Of two, the one with the later `time_ms` is the newer.
    pub fn to_signed(&self, private_key: &str, time_ms: u64) -> Result<Vec<u8>, PolicyError> {
        let remedy = "pass the .key file from `paritygate policy keygen`";
        let seed = key_bytes(private_key, PRIVATE_KEY)
            .ok_or_else(|| refused("bad_key", "this is not a private key", remedy))?;
        self.require_self_test()?;
        let mut bytes =
            [MAGIC, &LAYOUT.to_le_bytes()[..], &time_ms.to_le_bytes(), self.source().as_bytes()].concat();
        bytes.extend(SigningKey::from_bytes(&seed).sign(&bytes).to_bytes());
        Ok(bytes)
    }

    /// Loads a signed policy. Nothing in it is parsed unless one of `public_keys`, the contents of
    /// `.pub` files, signed all of it.
    pub fn from_signed(data: &[u8], public_keys: &[impl AsRef<str>]) -> Result<Self, PolicyError> {
        let (signed_at, source) = verify(data, public_keys)?;
        let policy = Self::from_toml(source)?;
        _ = policy.parts().signed_at.set(signed_at);
        Ok(policy)
    }

    /// As [`Policy::from_signed`], for a policy that is to replace one signed at `current`: it must
    /// be no older, and pass its self-test.
    pub fn from_signed_update(
        data: &[u8],
        public_keys: &[impl AsRef<str>],
        current: Option<u64>,
    ) -> Result<Self, PolicyError> {
        let policy = Self::from_signed(data, public_keys)?;
        if policy.signed_at() < current {
            return Err(refused(
                "older_policy",
                "this policy was signed before the one in force",
                "to go back to it, sign it again",
            ));
        }
        policy.require_self_test().map(|()| policy)
    }

    /// When it was signed, in Unix milliseconds, if it was loaded from the signed form.
    pub fn signed_at(&self) -> Option<u64> {
        self.parts().signed_at.get().copied()
    }

    fn require_self_test(&self) -> Result<(), PolicyError> {
        let failed = || {
            refused(
                "self_test_failed",
                "this policy fails its self-test",
                "`paritygate policy check` shows why",
            )
        };
        SelfTest::run(self.engine(), &|_, _| true).passed().then_some(()).ok_or_else(failed)
    }
}
