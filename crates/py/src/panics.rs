//! Keeps a panic in the core from reaching Python.
//!
//! PyO3 would raise `PanicException`, which escapes `except Exception`.

use std::panic::{self, AssertUnwindSafe};

/// The core panicked. It carries no message, because a message can quote the text being checked.
#[derive(Debug, PartialEq)]
pub struct Panicked;

/// Runs `work`. A caller that gets `Panicked` must not trust what `work` was mutating.
#[inline]
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panicked> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|_| Panicked)
}

/// Reports only where a panic happened: a bad string index, for one, would print the string.
///
/// The hook belongs to this library's copy of `std`, so other extension modules keep theirs.
pub fn keep_messages_private() {
    panic::set_hook(Box::new(|info| {
        if let Some(location) = info.location() {
            eprintln!("paritygate: internal error at {location}");
        }
    }));
}
