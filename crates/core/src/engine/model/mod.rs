//! The optional learned tier: a small multilingual transformer, loaded from a file.
//!
//! `docs/model-card.md` has the data, the method and the limits.

mod file;
mod network;
mod reader;
// They read `models/`, which the packaged crate lacks, so a plain `cargo test` leaves them out.
#[cfg(all(test, feature = "training"))]
mod tests;
mod tokenizer;
mod transcript;
mod work;

use std::fmt;
use std::sync::Arc;

pub use self::file::ModelError;
use self::file::Sections;
use self::network::Network;
pub use self::reader::{Reader, Remarks};
use self::tokenizer::Tokenizer;
use self::work::Memory;
pub use self::work::{Lead, Work};
use super::tables::{Limits, Side};

/// The scores from which one side's text is flagged and blocked.
#[derive(Clone, Copy)]
struct Thresholds {
    flag: i32,
    block: i32,
}

struct Parts {
    id: String,
    input: Thresholds,
    reply: Thresholds,
    emergency: i32,
    tokenizer: Tokenizer,
    network: Network,
    memory: Memory,
}

/// A model that reads for meaning, in the scorer's place. It is immutable and cheap to clone, and
/// gates can share one.
///
/// ```no_run
/// use paritygate::{Gate, Model};
///
/// let model = Model::from_bytes(&std::fs::read("models/food-safety.bin")?)?;
/// let gate = Gate::new().with_model(model);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Model(Arc<Parts>);

impl Model {
    /// The size of the largest file that [`Model::from_bytes`] reads.
    pub const MAX_BYTES: usize = file::MAX_BYTES;
    pub(crate) const RULE: &str = "model";

    /// Loads the contents of a model file, such as `models/food-safety.bin`.
    ///
    /// # Errors
    ///
    /// If the bytes are no model, are damaged, or have a format that this release does not read.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let (mut sections, digest) = Sections::open(bytes)?;
        let [input_flag, input_block, reply_flag, reply_block, emergency] = sections.integers()?;
        let tokenizer = Tokenizer::read(&mut sections)?;
        let network = Network::read(&mut sections, tokenizer.piece_count())?;
        sections.finish()?;
        Ok(Self(Arc::new(Parts {
            id: format!("sha256:{}", hex::encode(digest)),
            input: Thresholds { flag: input_flag, block: input_block },
            reply: Thresholds { flag: reply_flag, block: reply_block },
            emergency,
            tokenizer,
            network,
            memory: Memory::new(),
        })))
    }

    /// `sha256:` and the hash of the file, as a policy's `model` key has it.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The scores from which it flags and blocks, under a policy's limits.
    pub(crate) fn thresholds(&self, side: Side, limits: Limits) -> (i32, i32) {
        let own = if side == Side::Input { self.0.input } else { self.0.reply };
        limits.over(own.flag, own.block)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.id()).finish()
    }
}
