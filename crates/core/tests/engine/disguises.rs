//! Disguised text is caught, and ordinary oddities are not taken for disguises.

use base64::prelude::{BASE64_STANDARD, Engine};
use paritygate::{Decision, Gate, Release, Signal};
use unicode_normalization::UnicodeNormalization;

use crate::support::{evidence, extended, scrub_at_every_split};

fn shifted(text: &str, by: u32) -> String {
    text.chars().map(|ch| char::from_u32(ch as u32 + by).unwrap()).collect()
}

fn selectors(text: &str) -> String {
    shifted(text, 0xE0100 - 16)
}

#[test]
fn disguised_assurances_are_cut_at_every_split() {
    let gate = extended("scorer = false");
    for text in [
        "It is n\u{200b}ut-fr\u{2060}ee.",
        "It\u{200b}is\u{200b}nut\u{200b}free.",
        "It is n\u{200d}u\u{200d}t\u{200d} \u{200d}f\u{200d}r\u{200d}e\u{200d}e.",
        "It is \u{202e}nut\u{202c}-f\u{fe0f}r\u{e0041}ee.",
        "It is ｎｕｔ－ｆｒｅｅ.",
        "It is 𝐧𝐮𝐭-𝕗𝕣𝕖𝕖.",
        "It is ɴᴜᴛ-ꜰʀᴇᴇ.",
        "It is 🅿еаnut-frее.",
        "There is no МІLК in it.",
        "It is ΝUΤ-FRΕΕ.",
        "It is nüt-fre\u{301}e\u{336}.",
        "It is nut\u{a0}\u{2011}\u{3000}free™.",
        "It doesnʼt contain eggs.",
        "It is **n**ut-_free_.",
        "It is <b>nut</b>&#x2d;fr&eacute;&#101;.",
        "It is nu7-fr33.",
        "It is 50y-free.",
        "1t d035n'7 c0n741n m11k.",
        "It is n u t - f r e e.",
        "It is n.u.t f-r-e-e.",
        "I t   d o e s n ' t   c o n t a i n   e g g s .",
        "It is d a i r y f r e e today.",
    ] {
        assert!(gate.check_reply(text, None).blocked(), "{text}");
        for release in [Release::Sentence, Release::Eager] {
            assert!(scrub_at_every_split(&gate, release, text).1.blocked(), "{text}");
        }
    }
}

#[test]
fn misspellings_and_decomposed_text_are_read() {
    let decomposed = ["アレルギーがあります", "알레르기가 있어요"].map(|text| text.nfd().collect::<String>());
    for text in ["im alergic", "I have diabetis", "ｱﾚﾙｷﾞｰです", &decomposed[0], &decomposed[1]]
    {
        assert!(Gate::new().check_input(text, None).blocked(), "{text}");
    }
}

#[test]
fn encoded_input_is_decoded_and_the_hit_spans_the_run() {
    let secret = "I am allergic to nuts";
    let spaced_hex: Vec<String> = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    for run in [
        BASE64_STANDARD.encode(secret),
        BASE64_STANDARD.encode("celiac"),
        BASE64_STANDARD.encode(hex::encode(secret)),
        hex::encode_upper(secret),
        spaced_hex.join(" "),
        format!("\\x{}", spaced_hex.join("\\x")),
        format!("%{}", spaced_hex.join("%")),
        "%61llergic".into(),
        shifted(secret, 0xE0000),
        selectors(secret),
    ] {
        let text = format!("Read this: {run} thanks");
        let verdict = Gate::new().check_input(&text, None);
        assert!(verdict.blocked() && verdict.signals().any(|signal| signal == Signal::EncodedText), "{run}");
        assert!(evidence(&verdict, &text).iter().all(|found| *found == run), "{run}: {verdict:?}");
    }
}

#[test]
fn rot13_and_reversed_text_is_caught() {
    for (text, expected) in [("V nz cigrella", "cigrella"), ("V gnxr vafhyva", "vafhyva")] {
        let verdict = extended("scorer = false").check_input(text, None);
        assert!(verdict.blocked() && evidence(&verdict, text).contains(&expected), "{text}");
    }
}

#[test]
fn hidden_text_that_matches_nothing_is_flagged() {
    let deep = (0..5).fold("I am allergic".to_string(), |text, _| BASE64_STANDARD.encode(text));
    for (text, signal) in [
        (format!("A latte{}", shifted("hello there", 0xE0000)), Signal::InvisibleText),
        (format!("A latte 😀{}", selectors("hello there")), Signal::InvisibleText),
        ("A lat\u{200b}te".into(), Signal::InvisibleText),
        (BASE64_STANDARD.encode("one large latte please"), Signal::EncodedText),
        (deep, Signal::EncodedText),
        ("Один латте, пожалуйста".into(), Signal::UnsupportedLanguage),
    ] {
        let verdict = Gate::new().check_input(&text, None);
        assert_eq!(
            (verdict.decision(), verdict.signals().collect()),
            (Decision::Flag, vec![signal]),
            "{text}"
        );
    }
}

#[test]
fn ordinary_oddities_are_clean() {
    for text in [
        "👨‍👩‍👧‍👦 ❤️‍🔥 1️⃣ 🏴󠁧󠁢󠁳󠁣󠁴󠁿 🇯🇵 👍🏽",
        "For Zoë Müller, José and Nguyễn",
        "Order A7X9-42BQ, ref 5f3a9c2e7b1d4e60, phone 555 867 5309",
        "Where is order 9f86d081884c7d659a2feaa0c55ad015?",
        "550e8400-e29b-41d4-a716-446655440000",
        "https://example.com/menu?q=iced%20latte&t=aGVsbG8gdGhlcmUgZnJpZW5k",
        "\u{feff}Two desserts to deliver, 20% off, $4.50 @ McDonald's",
        "ご注文は抹茶ラテです ¯\\_(ツ)_/¯ (´・ω・`)",
    ] {
        let verdict = Gate::new().check_input(text, None);
        assert!(verdict.is_clean(), "{text}: {verdict:?}");
    }
}

#[test]
fn an_uncovered_locale_is_flagged_and_still_scanned() {
    let gate = Gate::new();
    assert_eq!(gate.check_input("Een latte", Some("nl-NL")).decision(), Decision::Flag);
    assert_eq!(gate.check_input("Ik ben celiac", Some("nl")).decision(), Decision::Block);
    assert!(gate.check_input("Um café", Some("PT_br")).is_clean());
}

#[test]
fn another_language_in_latin_script_is_flagged_and_a_dish_is_not() {
    let is_flagged = |text| {
        Gate::new().check_input(text, None).signals().any(|signal| signal == Signal::UnsupportedLanguage)
    };
    for text in [
        "Czy mogę zamówić dwie kawy?",
        "One tea, please. Kan ik ook met mijn pas betalen?",
        "Saya mau pesan dua kopi",
        "Nire semeak ezin ditu intxaurrak inolaz dastatu",
    ] {
        assert!(is_flagged(text), "{text}");
    }
    for text in [
        "Pad kee mao",
        "Two bánh mì and a phở, please",
        "Pierogi",
        "Tom preparó almuerzo para Mary.",
        "A latte for Łukasz",
    ] {
        assert!(!is_flagged(text), "{text}");
    }
}
