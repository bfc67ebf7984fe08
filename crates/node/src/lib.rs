//! The native binding. `js/src/ffi/backend/types.ts` describes it, and `js/src` is its only caller.
//!
//! A refusal is thrown as an error with the code `Refusal`. A panic is caught and thrown as any
//! other error, which the JavaScript side turns into a verdict that fails closed.

mod bare;

use std::rc::Rc;

use napi::Env;
use napi::bindgen_prelude::{Int32Array, Uint8Array, Unknown, Utf16String};
use napi_derive::napi;
use paritygate::ffi;
use paritygate_js::{self as js, Refusal, UNIT};

use crate::bare::Bound;

fn refuse(env: &Env, refusal: impl Into<Refusal>) -> napi::Error {
    // An exception that is already pending takes the place of the returned error.
    match env.throw_error(&refusal.into().0, Some("Refusal")) {
        Ok(()) => napi::Error::from_status(napi::Status::PendingException),
        Err(error) => error,
    }
}

#[napi(catch_unwind)]
pub fn safe_response() -> &'static str {
    paritygate::SAFE_RESPONSE
}

#[napi(catch_unwind)]
pub fn max_scan_bytes() -> u32 {
    paritygate::MAX_SCAN_BYTES as u32
}

#[napi(catch_unwind)]
pub fn number_count() -> u32 {
    js::NUMBER_COUNT as u32
}

#[napi]
pub struct Policy(paritygate::Policy);

#[napi]
impl Policy {
    #[napi(factory, catch_unwind)]
    pub fn food_safety() -> Self {
        Self(paritygate::Policy::food_safety())
    }

    #[napi(factory, catch_unwind)]
    pub fn from_toml(env: &Env, source: String) -> napi::Result<Self> {
        paritygate::Policy::from_toml(&source).map(Self).map_err(|error| refuse(env, error))
    }

    #[napi(factory, catch_unwind)]
    pub fn from_bytes(env: &Env, bytes: &[u8]) -> napi::Result<Self> {
        paritygate::Policy::from_bytes(bytes).map(Self).map_err(|error| refuse(env, error))
    }

    #[napi(catch_unwind)]
    pub fn to_bytes(&self) -> Uint8Array {
        self.0.to_bytes().into()
    }

    #[napi(catch_unwind)]
    pub fn describe(&self) -> String {
        js::describe(&self.0)
    }

    #[napi(catch_unwind)]
    pub fn gate(
        &self,
        env: &Env,
        mode: String,
        on_failure: String,
        on_unchecked: String,
    ) -> napi::Result<Gate> {
        js::gate(&self.0, &mode, &on_failure, &on_unchecked)
            .map(|checker| Gate(Rc::new(checker)))
            .map_err(|error| refuse(env, error))
    }
}

#[napi]
pub struct Gate(Rc<js::Checker>);

#[napi]
impl Gate {
    /// Returns the function `(text, locale?) => shape id` for one side, which fills `numbers`.
    #[napi(catch_unwind)]
    pub fn checker<'env>(
        &self,
        env: &'env Env,
        is_reply: bool,
        numbers: Int32Array,
    ) -> napi::Result<Unknown<'env>> {
        bare::create(env, Bound { checker: Rc::clone(&self.0), side: js::side(is_reply), numbers })
    }

    #[napi(catch_unwind)]
    pub fn shape(&self, id: u32) -> String {
        self.0.shape(id)
    }

    #[napi(catch_unwind)]
    pub fn clean_verdict(&self, is_reply: bool) -> String {
        js::verdict_json(&self.0.gate.clean_verdict(js::side(is_reply)))
    }

    #[napi(catch_unwind)]
    pub fn failed_verdict(&self, locale: Option<String>) -> String {
        js::failed_verdict(&self.0.gate, locale.as_deref())
    }

    #[napi(catch_unwind)]
    pub fn self_test(&self) -> String {
        js::self_test(&self.0.gate)
    }

    #[napi(catch_unwind)]
    pub fn call(&self, op: String, request: String, payload: &[u8]) -> String {
        ffi::call(&self.0.gate, UNIT, &op, &request, payload)
    }

    #[napi(catch_unwind)]
    pub fn session(&self) -> Session {
        Session(ffi::Session::new(self.0.gate.clone(), UNIT))
    }

    #[napi(catch_unwind)]
    pub fn scrubber(
        &self,
        env: &Env,
        release: String,
        locale: Option<String>,
        hash_key: &[u8],
    ) -> napi::Result<Scrubber> {
        js::Stream::open(&self.0.gate, &release, locale.as_deref(), hash_key)
            .map(Scrubber)
            .map_err(|error| refuse(env, error))
    }
}

#[napi]
pub struct Session(ffi::Session);

#[napi]
impl Session {
    #[napi(catch_unwind)]
    pub fn call(&mut self, op: String, request: String, payload: &[u8]) -> String {
        self.0.call(&op, &request, payload)
    }
}

#[napi]
pub struct Scrubber(js::Stream);

#[napi]
impl Scrubber {
    #[napi(catch_unwind)]
    pub fn push(&mut self, env: &Env, chunk: Utf16String) -> napi::Result<String> {
        self.0.push(&chunk).map_err(|error| refuse(env, error))
    }

    #[napi(catch_unwind)]
    pub fn finish(&mut self, env: &Env) -> napi::Result<String> {
        self.0.finish().map_err(|error| refuse(env, error))
    }

    #[napi(catch_unwind)]
    pub fn abort(&mut self) {
        self.0.scrubber.abort();
    }

    #[napi(catch_unwind)]
    pub fn blocked(&self) -> bool {
        self.0.scrubber.blocked()
    }

    #[napi(catch_unwind)]
    pub fn held(&self) -> String {
        self.0.scrubber.held().into()
    }

    #[napi(catch_unwind)]
    pub fn verdict(&self) -> String {
        self.0.verdict()
    }

    #[napi(catch_unwind)]
    pub fn text_hash(&self) -> Option<String> {
        self.0.text_hash()
    }
}
