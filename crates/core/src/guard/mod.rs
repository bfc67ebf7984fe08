//! The trust boundary: tool arguments, orders and signed calls.

mod order;
mod signing;
mod tools;

pub use self::order::{OrderError, PricedItem, PricedOrder, verify_order};
pub(crate) use self::signing::keyed;
pub use self::signing::{SignatureError, SignedHeaders, Signer, Verified, Verifier, request_scope};
pub use self::tools::ToolVerdict;
pub(crate) use self::tools::{Arguments, Node, Spaced, Step, Value, has_cue, is_name, says_nothing};
