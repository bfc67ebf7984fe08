//! The native binding. `js/src/ffi/backend/types.ts` describes it, and `js/src` is its only caller.
//!
//! A panic is caught and thrown, and the JavaScript side turns it into a verdict that fails closed.

use napi::bindgen_prelude::{Uint8Array, Utf16String};
use napi::{Error, Result};
use napi_derive::napi;
use paritygate::{Gate, Unit, ffi};

#[napi]
pub fn safe_response() -> &'static str {
    paritygate::SAFE_RESPONSE
}

#[napi]
pub fn emergency_response() -> &'static str {
    paritygate::EMERGENCY_RESPONSE
}

#[napi]
pub fn max_scan_bytes() -> u32 {
    paritygate::MAX_SCAN_BYTES as u32
}

/// `None` once freed.
#[napi]
pub struct Session(Option<ffi::Session>);

#[napi]
impl Session {
    #[napi(factory, catch_unwind)]
    pub fn open() -> Self {
        Self(Some(ffi::Session::new(Gate::new(), Unit::Utf16)))
    }

    #[napi(catch_unwind)]
    pub fn session(&mut self) -> Result<Session> {
        Ok(Self(Some(self.core()?.fork())))
    }

    #[napi(catch_unwind)]
    pub fn share_model(&mut self, owner: &mut Session) -> Result<()> {
        self.core()?.share_model(owner.core()?);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn call(&mut self, op: String, request: String, payload: &[u8]) -> Result<String> {
        Ok(self.core()?.call(&op, &request, payload))
    }

    #[napi(catch_unwind)]
    pub fn check(&mut self, is_reply: bool, text: String, locale: Option<String>) -> Result<Option<String>> {
        Ok(self.core()?.check(is_reply, &text, locale.as_deref()))
    }

    #[napi(catch_unwind)]
    pub fn push(&mut self, chunk: Utf16String) -> Result<Option<String>> {
        Ok(self.core()?.push(&chunk))
    }

    #[napi(catch_unwind)]
    pub fn policy_bytes(&mut self) -> Result<Uint8Array> {
        Ok(self.core()?.gate().policy().to_bytes().into())
    }

    /// The garbage collector cannot see how much a policy weighs, so it would be in no hurry.
    #[napi(catch_unwind)]
    pub fn free(&mut self) {
        self.0 = None;
    }
}

impl Session {
    fn core(&mut self) -> Result<&mut ffi::Session> {
        self.0.as_mut().ok_or_else(|| Error::from_reason("the session was freed"))
    }
}
