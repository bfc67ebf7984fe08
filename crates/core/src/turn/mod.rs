//! One reply on its way to the customer.
//!
//! A [`Scrubber`] judges text alone. A [`Turn`] also takes reasoning and tool calls, waits for a
//! reviewer, and keeps the order of whatever else a provider or framework sends. Every adapter is a
//! codec around it.

mod calls;
mod ending;
mod in_dialogue;
mod machine;
mod outbox;
mod reading;
mod reasoning;
mod scrubber;
mod speech;
mod step;
mod stream;

pub use self::machine::Turn;
pub use self::reasoning::{seal, unseal};
pub use self::scrubber::{Scrubber, ScrubberFinished};
pub use self::step::{Block, Chunk, Cut, Ending, Record, Reviewing, Step, TurnOptions};
pub use self::stream::{Scrub, TryScrub};
