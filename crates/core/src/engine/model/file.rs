//! The model file: a header, little-endian sections, and a SHA-256 of all that.
//!
//! `models/train/export.py` writes it. Each part of the model reads its own sections, in order.

use std::fmt;

use sha2::{Digest, Sha256};

const MAGIC: &[u8; 8] = b"PGMODEL\0";
const VERSION: u32 = 1;
/// The size of the largest model file that is read.
pub const MAX_BYTES: usize = 64 << 20;
/// With weights inside this bound, no sum overflows, so no NaN appears. NaNs differ between machines.
const MAX_MAGNITUDE: f32 = 1000.0;

/// Why a model cannot be used.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelError {
    /// They are some other kind of file.
    NotAModel,
    /// There are more of them than any model has.
    TooLarge,
    /// The file has a format version that this release does not read.
    UnknownVersion(u32),
    /// The file does not match its own checksum.
    Damaged,
    /// The file is whole, but the part named here breaks the format.
    Malformed(&'static str),
    /// The gate's policy names a model, and the gate has another or none.
    Pinned {
        /// The policy's `model`.
        wanted: String,
        /// The id of the gate's model.
        found: Option<String>,
    },
}

impl ModelError {
    /// A stable name for the kind of fault.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NotAModel | Self::TooLarge => "not_a_model",
            Self::UnknownVersion(_) => "unknown_version",
            Self::Damaged | Self::Malformed(_) => "damaged_model",
            Self::Pinned { found: None, .. } => "model_missing",
            Self::Pinned { .. } => "wrong_model",
        }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAModel => f.write_str("not a paritygate model: expected a file such as food-safety.bin"),
            Self::TooLarge => write!(f, "not a paritygate model: it is over {} MiB", MAX_BYTES >> 20),
            Self::UnknownVersion(version) => write!(
                f,
                "the model has format version {version}, and this paritygate reads version {VERSION}"
            ),
            Self::Damaged => {
                f.write_str("the model is damaged or cut short: copy it again, as a binary file")
            }
            Self::Malformed(part) => write!(f, "the model is malformed, in its {part}"),
            Self::Pinned { wanted, found } => {
                write!(
                    f,
                    "the policy needs the model {wanted}, and was given {}",
                    found.as_deref().unwrap_or("none")
                )
            }
        }
    }
}

impl std::error::Error for ModelError {}

pub fn require(holds: bool, part: &'static str) -> Result<(), ModelError> {
    if holds { Ok(()) } else { Err(ModelError::Malformed(part)) }
}

/// What is left to read of a file whose checksum is right.
pub struct Sections<'a>(&'a [u8]);

impl<'a> Sections<'a> {
    /// Also gives the SHA-256 of the whole file, as `sha256sum` prints it.
    pub fn open(bytes: &'a [u8]) -> Result<(Self, [u8; 32]), ModelError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(ModelError::NotAModel)?;
        if bytes.len() > MAX_BYTES {
            return Err(ModelError::TooLarge);
        }
        let (version, rest) = rest.split_first_chunk().ok_or(ModelError::Damaged)?;
        if *version != VERSION.to_le_bytes() {
            return Err(ModelError::UnknownVersion(u32::from_le_bytes(*version)));
        }
        let (body, checksum) = rest.split_last_chunk::<32>().ok_or(ModelError::Damaged)?;
        let mut hasher = Sha256::new().chain_update(MAGIC).chain_update(version);
        // A wasm engine optimises a function between calls, never during one.
        body.chunks(1 << 16).for_each(|chunk| hasher.update(chunk));
        if hasher.clone().finalize() != *checksum {
            return Err(ModelError::Damaged);
        }
        Ok((Self(body), hasher.chain_update(checksum).finalize().into()))
    }

    pub fn chunks<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]], ModelError> {
        let parts = count.checked_mul(N).and_then(|length| self.0.split_at_checked(length));
        let (taken, rest) = parts.ok_or(ModelError::Malformed("length"))?;
        self.0 = rest;
        Ok(taken.as_chunks().0)
    }

    pub fn integers<const N: usize>(&mut self) -> Result<[i32; N], ModelError> {
        let mut integers = [0; N];
        for (integer, bytes) in integers.iter_mut().zip(self.chunks(N)?) {
            *integer = i32::from_le_bytes(*bytes);
        }
        Ok(integers)
    }

    pub fn count(&mut self) -> Result<usize, ModelError> {
        let [count] = self.integers()?;
        usize::try_from(count).map_err(|_| ModelError::Malformed("length"))
    }

    pub fn text(&mut self) -> Result<&'a str, ModelError> {
        let length = self.count()?;
        str::from_utf8(self.chunks::<1>(length)?.as_flattened()).map_err(|_| ModelError::Malformed("text"))
    }

    pub fn floats(&mut self, count: usize) -> Result<Vec<f32>, ModelError> {
        let floats: Vec<_> = self.chunks(count)?.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
        require(floats.iter().all(|float| float.abs() <= MAX_MAGNITUDE), "weights")?;
        Ok(floats)
    }

    pub fn finish(self) -> Result<(), ModelError> {
        require(self.0.is_empty(), "length")
    }
}
