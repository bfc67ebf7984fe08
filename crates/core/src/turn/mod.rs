//! One reply on its way to the customer.

mod scrubber;
mod stream;

pub use self::scrubber::{Scrubber, ScrubberFinished};
pub use self::stream::{Scrub, TryScrub};
