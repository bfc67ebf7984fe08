//! The sieve and the ASCII fast path change no verdict.
//!
//! A side with a regex rule takes neither, so a rule that never matches gives the plain machine.

use std::sync::LazyLock;

use paritygate::{Gate, Side, Verdict};
use proptest::prelude::*;

use crate::support::{extended, rule, seeded};

/// Each is a gate, and its twin without the short cuts.
static TWINS: LazyLock<[[Gate; 2]; 2]> = LazyLock::new(|| {
    let never = rule("never", "regex = 'qqqqzzzz'");
    let never = format!("{never}{}", never.replace("never", "nor").replace("reply", "input"));
    ["", "scorer = false\n"].map(|setting| [extended(setting), extended(&format!("{setting}{never}"))])
});

static TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpus");
    let files = ["batches/1/en", "batches/1/de", "batches/2/en", "training/en-ordinary"];
    let rows = files.map(|file| std::fs::read_to_string(format!("{folder}/{file}.jsonl")).unwrap()).concat();
    let text = |row| serde_json::from_str::<serde_json::Value>(row).unwrap()["text"].as_str().unwrap().into();
    rows.lines().map(text).collect()
});

fn assert_same(text: &str) {
    let outcome = |verdict: Verdict| {
        (
            verdict.decision(),
            verdict.matches().to_vec(),
            verdict.score(),
            verdict.signals().collect::<Vec<_>>(),
        )
    };
    for [quick, plain] in &*TWINS {
        for side in [Side::Input, Side::Reply] {
            let [quick, plain] = [quick, plain].map(|gate| outcome(gate.check(side, text, None)));
            assert_eq!(quick, plain, "{side:?} {text:?}");
        }
    }
}

#[test]
fn on_real_wording() {
    TEXTS.iter().for_each(|text| assert_same(text));
}

#[test]
fn an_encoded_run_keeps_its_place_after_skipped_sentences() {
    let filler = "One large tea, please. ".repeat(20);
    let text = format!("{filler}Note: aSdtIGNlbGlhYw==. {filler}");
    let verdict = TWINS[1][0].check_input(&text, None);
    assert_eq!(crate::support::evidence(&verdict, &text), ["aSdtIGNlbGlhYw=="]);
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "any", "nuts", "no", "egg", "a", "I", "t", "is", "free", "feel", "OK", "glass", "allergies", "alergic", "I'll",
    "it’s", "you're", "d'or", "2", "2%", "15", "100", "type", "3gg", "cappuccino", "unmistakableness", "é",
];
const JOINTS: &[&str] =
    &[" ", " ", " ", " ", ". ", "? ", ", ", "\n", ".\n", "\n\n", "-", "!", ",", "  ", ".", ""];

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn on_mixtures(
        parts in prop::collection::vec(
            (
                prop_oneof![
                    4 => prop::sample::select(PIECES),
                    1 => any::<prop::sample::Index>().prop_map(|index| index.get(&TEXTS).as_str()),
                ],
                prop::sample::select(JOINTS),
            ),
            0..12,
        ),
    ) {
        assert_same(&parts.iter().flat_map(|(piece, joint)| [*piece, *joint]).collect::<String>());
    }
}
