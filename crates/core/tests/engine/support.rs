use paritygate::{Gate, Policy, Release, Verdict};
use proptest::test_runner::{Config, RngSeed};

pub const HEADER: &str = "format = 1\nname = \"test\"\nversion = \"1\"\n";
pub const EXTENDS: &str = "extends = [\"food-safety\"]\n";

pub fn gate_of(body: &str) -> Gate {
    let policy =
        Policy::from_toml(&format!("{HEADER}{body}")).unwrap_or_else(|error| panic!("{error}\n{body}"));
    Gate::new().with_policy(policy)
}

pub fn extended(body: &str) -> Gate {
    gate_of(&format!("{EXTENDS}{body}"))
}

/// A blocking reply rule. `matcher` is its `phrase` or `regex` line.
pub fn rule(id: &str, matcher: &str) -> String {
    format!("[[rule]]\nid = \"{id}\"\nside = \"reply\"\naction = \"block\"\ncategory = \"test\"\n{matcher}\n")
}

pub fn evidence<'t>(verdict: &Verdict, text: &'t str) -> Vec<&'t str> {
    verdict.matches().iter().map(|found| &text[found.start()..found.end()]).collect()
}

pub fn scrub(gate: &Gate, release: Release, chunks: &[&str]) -> (String, Verdict) {
    let mut scrubber = gate.scrubber(release, None);
    let mut output: String = chunks.iter().map(|chunk| scrubber.push(chunk).unwrap()).collect();
    output += &scrubber.finish().unwrap();
    (output, scrubber.verdict())
}

/// The result of streaming `text`, which must be the same wherever it is split.
pub fn scrub_at_every_split(gate: &Gate, release: Release, text: &str) -> (String, Verdict) {
    let whole = scrub(gate, release, &[text]);
    for (at, _) in text.char_indices() {
        assert_eq!(scrub(gate, release, &[&text[..at], &text[at..]]), whole, "{text:?} split at {at}");
    }
    whole
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
