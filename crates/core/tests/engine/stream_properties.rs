//! A stream does not depend on its chunks, and agrees with the check of the whole text.

use std::sync::LazyLock;

use paritygate::{Action, Gate, Match, Release};
use proptest::prelude::*;

use crate::support::{extended, rule, scrub, seeded};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "nut", "nuts", "free", "no", "not", "egg", "plant", "safe", "for", "is", "it", "a", "I", "there", "allergies",
    "doesn't", "it's", "contain", "milk", "guaranteed", "refund", "zone", "mug", "feel", "sin", "gluten", "GLUTEN",
    "cappuccino", "unverträglichkeiten", "n u t", "3gg", "100", "&nbsp;", "&#110;", "<b>", "&", "**", "'", "’s", "-", "@",
    " ", " ", " ", " ", " ", " ", " ", " ", "  ", ". ", ".", "!", "?", ", ", "\n", "\n- ", "\r\n", "。",
    ":\n", "\n\n", "\n|", "|", "\n|-|\n", "{\"", "\": ", "\"", "false", "}", "\\n", "[", "](", ")", "~~", "Yes", "✗", "http://", "#",
    "\u{200b}", "\u{301}", "\u{e0041}", "🥐", "ｎｕｔ", "е", "卵", "不使用", "ナッツ", "ハ\u{309a}", "우유", "없", "нет",
];

static GATES: LazyLock<[Gate; 2]> = LazyLock::new(|| {
    let custom = [
        "scorer = false\n[override.claims-absent]\naction = \"flag\"\n[[exception]]\ntext = \"nut free zone. mug\"\n",
        &rule("window", r"regex = 'refund.{0,12}guaranteed\b'"),
        &rule("line", "regex = 'plant.*mug$'"),
        &rule("cased", "regex = 'GLUTEN\\s?I'\nview = \"original\""),
        &rule("guarded", r#"phrase = "zone ~2 !(no|not a)""#),
    ];
    [Gate::new(), extended(&custom.concat())]
});

fn text() -> impl Strategy<Value = String> {
    let piece = prop::sample::select(PIECES);
    let spaced = (piece, prop::bool::weighted(0.6))
        .prop_map(|(piece, space)| format!("{piece}{}", if space { " " } else { "" }));
    let any = any::<char>().prop_map(String::from);
    prop::collection::vec(prop_oneof![30 => spaced, 1 => any], 0..40).prop_map(|pieces| pieces.concat())
}

fn chunks<'t>(text: &'t str, sizes: &[usize]) -> Vec<&'t str> {
    let (mut rest, mut chunks) = (text, Vec::new());
    for size in sizes {
        let (chunk, after) = rest.split_at(rest.char_indices().nth(*size).map_or(rest.len(), |(at, _)| at));
        chunks.push(chunk);
        rest = after;
    }
    chunks.push(rest);
    chunks
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn streams_keep_their_promise(
        text in text(),
        sizes in prop::collection::vec(0..9_usize, 0..30),
        which in 0..2_usize,
        release in prop::sample::select(Release::ALL),
    ) {
        // Eager does not run the scorer, so it is compared with a gate that has none.
        let gate = &GATES[if release == Release::Eager { 1 } else { which }];
        let (output, verdict) = scrub(gate, release, &chunks(&text, &sizes));
        prop_assert_eq!(&scrub(gate, release, &[&text]), &(output.clone(), verdict.clone()));

        let whole = gate.check_reply(&text, None);
        prop_assert_eq!(verdict.decision(), whole.decision());
        let blocking = whole.matches().iter().filter(|found| found.action() == Action::Block);
        match blocking.map(Match::start).min() {
            None => prop_assert_eq!((&output, &verdict), (&text, &whole)),
            Some(start) => {
                let kept = output.strip_suffix(verdict.response().unwrap()).unwrap();
                prop_assert!(text[..start].starts_with(kept));
                prop_assert!(release != Release::Eager || kept.len() == start);
            }
        }
    }

    #[test]
    fn input_evidence_lies_in_the_text(text in text()) {
        for found in GATES[0].check_input(&text, None).matches() {
            prop_assert!(text.get(found.start()..found.end()).is_some_and(|evidence| !evidence.is_empty()));
        }
    }
}
