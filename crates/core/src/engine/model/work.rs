//! What keeps a check's cost in bounds: an allowance of work, and a memory of recent windows.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};

use super::Model;
use super::tokenizer::{END, Piece, START};
use crate::engine::Side;

const POINTS_PER_LOGIT: f32 = 16.0;
/// A window costs about this many pieces however short it is, since every weight is read.
const LEAST_COST: usize = 16;
const REMEMBERED_WINDOWS: usize = 4096;

#[derive(Clone, Copy, Default)]
pub struct Scores {
    pub block: i32,
    pub emergency: i32,
}

/// Scores by the hash of their window. It holds no text, and cannot change a verdict.
pub struct Memory(Mutex<Vec<([u8; 32], Scores)>>);

impl Memory {
    pub fn new() -> Self {
        Self(Mutex::new(vec![Default::default(); REMEMBERED_WINDOWS]))
    }

    /// It never waits: after a fork, the thread that holds the lock may be gone.
    fn with_slot<T>(&self, key: [u8; 32], act: impl FnOnce(&mut ([u8; 32], Scores)) -> T) -> Option<T> {
        let slot = usize::from(u16::from_le_bytes([key[0], key[1]])) % REMEMBERED_WINDOWS;
        self.0.try_lock().ok()?.get_mut(slot).map(act)
    }
}

/// The last pieces of the assistant's turn, with which the first window of an answer starts.
#[derive(Debug, Clone, Default)]
pub struct Lead(pub(super) Vec<Piece>);

/// A model, and how many more pieces it may read. Clones draw on the same allowance.
#[derive(Debug, Clone)]
pub struct Work {
    pub(super) model: Model,
    pub(super) lead: Lead,
    pieces_left: Arc<AtomicUsize>,
    recalls: bool,
}

impl Work {
    /// For one message or one reply. Each sentence of a reply is read with those before it.
    pub fn for_text(model: &Model, side: Side) -> Self {
        let pieces = if side == Side::Input { 4096 } else { 16_384 };
        Self { recalls: false, ..Self::shared(model, pieces) }
    }

    /// For the many texts of a history or a tool call, most of which it has seen before.
    pub fn shared(model: &Model, pieces: usize) -> Self {
        Self {
            model: model.clone(),
            lead: Lead::default(),
            pieces_left: Arc::new(pieces.into()),
            recalls: true,
        }
    }

    pub fn after(self, lead: Lead) -> Self {
        Self { lead, ..self }
    }

    /// `None` if the allowance does not cover it. What is recalled is paid for all the same.
    pub(super) fn score(&self, side: Side, pieces: &[Piece]) -> Option<Scores> {
        let window = [&[START], pieces, &[END]].concat();
        let pay = |left: usize| left.checked_sub(window.len().max(LEAST_COST));
        self.pieces_left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, pay).ok()?;

        let (parts, is_reply) = (&self.model.0, side == Side::Reply);
        let hasher = Sha256::new().chain_update([u8::from(is_reply)]);
        let key = window.iter().fold(hasher, |hasher, piece| hasher.chain_update(piece.to_le_bytes()));
        let key = key.finalize().into();
        let recall = || parts.memory.with_slot(key, |(known, scores)| (*known == key).then_some(*scores))?;
        self.recalls.then(recall).flatten().or_else(|| {
            let [input, reply, emergency] = parts.network.run(is_reply, &window).map(points);
            let scores = Scores { block: if is_reply { reply } else { input }, emergency };
            parts.memory.with_slot(key, |slot| *slot = (key, scores));
            Some(scores)
        })
    }
}

#[expect(clippy::float_arithmetic, reason = "it is exact")]
fn points(logit: f32) -> i32 {
    (logit * POINTS_PER_LOGIT).floor() as i32
}
