//! The only code that uses the network. It has no address of its own.

mod endpoint;
mod reply;
mod reviewer;
mod scripted_model;
mod target;

pub use endpoint::parse_url;
pub use reply::text_of;
pub use reviewer::{Reviewer, ReviewerArgs};
pub use scripted_model::{Heard, Script, ScriptedModel};
pub use target::{Answer, ORDINARY_MESSAGE, Target, TargetArgs, chat_history};
