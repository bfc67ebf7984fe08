//! The one foreign interface, shared by the Python, Node and wasm bindings. Rust programs have no
//! need of it, and it is not part of the stable API.
//!
//! A call is an operation's name, its fields as a JSON object, and a payload of raw bytes.
//! `request.rs` lists the operations, and each one's struct documents its fields. The answer is
//! `{"ok": …}` or `{"error": {"kind", "code", "message"}}`. Offsets are in the session's [`Unit`].
//!
//! Only a text check and a scrubber's push are called directly, because their cost per call matters.

mod audit;
mod conversation;
mod error;
mod gate;
mod model;
mod order;
mod policy;
mod request;
mod review;
mod signing;
mod tools;
mod turn;
mod wire;

use std::any::Any;
use std::fmt;

use serde::Serialize;

use self::error::Error;
use self::request::Request;
use crate::conversation::Dialogue;
use crate::gate::{Gate, Release, Unit};
use crate::text::json::encode;

/// Runs an operation that keeps no state.
///
/// ```
/// use paritygate::{Gate, Unit, ffi};
///
/// let request = r#"{"method": "post", "path": "/chat"}"#;
/// assert_eq!(ffi::call(&Gate::new(), Unit::Bytes, "request_scope", request, b""), r#"{"ok":"POST /chat"}"#);
/// ```
pub fn call(gate: &Gate, unit: Unit, op: &str, request: &str, payload: &[u8]) -> String {
    Session::new(gate.clone(), unit).call(op, request, payload)
}

/// A gate, and at most one thing that keeps state between calls, such as a verifier or a stream.
pub struct Session {
    gate: Gate,
    unit: Unit,
    state: Option<Box<dyn Any + Send>>,
}

impl Session {
    /// A session in which nothing is open yet.
    pub fn new(gate: Gate, unit: Unit) -> Self {
        Self { gate, unit, state: None }
    }

    /// A new session with the same gate.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self::new(self.gate.clone(), self.unit)
    }

    /// The gate that operations run on.
    pub fn gate(&self) -> &Gate {
        &self.gate
    }

    /// Runs any operation, and returns its answer as JSON.
    pub fn call(&mut self, op: &str, request: &str, payload: &[u8]) -> String {
        match Request::parse(op, request) {
            Ok(request) => request.answer(self, payload),
            Err(error) => answer(Err::<(), _>(error)),
        }
    }

    /// The dialogue that `check_messages` gave as `state`, or else one in which nothing has been said.
    fn dialogue(
        &self,
        state: Option<&str>,
        locale: Option<&str>,
        release: Release,
    ) -> Result<Dialogue, Error> {
        Ok(match state {
            Some(state) => Dialogue::resume(self.gate.clone(), state)?,
            None => Dialogue::new(self.gate.clone(), locale, release),
        })
    }

    /// Keeps `state` for later operations, in place of what was open.
    fn open<T: Any + Send>(&mut self, state: T) {
        self.state = Some(Box::new(state));
    }

    /// What [`Self::open`] was given.
    fn state<T: Any>(&mut self) -> Result<&mut T, Error> {
        (self.state.as_mut().and_then(|state| state.downcast_mut()))
            .ok_or_else(|| Error::value("not_open", "the session has not opened what this operation needs"))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}

/// The fields of one request, and what to do with them.
trait Operation {
    fn run(self, session: &mut Session, payload: &[u8]) -> Result<impl Serialize, Error>;
}

fn answer<T: Serialize>(result: Result<T, Error>) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "snake_case")]
    enum Answer<T> {
        Ok(T),
        Error(Error),
    }
    encode(&result.map_or_else(Answer::Error, Answer::Ok))
}
