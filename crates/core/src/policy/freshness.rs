//! How long a policy has gone without its source confirming that it is the newest.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Policy;

/// Unix milliseconds. They are 0 for a policy that nothing refreshes.
#[derive(Default)]
pub struct Freshness {
    confirmed: AtomicU64,
    trusted_until: AtomicU64,
}

impl Policy {
    /// Notes that its source had nothing newer at `time_ms`. It is stale from `trusted_until_ms` on,
    /// so a refresher that has stopped shows too. This changes no verdict.
    pub fn confirm(&self, time_ms: u64, trusted_until_ms: u64) {
        self.parts().freshness.confirmed.store(time_ms.max(1), Ordering::Relaxed);
        self.parts().freshness.trusted_until.store(trusted_until_ms, Ordering::Relaxed);
    }

    /// 0 while it is fresh, and then the seconds since it was confirmed, rounded up. `None` if it never was.
    pub fn stale_seconds(&self, now_ms: u64) -> Option<u64> {
        let Freshness { confirmed, trusted_until } = &self.parts().freshness;
        let confirmed = Some(confirmed.load(Ordering::Relaxed)).filter(|time| *time != 0)?;
        let is_fresh = now_ms < trusted_until.load(Ordering::Relaxed);
        Some(if is_fresh { 0 } else { now_ms.saturating_sub(confirmed).div_ceil(1000).max(1) })
    }
}
