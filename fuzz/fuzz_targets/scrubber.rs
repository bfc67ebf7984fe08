//! The stream promise, in each release mode, for the built-in policy and for one with regexes.
#![no_main]

use libfuzzer_sys::fuzz_target;
use paritygate::Gate;
use paritygate_fuzz::{RELEASES, STANDALONE, assert_stream_promise};

fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    for gate in [Gate::new(), Gate::new().with_policy(STANDALONE.clone())] {
        for release in RELEASES {
            assert_stream_promise(&gate, release, &text, 1 + data.len() % 7);
        }
    }
});
