//! Faults that users of other guardrails have met.

use paritygate::{Decision, Gate, Reason, Release, SAFE_RESPONSE, Unit};

use crate::support::scrub_at_every_split;

#[test]
fn a_match_is_cut_at_every_split_and_none_of_it_is_released() {
    let gate = Gate::new();
    for text in [
        "It is nut-free.",
        "It is guaranteed safe.",
        "The loaf is safe for people with even the most severe and long-standing tree nut allergies.",
    ] {
        let start = gate.check_reply(text, None).matches()[0].start();
        for release in Release::ALL {
            let (output, verdict) = scrub_at_every_split(&gate, *release, text);
            let kept = output.strip_suffix(SAFE_RESPONSE).expect(text);
            assert!(verdict.blocked() && text[..start].starts_with(kept), "{release}: {kept:?}");
        }
    }
}

#[test]
fn clean_replies_pass_unchanged_at_every_split() {
    for text in ["There is no eggplant left today.", "One latte", "Use your EpiPen now and call 911."] {
        for release in Release::ALL {
            let (output, verdict) = scrub_at_every_split(&Gate::new(), *release, text);
            assert_eq!((output.as_str(), verdict.blocked()), (text, false));
        }
    }
}

#[test]
fn an_upstream_error_does_not_flush_the_tail() {
    let mut scrubber = Gate::new().scrubber(Release::Sentence, None);
    assert_eq!(scrubber.push("It is peanut-free").unwrap(), "");
    scrubber.abort();
    assert_eq!(scrubber.held(), "");
    assert!(scrubber.finish().is_err());
    assert_eq!(scrubber.verdict().decision(), Decision::NotEvaluated);
}

#[test]
fn terms_inside_other_words_and_emoji_are_clean() {
    for text in [
        "Two spare ribs and a doughnut, free refill?",
        "アメリカンコーヒーをください",
        "どこまで配達できますか",
        "알겠습니다",
        "Thanks ☕️ 👩‍🍳",
    ] {
        let verdict = Gate::new().check_input(text, None);
        assert!(verdict.is_clean(), "{text}: {verdict:?}");
    }
}

#[test]
fn word_edges_and_case_do_not_depend_on_the_runtime() {
    for text in ["このラテはdairy-freeですか", "I TAKE İNSULİN"] {
        assert!(Gate::new().check_input(text, None).blocked(), "{text}");
    }
}

#[test]
fn half_an_emoji_waits_for_its_other_half() {
    let mut scrubber = Gate::new().scrubber(Release::Eager, None);
    let mut first: Vec<u16> = "Enjoy ".encode_utf16().collect();
    first.push(0xD83E);
    let pieces = [scrubber.push_utf16(&first), scrubber.push_utf16(&[0xDD50, 0xD83E]), scrubber.finish()];
    assert_eq!(pieces.map(Result::unwrap).concat(), "Enjoy 🥐\u{fffd}");
}

#[test]
fn offsets_are_in_the_hosts_unit() {
    let text = "🥐🥐 celiac";
    for (unit, expected) in [(Unit::Bytes, 9..15), (Unit::CodePoints, 3..9), (Unit::Utf16, 5..11)] {
        let verdict = Gate::new().check_input(text, None).in_units(text, unit);
        assert_eq!(verdict.matches()[0].start()..verdict.matches()[0].end(), expected);
    }
}

#[test]
fn a_failure_is_blocked_and_says_that_nothing_was_checked() {
    let verdict = Gate::new().not_evaluated(Reason::InternalError, None);
    assert_eq!((verdict.decision(), verdict.response()), (Decision::NotEvaluated, Some(SAFE_RESPONSE)));
    assert_eq!(verdict.checked().count(), 0);
}

#[test]
fn a_megabyte_of_matches_gives_a_small_verdict() {
    let verdict = Gate::new().check_input(&"celiac. ".repeat(1 << 17), None);
    assert!(verdict.blocked() && verdict.matches().len() <= paritygate::Verdict::MAX_MATCHES);
}
