//! The WebAssembly binding. `js/src/ffi/backend/types.ts` describes it, and `js/src` is its only caller.
//!
//! Whatever is thrown is a trap, after which the JavaScript side replaces the instance.

use paritygate::{Gate, Unit, ffi};
use wasm_bindgen::prelude::*;

const FIRST_HEAP_BYTES: usize = 6 << 20;

/// Growing the memory is slow, and loading a policy would otherwise do it dozens of times.
#[wasm_bindgen(start)]
fn reserve_heap() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(FIRST_HEAP_BYTES)));
}

#[wasm_bindgen(js_name = safeResponse)]
pub fn safe_response() -> String {
    paritygate::SAFE_RESPONSE.into()
}

#[wasm_bindgen(js_name = emergencyResponse)]
pub fn emergency_response() -> String {
    paritygate::EMERGENCY_RESPONSE.into()
}

#[wasm_bindgen(js_name = maxScanBytes)]
pub fn max_scan_bytes() -> usize {
    paritygate::MAX_SCAN_BYTES
}

#[wasm_bindgen]
pub struct Session(ffi::Session);

#[wasm_bindgen]
impl Session {
    pub fn open() -> Self {
        Self(ffi::Session::new(Gate::new(), Unit::Utf16))
    }

    pub fn session(&self) -> Self {
        Self(self.0.fork())
    }

    #[wasm_bindgen(js_name = shareModel)]
    pub fn share_model(&mut self, owner: &Self) {
        self.0.share_model(&owner.0);
    }

    pub fn call(&mut self, op: &str, request: &str, payload: &[u8]) -> String {
        self.0.call(op, request, payload)
    }

    pub fn check(&self, is_reply: bool, text: &str, locale: Option<String>) -> Option<String> {
        self.0.check(is_reply, text, locale.as_deref())
    }

    #[wasm_bindgen(js_name = pushUtf16)]
    pub fn push_utf16(&mut self, chunk: &[u16]) -> Option<String> {
        self.0.push(chunk)
    }

    #[wasm_bindgen(js_name = policyBytes)]
    pub fn policy_bytes(&self) -> Vec<u8> {
        self.0.gate().policy().to_bytes()
    }
}
