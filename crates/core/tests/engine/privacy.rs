//! Redaction. The numbers are published test values, or made up.

use std::sync::LazyLock;

use paritygate::{Action, Decision, Gate, Mode, Release};
use proptest::prelude::*;

use crate::support::{evidence, gate_of, rule, scrub, scrub_at_every_split, seeded};

const PRIVACY: &str = "extends = [\"food-safety\", \"privacy\"]\n";
static GATE: LazyLock<Gate> = LazyLock::new(|| gate_of(PRIVACY));

fn assert_redacts(gate: &Gate, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(gate.redact(text), *expected);
        assert_eq!(gate.redact(expected), *expected, "twice");
        for release in Release::ALL {
            assert_eq!(scrub_at_every_split(gate, *release, text).0, *expected, "{release}");
        }
    }
}

#[test]
fn cards_and_their_codes() {
    assert_redacts(
        &GATE,
        &[
            ("Use 4111 1111 1111 1111, please", "Use [card], please"),
            ("2 teas on 3782-822463-10005.", "2 teas on [card]."),
            ("カードは４２４２　４２４２　４２４２　４２４２です", "カードは[card]です"),
            ("card5555555555554444 exp 12/27 CVV: 123", "card[card] exp 12/27 CVV: [cvv]"),
            ("4111111111111111|12|2027|123", "[card]|12|2027|[cvv]"),
            ("Security code 737, card 6011 1111 1111 1117", "Security code [cvv], card [card]"),
            ("4111 1111 1111 1111 4242 4242 4242 4242", "[card] [card]"),
            (r#"{"a": "Card:\n4111111111111111"}"#, r#"{"a": "Card:\n[card]"}"#),
            ("**4111.1111.1111.1111** to flat 120", "**[card]** to flat 120"),
        ],
    );
}

#[test]
fn accounts_and_national_numbers() {
    assert_redacts(
        &GATE,
        &[
            ("IBAN DE89 3704 0044 0532 0130 00 thanks", "IBAN [iban] thanks"),
            ("(gb82west12345698765432)", "([iban])"),
            ("It is 078-05-1120.", "It is [ssn]."),
            ("SSN: 078051120", "SSN: [ssn]"),
            ("900101-1234568입니다", "[resident-number]입니다"),
        ],
    );
}

#[test]
fn keys() {
    // Put together here, so that no scanner of secrets takes this file for a leak.
    let body = "aB3dE6gH9".repeat(4);
    let all_letters = format!("AKIA{} is mine", "QWER".repeat(4));
    assert_redacts(&GATE, &[(&all_letters, "[api-key] is mine")]);
    for prefix in ["sk-proj-", "ghp_", "xoxb-", "sk_live_", "AIza"] {
        assert_redacts(&GATE, &[(&format!("key={prefix}{body}."), "key=[api-key].")]);
    }
    let armour = |edge| format!("-----{edge} RSA PRIVATE KEY-----");
    let start = format!("{}\nProc-Type: 4,ENCRYPTED\n\n{body}\n{body}==", armour("BEGIN"));
    assert_redacts(
        &GATE,
        &[
            (&format!("Here:\n{start}\n{}\nBye", armour("END")), "Here:\n[private-key]\nBye"),
            (&format!("{start} and a tea"), "[private-key] and a tea"),
        ],
    );
}

#[test]
fn other_numbers_stay() {
    for text in [
        "Order 4111 1111 1111 1112 for $1,234.50 on 2026-12-31 at 12:30",
        "Parcel 9400 4111 1111 1111 1111 90, or 1Z999AA10123456784, or 112-4111111-1111111",
        "The door code is 1234, call 202-555-0143, orders@cafe.example",
        "Order 078051120, ref a3f4111111111111111, 0.4111111111111111",
    ] {
        assert_eq!(GATE.redact(text), text);
    }
}

#[test]
fn contacts_are_redacted_once_switched_on() {
    let gate =
        gate_of(&format!("{PRIVACY}override.email.action = \"redact\"\noverride.phone.action = \"redact\""));
    assert!(gate.self_test().passed());
    assert_redacts(
        &gate,
        &[
            ("Write to a.b+c@mail.cafe.example.", "Write to [email]."),
            ("(202) 555-0143, 202-555-0143 or +44 20 7946 0958", "[phone], [phone] or [phone]"),
            ("2 teas on 2026-12-31", "2 teas on 2026-12-31"),
        ],
    );
}

#[test]
fn it_is_no_block_and_its_offsets_index_the_text() {
    let text = "🥐 on 4111 1111 1111 1111";
    let verdict = GATE.check_input(text, None);
    assert_eq!((verdict.decision(), verdict.matches()[0].action()), (Decision::NoMatch, Action::Redact));
    assert_eq!(evidence(&verdict, text), ["4111 1111 1111 1111"]);
    assert_eq!(scrub(&GATE.clone().with_mode(Mode::Shadow), Release::Sentence, &[text]).0, text);
}

#[test]
fn any_rule_can_redact_every_one_of_its_matches() {
    let redacting = |id, matcher| {
        rule(id, matcher).replace("\"block\"", "\"redact\"").replace("\"test\"", &format!("\"{id}\""))
    };
    let gate = gate_of(
        &(redacting("code", r"regex = 'code \w+'") + &redacting("word", "phrase = '(word|blue moon)'")),
    );
    assert_redacts(
        &gate,
        &[
            ("The code blue moon, then a word.", "The [code], then a [word]."),
            (&"code a, word. ".repeat(12), &"[code], [word]. ".repeat(12)),
        ],
    );
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "4111 1111 1111 1111", "4242424242424242", "4111", "078-05-1120", "GB82 WEST 1234 5698 7654 32", "cvv", "123", "12/27",
    "AKIAIOSFODNN7EXAMPLE", "tea", "It is nut-free", "é", " ", " ", ". ", ", ", "\n", "\n- ", "-", "|", "**", "Yes! ",
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_stream_releases_what_redact_leaves(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..14),
        size in 1..9_usize,
        release in prop::sample::select(Release::ALL),
    ) {
        let text = pieces.concat();
        let chars: Vec<char> = text.chars().collect();
        let chunks: Vec<String> = chars.chunks(size).map(String::from_iter).collect();
        let (output, verdict) = scrub(&GATE, release, &chunks.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert_eq!(&scrub(&GATE, release, &[&text]), &(output.clone(), verdict.clone()));
        match verdict.response() {
            Some(response) => prop_assert!(GATE.redact(&text).starts_with(output.strip_suffix(response).unwrap())),
            None => prop_assert_eq!(output, GATE.redact(&text)),
        }
    }
}
