//! The check itself, as a bare Node-API function.
//!
//! A `#[napi]` method unwraps its receiver, reads a string twice and allocates for it, which together
//! cost about as much as checking an order. This function has its gate bound and reads onto the stack.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::{ptr, slice};

use napi::bindgen_prelude::{FromNapiValue, Int32Array, ToNapiValue, Unknown};
use napi::{Env, JsError, check_status, sys};
use paritygate::Side;
use paritygate_js as js;

const STACK_BYTES: usize = 4096;
/// Node-API stops short of a character that does not fit, and keeps one byte for a NUL.
const SURELY_WHOLE_BYTES: usize = STACK_BYTES - 5;

/// What the function is bound to.
pub struct Bound {
    pub checker: Rc<js::Checker>,
    pub side: Side,
    pub numbers: Int32Array,
}

pub fn create(env: &Env, bound: Bound) -> napi::Result<Unknown<'_>> {
    let env = env.raw();
    let bound = Box::into_raw(Box::new(bound)).cast();
    let mut function = ptr::null_mut();
    // SAFETY: `env` is live, and `bound` is freed only once `function` has been collected.
    unsafe {
        check_status!(sys::napi_create_function(env, ptr::null(), 0, Some(enter), bound, &mut function))?;
        check_status!(sys::napi_add_finalizer(
            env,
            function,
            bound,
            Some(release),
            ptr::null_mut(),
            ptr::null_mut()
        ))?;
        Unknown::from_napi_value(env, function)
    }
}

unsafe extern "C" fn release(_: sys::napi_env, bound: *mut c_void, _: *mut c_void) {
    // SAFETY: `create` made this pointer from a box, and Node calls a finalizer once.
    drop(unsafe { Box::from_raw(bound.cast::<Bound>()) });
}

unsafe extern "C" fn enter(env: sys::napi_env, info: sys::napi_callback_info) -> sys::napi_value {
    // SAFETY: Node passes a live `env` and `info` to the function that `create` made.
    catch_unwind(AssertUnwindSafe(|| unsafe { check(env, info) }))
        .unwrap_or_else(|_| Err(napi::Error::from_reason("the check panicked")))
        .unwrap_or_else(|error| {
            // SAFETY: as above.
            unsafe { JsError::from(error).throw_into(env) };
            ptr::null_mut()
        })
}

/// # Safety
///
/// `env` and `info` must belong to a running call of a function made by [`create`].
unsafe fn check(env: sys::napi_env, info: sys::napi_callback_info) -> napi::Result<sys::napi_value> {
    let mut arguments = [ptr::null_mut(); 2];
    let mut count = arguments.len();
    let mut bound = ptr::null_mut();
    let mut stack = MaybeUninit::<[u8; STACK_BYTES]>::uninit();
    let mut written = 0;

    // SAFETY: every pointer is to a live local of the stated size, `bound` is the one bound in
    // `create`, and Node has initialised the first `written` bytes of `stack`.
    unsafe {
        check_status!(sys::napi_get_cb_info(
            env,
            info,
            &mut count,
            arguments.as_mut_ptr(),
            ptr::null_mut(),
            &mut bound
        ))?;
        let Bound { checker, side, numbers } = &mut *bound.cast::<Bound>();
        let [text, locale] = arguments;
        let locale = (count > 1).then(|| String::from_napi_value(env, locale)).transpose()?;

        check_status!(sys::napi_get_value_string_utf8(
            env,
            text,
            stack.as_mut_ptr().cast(),
            STACK_BYTES,
            &mut written
        ))?;
        let long_text;
        let text = match str::from_utf8(slice::from_raw_parts(stack.as_ptr().cast(), written)) {
            Ok(text) if written <= SURELY_WHOLE_BYTES => text,
            _ => {
                long_text = String::from_napi_value(env, text)?;
                &long_text
            }
        };

        let numbers =
            numbers.as_mut().try_into().map_err(|_| napi::Error::from_reason("wrong room for numbers"))?;
        u32::to_napi_value(env, checker.check(*side, text, locale.as_deref(), numbers))
    }
}
