//! The bounded memory of calls already accepted.

use std::collections::BTreeSet;
use std::fmt;

use super::{Fault, TOLERANCE, Verified};

pub(super) struct ReplayStore {
    /// Ordered by timestamp, so that the first to expire comes first.
    calls: BTreeSet<(u64, String)>,
    capacity: usize,
    /// The newest timestamp forgotten. If the clock steps back, calls up to it look fresh again
    /// though we can no longer tell whether they are repeats.
    forgotten: Option<u64>,
}

impl ReplayStore {
    pub(super) fn new(capacity: usize) -> Self {
        Self { calls: BTreeSet::new(), capacity, forgotten: None }
    }

    pub(super) fn remember(&mut self, call: &Verified, now: u64) -> Result<(), Fault> {
        let oldest_fresh = now.saturating_sub(TOLERANCE);
        while self.calls.first().is_some_and(|(timestamp, _)| *timestamp < oldest_fresh) {
            self.forgotten = self.calls.pop_first().map(|(timestamp, _)| timestamp);
        }
        let entry = (call.timestamp, call.id.clone());
        if Some(call.timestamp) <= self.forgotten {
            Err(Fault::TooOld)
        } else if self.calls.contains(&entry) {
            Err(Fault::Replayed)
        } else if self.calls.len() >= self.capacity {
            // Evicting a fresh call would let it be replayed.
            Err(Fault::StoreFull)
        } else {
            self.calls.insert(entry);
            Ok(())
        }
    }
}

impl fmt::Debug for ReplayStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} calls", self.calls.len(), self.capacity)
    }
}
