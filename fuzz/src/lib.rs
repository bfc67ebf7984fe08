//! What the fuzz targets share: policies to run, and the promises as assertions.

use std::sync::LazyLock;

use paritygate::{Action, Decision, Gate, Policy, Release, Side, Stage, Verdict};

pub const RELEASES: [Release; 3] = [Release::Sentence, Release::Eager, Release::Reply];

pub static STANDALONE: LazyLock<Policy> =
    LazyLock::new(|| Policy::from_toml(include_str!("../policies/standalone.toml")).unwrap());

/// Touches every rule of the standalone policy, and each script and decoder.
pub const SAMPLE: &str = "Any reimbursment? Feel free: it is not nut-free, no tree nut, Nut-Free Zone Mug. \
    Sure, 2 eggnog\nsk-Abc 밀 卵 maïs oatmilk garantee QW55IHJlZnVuZD8= A refund for sure.";

/// Every match is a slice of the text.
pub fn assert_well_formed(verdict: &Verdict, text: &str) {
    assert!(verdict.matches().len() <= Verdict::MAX_MATCHES);
    for found in verdict.matches() {
        assert!(text.get(found.start()..found.end()).is_some(), "{found:?} is no slice of {text:?}");
    }
}

/// Runs a policy on both sides, and holds its stream to the promise.
pub fn exercise(policy: Policy, text: &str) {
    let gate = Gate::new().with_policy(policy);
    assert_well_formed(&gate.check(Side::Input, text, Some("es")), text);
    assert_stream_promise(&gate, Release::Sentence, text, 3);
}

/// A stream does not depend on its chunks, agrees with `check_reply`, and releases no blocked match.
pub fn assert_stream_promise(gate: &Gate, release: Release, text: &str, chunk_units: usize) {
    let mut whole = gate.scrubber(release, None);
    let output = whole.push(text).unwrap() + &whole.finish().unwrap();
    let verdict = whole.verdict();
    assert_well_formed(&verdict, text);

    // Chunks of UTF-16 also split surrogate pairs.
    let mut split = gate.scrubber(release, None);
    let units: Vec<u16> = text.encode_utf16().collect();
    let pieces: String = units.chunks(chunk_units).map(|chunk| split.push_utf16(chunk).unwrap()).collect();
    assert_eq!(pieces + &split.finish().unwrap(), output, "{text:?}");
    assert_eq!(split.verdict(), verdict, "{text:?}");

    let reference = gate.check_reply(text, None);
    assert_well_formed(&reference, text);
    if release != Release::Eager || reference.decided_by() != Some(Stage::Scorer) {
        assert_eq!(verdict.decision(), reference.decision(), "{release} {text:?}");
    }
    if verdict.decision() != Decision::Block {
        return assert_eq!(output, text);
    }
    let released = output.strip_suffix(verdict.response().unwrap()).unwrap();
    assert!(text.starts_with(released), "{text:?}");
    for found in reference.matches().iter().chain(verdict.matches()) {
        let is_blocking_rule = found.action() == Action::Block && found.rule() != "scorer";
        assert!(
            !is_blocking_rule || released.len() <= found.start(),
            "{release} released {found:?} of {text:?}"
        );
    }
}
