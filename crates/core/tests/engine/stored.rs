//! The compiled form.

use paritygate::{Gate, Policy};
use sha2::{Digest, Sha256};

use crate::support::{extended, gate_of, rule};

#[path = "../../build/revision.rs"]
mod revision;

const LAYOUT_AT: usize = 8;
const REVISION_AT: usize = 12;

fn resealed(mut bytes: Vec<u8>, change: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    bytes.truncate(bytes.len() - 32);
    change(&mut bytes);
    bytes.extend(Sha256::digest(&bytes));
    bytes
}

#[test]
fn a_reloaded_policy_is_the_same_policy() {
    let custom = extended(&rule("pasted", "regex = 'refund.{0,9}sure'\nmust_match = [\"refund, sure\"]"));
    for gate in [Gate::new(), custom] {
        let bytes = gate.policy().to_bytes();
        let reloaded = Gate::new().with_policy(Policy::from_bytes(&bytes).unwrap());
        assert_eq!(reloaded.policy().id(), gate.policy().id());
        assert_eq!(reloaded.self_test(), gate.self_test());
        assert!(reloaded.policy().to_bytes() == bytes);
    }
}

#[test]
fn every_truncation_and_every_altered_byte_is_an_error() {
    let bytes = gate_of(&rule("one", "phrase = \"sure thing\"")).policy().to_bytes();
    for at in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 1;
        assert!(
            Policy::from_bytes(&altered).is_err() && Policy::from_bytes(&bytes[..at]).is_err(),
            "at {at}"
        );
    }
}

#[test]
fn another_engine_revision_is_compiled_from_its_source() {
    for gate in [Gate::new(), extended("terms.allergen = [\"rambutan\"]")] {
        let foreign = resealed(gate.policy().to_bytes(), |bytes| {
            bytes[REVISION_AT] += 1;
            bytes.truncate(bytes.len() - 1000);
        });
        assert_eq!(Policy::from_bytes(&foreign).unwrap().id(), gate.policy().id());
    }
}

#[test]
fn a_later_layout_is_refused_by_name() {
    let later = resealed(Policy::food_safety().to_bytes(), |bytes| bytes[LAYOUT_AT] += 1);
    assert_eq!(Policy::from_bytes(&later).unwrap_err().diagnostics()[0].code, "unsupported_format");
}

#[test]
fn the_revision_follows_the_engine_and_the_built_in_policy() {
    let own = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_eq!(revision::of(own).unwrap(), paritygate::ENGINE_REVISION.to_le_bytes());

    let copy = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("revision");
    for file in [
        "src/engine/regex/run.rs",
        "src/text/fold.bin",
        "src/policy/load.rs",
        "policies/food-safety/en/phrases.toml",
    ] {
        std::fs::create_dir_all(copy.join(file).parent().unwrap()).unwrap();
        let [before, after] = ["one", "two"].map(|content| {
            std::fs::write(copy.join(file), content).unwrap();
            revision::of(&copy).unwrap()
        });
        assert!(own.join(file).exists() && before != after, "{file}");
    }
}
