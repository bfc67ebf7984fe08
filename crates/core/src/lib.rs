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

pub mod audit;
mod conversation;
mod engine;
pub mod ffi;
mod gate;
mod guard;
mod policy;
pub mod review;
mod text;
pub mod turn;
pub mod wire;

pub use conversation::{
    Conversation, ConversationError, ConversationOptions, Dialogue, Edit, Handoff, History, Urgency,
};
pub use engine::{Action, MAX_SCAN_BYTES, Model, ModelError, Side};
pub use gate::{
    Decision, Gate, Match, Mode, OnFailure, OnUnchecked, Reason, Release, Signal, Stage, Thresholds, Unit,
    Verdict,
};
pub use guard::{
    OrderError, PricedItem, PricedOrder, SignatureError, SignedHeaders, Signer, ToolVerdict, Verified,
    Verifier, request_scope, verify_order,
};
#[cfg(feature = "training")]
#[doc(hidden)]
pub use policy::training;
pub use policy::{
    Diagnostic, EMERGENCY_RESPONSE, ENGINE_REVISION, ExampleFailure, Explanation, MAX_MENU_ITEMS, Policy,
    PolicyError, PolicyKeys, RuleInfo, SAFE_RESPONSE, SelfTest, ToolCheck, ToolRules,
};
pub use text::named::UnknownName;
pub use turn::{Scrub, Scrubber, ScrubberFinished, TryScrub};
pub use wire::{SseFilter, SseOutcome};
