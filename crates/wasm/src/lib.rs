//! The WebAssembly binding. `js/src/ffi/backend/types.ts` describes it, and `js/src` is its only caller.
//!
//! A refusal is thrown as a string. Anything else that is thrown is a trap, after which the
//! JavaScript side replaces the instance.

use std::cell::UnsafeCell;

use paritygate::ffi;
use paritygate_js::{self as js, NUMBER_COUNT, Numbers, Refusal, UNIT};
use wasm_bindgen::prelude::*;

const INBOX_BYTES: usize = 16 * 1024;
const FIRST_HEAP_BYTES: usize = 6 << 20;

thread_local! {
    /// JavaScript writes a short text straight into this, which saves an allocation on each check.
    static INBOX: UnsafeCell<[u8; INBOX_BYTES]> = const { UnsafeCell::new([0; INBOX_BYTES]) };
    /// JavaScript reads a check's score and offsets from this.
    static NUMBERS: UnsafeCell<Numbers> = const { UnsafeCell::new([0; NUMBER_COUNT]) };
}

/// Growing the memory is slow, and loading a policy would otherwise do it dozens of times.
#[wasm_bindgen(start)]
fn reserve_heap() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(FIRST_HEAP_BYTES)));
}

fn refuse(refusal: impl Into<Refusal>) -> String {
    refusal.into().0
}

#[wasm_bindgen(js_name = inboxAddress)]
pub fn inbox_address() -> usize {
    INBOX.with(|inbox| inbox.get().expose_provenance())
}

#[wasm_bindgen(js_name = numbersAddress)]
pub fn numbers_address() -> usize {
    NUMBERS.with(|numbers| numbers.get().expose_provenance())
}

#[wasm_bindgen(js_name = inboxBytes)]
pub fn inbox_bytes() -> usize {
    INBOX_BYTES
}

#[wasm_bindgen(js_name = safeResponse)]
pub fn safe_response() -> String {
    paritygate::SAFE_RESPONSE.into()
}

#[wasm_bindgen(js_name = maxScanBytes)]
pub fn max_scan_bytes() -> usize {
    paritygate::MAX_SCAN_BYTES
}

#[wasm_bindgen]
pub struct Policy(paritygate::Policy);

#[wasm_bindgen]
impl Policy {
    #[wasm_bindgen(js_name = foodSafety)]
    pub fn food_safety() -> Self {
        Self(paritygate::Policy::food_safety())
    }

    #[wasm_bindgen(js_name = fromToml)]
    pub fn from_toml(source: &str) -> Result<Self, String> {
        paritygate::Policy::from_toml(source).map(Self).map_err(refuse)
    }

    #[wasm_bindgen(js_name = fromBytes)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        paritygate::Policy::from_bytes(bytes).map(Self).map_err(refuse)
    }

    #[wasm_bindgen(js_name = toBytes)]
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    pub fn describe(&self) -> String {
        js::describe(&self.0)
    }

    pub fn gate(&self, mode: &str, on_failure: &str, on_unchecked: &str) -> Result<Gate, String> {
        js::gate(&self.0, mode, on_failure, on_unchecked).map(Gate).map_err(refuse)
    }
}

#[wasm_bindgen]
pub struct Gate(js::Checker);

#[wasm_bindgen]
impl Gate {
    pub fn check(&self, is_reply: bool, text: &str, locale: Option<String>) -> u32 {
        // SAFETY: JavaScript is the only other user, and it does not run during this call.
        NUMBERS.with(|numbers| {
            self.0.check(js::side(is_reply), text, locale.as_deref(), unsafe { &mut *numbers.get() })
        })
    }

    /// Checks the first `length` bytes of the inbox.
    #[wasm_bindgen(js_name = checkInbox)]
    pub fn check_inbox(&self, is_reply: bool, length: usize, locale: Option<String>) -> u32 {
        INBOX.with(|inbox| {
            // SAFETY: as in `check`.
            let inbox = unsafe { &*inbox.get() };
            self.check(is_reply, str::from_utf8(&inbox[..length]).unwrap_throw(), locale)
        })
    }

    pub fn shape(&self, id: u32) -> String {
        self.0.shape(id)
    }

    #[wasm_bindgen(js_name = cleanVerdict)]
    pub fn clean_verdict(&self, is_reply: bool) -> String {
        js::verdict_json(&self.0.gate.clean_verdict(js::side(is_reply)))
    }

    #[wasm_bindgen(js_name = failedVerdict)]
    pub fn failed_verdict(&self, locale: Option<String>) -> String {
        js::failed_verdict(&self.0.gate, locale.as_deref())
    }

    #[wasm_bindgen(js_name = selfTest)]
    pub fn self_test(&self) -> String {
        js::self_test(&self.0.gate)
    }

    pub fn call(&self, op: &str, request: &str, payload: &[u8]) -> String {
        ffi::call(&self.0.gate, UNIT, op, request, payload)
    }

    pub fn session(&self) -> Session {
        Session(ffi::Session::new(self.0.gate.clone(), UNIT))
    }

    pub fn scrubber(
        &self,
        release: &str,
        locale: Option<String>,
        hash_key: &[u8],
    ) -> Result<Scrubber, String> {
        js::Stream::open(&self.0.gate, release, locale.as_deref(), hash_key).map(Scrubber).map_err(refuse)
    }
}

#[wasm_bindgen]
pub struct Session(ffi::Session);

#[wasm_bindgen]
impl Session {
    pub fn call(&mut self, op: &str, request: &str, payload: &[u8]) -> String {
        self.0.call(op, request, payload)
    }
}

#[wasm_bindgen]
pub struct Scrubber(js::Stream);

#[wasm_bindgen]
impl Scrubber {
    #[wasm_bindgen(js_name = pushUtf16)]
    pub fn push_utf16(&mut self, chunk: &[u16]) -> Result<String, String> {
        self.0.push(chunk).map_err(refuse)
    }

    pub fn finish(&mut self) -> Result<String, String> {
        self.0.finish().map_err(refuse)
    }

    pub fn abort(&mut self) {
        self.0.scrubber.abort();
    }

    pub fn blocked(&self) -> bool {
        self.0.scrubber.blocked()
    }

    pub fn held(&self) -> String {
        self.0.scrubber.held().into()
    }

    pub fn verdict(&self) -> String {
        self.0.verdict()
    }

    #[wasm_bindgen(js_name = textHash)]
    pub fn text_hash(&self) -> Option<String> {
        self.0.text_hash()
    }
}
