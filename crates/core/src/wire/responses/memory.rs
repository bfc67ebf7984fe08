//! The ids of the replies that this process has cut or answered itself.
//!
//! The provider keeps the uncut text under such an id, and a stream has sent the id before the cut.
//! So this is the one thing that the gate remembers between requests. It belongs to the process,
//! because applications make a client, and some a gate, for each request.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

const MAX_IDS: usize = 8192;
const MAX_BYTES: usize = 4 << 20;
const MAX_ID_BYTES: usize = 512;
const MARK: &str = "paritygate_";

/// What to send in place of an id.
pub(super) struct Replay {
    /// The last response that the provider may use.
    pub(super) previous: Option<String>,
    /// The items since then as the customer saw them, each as JSON text.
    pub(super) items: Vec<String>,
}

impl Replay {
    fn bytes(&self) -> usize {
        self.items.iter().map(String::len).sum()
    }
}

pub(super) enum Recalled {
    /// As far as we know, the provider's copy is what the customer saw.
    Unknown,
    Replay(Arc<Replay>),
    /// The id must not be used, and we have nothing to send for it.
    Lost,
}

struct Memory {
    replays: BTreeMap<String, Option<Arc<Replay>>>,
    /// The oldest first. An id outlasts its replay, which is far larger.
    ids: VecDeque<String>,
    sizes: VecDeque<(String, usize)>,
    bytes: usize,
}

static MEMORY: Mutex<Memory> =
    Mutex::new(Memory { replays: BTreeMap::new(), ids: VecDeque::new(), sizes: VecDeque::new(), bytes: 0 });

fn memory() -> MutexGuard<'static, Memory> {
    MEMORY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The part of an id of our own that follows its kind, such as `resp_`.
pub(in crate::wire) fn own_id(seed: &str) -> String {
    match seed.split_once('_') {
        Some((_, ours)) if is_own(seed) => ours.to_owned(),
        _ => MARK.to_owned() + &hex::encode(Sha256::digest(seed).get(..16).unwrap_or_default()),
    }
}

pub(super) fn is_own(id: &str) -> bool {
    id.strip_prefix("resp_").or(id.strip_prefix("msg_")).is_some_and(|rest| rest.starts_with(MARK))
}

pub(super) fn remember(id: &str, replay: &Arc<Replay>) {
    if id.is_empty() || id.len() > MAX_ID_BYTES {
        return;
    }
    let mut memory = memory();
    let fits = replay.bytes() <= MAX_BYTES / 4;
    if memory.replays.insert(id.to_owned(), fits.then(|| Arc::clone(replay))).is_none() {
        memory.ids.push_back(id.to_owned());
    }
    if fits {
        memory.sizes.push_back((id.to_owned(), replay.bytes()));
        memory.bytes += replay.bytes();
    }
    while (memory.bytes > MAX_BYTES || memory.sizes.len() > MAX_IDS)
        && let Some((oldest, bytes)) = memory.sizes.pop_front()
    {
        memory.bytes -= bytes;
        // A blocked turn that is said again has the same id, and keeps its newer replay.
        if oldest != id {
            memory.replays.entry(oldest).and_modify(|replay| *replay = None);
        }
    }
    if memory.ids.len() > MAX_IDS
        && let Some(oldest) = memory.ids.pop_front()
    {
        memory.replays.remove(&oldest);
    }
}

/// A server that uses an id again has replaced what it held under it.
pub(super) fn forget(id: &str) {
    let mut memory = memory();
    if !is_own(id) && memory.replays.remove(id).is_some() {
        memory.ids.retain(|known| known != id);
        memory.sizes.retain(|(known, _)| known != id);
        memory.bytes = memory.sizes.iter().map(|(_, bytes)| bytes).sum();
    }
}

pub(super) fn recall(id: &str) -> Recalled {
    match memory().replays.get(id) {
        Some(Some(replay)) => Recalled::Replay(Arc::clone(replay)),
        None if !is_own(id) => Recalled::Unknown,
        _ => Recalled::Lost,
    }
}
