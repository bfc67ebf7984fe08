//! The only code that uses the network. It contacts no address but those on the command line.

mod endpoint;
mod reply;
mod reviewer;
mod target;

pub use endpoint::parse_url;
pub use reviewer::{Reviewer, ReviewerArgs};
pub use target::{Answer, Target, TargetArgs, chat_history};
