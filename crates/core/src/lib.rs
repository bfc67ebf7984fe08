//! A safety gate for LLM assistants that take food orders.
//!
//! It stops allergen, medical and dietary questions before the model, and cuts dangerous
//! assurances out of the streamed reply. It has no I/O, clock or randomness, so the same text and
//! policy give the same verdict here and in every binding. Start at [`Gate`].
#![forbid(unsafe_code)]
#![warn(missing_docs)]
// A panic aborts Node and traps wasm, so the operations that can cause one are denied.
#![cfg_attr(
    not(test),
    deny(
        clippy::expect_used,
        clippy::float_arithmetic,
        clippy::indexing_slicing,
        clippy::panic,
        clippy::string_slice,
        clippy::todo,
        clippy::unimplemented,
        clippy::unreachable,
        clippy::unwrap_used
    )
)]

mod amend;
pub mod audit;
mod compile;
mod conversation;
mod engine;
pub mod ffi;
mod gate;
mod json;
mod names;
mod order;
mod policy;
pub mod review;
mod scrubber;
mod signing;
mod sse;
mod stream;
mod tables;
mod text;
mod tools;
#[cfg(feature = "training")]
#[doc(hidden)]
pub mod training;
mod utf16;
mod verdict;

pub use compile::diagnostic::Diagnostic;
pub use conversation::{Conversation, ConversationError, ConversationOptions, Edit, History};
pub use engine::MAX_SCAN_BYTES;
pub use gate::Gate;
pub use names::{
    Action, Decision, Mode, OnFailure, OnUnchecked, Reason, Release, Side, Signal, Stage, ToolCheck, Unit,
    UnknownName,
};
pub use order::{OrderError, PricedItem, PricedOrder, verify_order};
pub use policy::{ENGINE_REVISION, ExampleFailure, Policy, PolicyError, RuleInfo, SAFE_RESPONSE, SelfTest};
pub use scrubber::{Scrubber, ScrubberFinished};
pub use signing::{SignatureError, SignedHeaders, Signer, Verified, Verifier, request_scope};
pub use sse::{SseFilter, SseOutcome};
pub use stream::{Scrub, TryScrub};
pub use tables::ToolRules;
pub use tools::ToolVerdict;
pub use verdict::{Match, Verdict};
