//! Any source is refused with a diagnostic, or gives a policy that works and survives storage.
#![no_main]

use libfuzzer_sys::fuzz_target;
use paritygate::Policy;
use paritygate_fuzz::{SAMPLE, exercise};

fuzz_target!(|data: &[u8]| {
    let source = String::from_utf8_lossy(data);
    match Policy::from_toml(&source) {
        Err(error) => assert!(!error.diagnostics().is_empty() && !error.to_string().is_empty()),
        Ok(policy) => {
            assert_eq!(Policy::from_bytes(&policy.to_bytes()).unwrap().id(), policy.id());
            assert!(!policy.to_toml().is_empty());
            exercise(policy, SAMPLE);
        }
    }
});
