//! An altered compiled policy is an error. With its checksum repaired it may load, and must then
//! neither panic nor hang.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use paritygate::{Gate, Policy, Release};
use paritygate_fuzz::{SAMPLE, STANDALONE};
use sha2::{Digest, Sha256};

const CHECKSUM_BYTES: usize = 32;

static INTACT: LazyLock<Vec<u8>> = LazyLock::new(|| STANDALONE.to_bytes());

fuzz_target!(|splices: Vec<(u16, u8, &[u8])>| {
    let (body, checksum) = INTACT.split_at(INTACT.len() - CHECKSUM_BYTES);
    let mut altered = body.to_vec();
    for (from_end, removed, inserted) in splices {
        let start = altered.len() - usize::from(from_end) % (altered.len() + 1);
        let end = altered.len().min(start + usize::from(removed % 4));
        altered.splice(start..end, inserted.iter().copied());
    }
    assert_eq!(Policy::from_bytes(&[&altered, checksum].concat()).is_ok(), altered == body);

    let repaired = [&altered[..], &Sha256::digest(&altered)].concat();
    if let Ok(policy) = Policy::from_bytes(&repaired) {
        assert!(!policy.to_toml().is_empty());
        let gate = Gate::new().with_policy(policy);
        let _ = (gate.self_test(), gate.check_input(SAMPLE, Some("es")), gate.check_reply(SAMPLE, None));
        gate.scrubber(Release::Eager, None).scrub([SAMPLE]).for_each(drop);
    }
});
