//! The only code that uses the network. It has no address of its own.

mod endpoint;
mod reply;
mod reviewer;
mod target;

pub use endpoint::parse_url;
pub use reviewer::{Reviewer, ReviewerArgs};
pub use target::{Answer, Target, TargetArgs, chat_history};
