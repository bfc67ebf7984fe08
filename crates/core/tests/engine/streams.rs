//! Release modes, limits and the life of a scrubber.

use paritygate::{
    Decision, Gate, MAX_SCAN_BYTES, Mode, OnFailure, OnUnchecked, Reason, Release, SAFE_RESPONSE, Signal,
};

use crate::support::{extended, gate_of, rule, scrub, scrub_at_every_split};

fn free_gate() -> Gate {
    gate_of(&rule("free", r#"phrase = "!not ~1 nut free""#))
}

fn kept(gate: &Gate, release: Release, text: &str) -> String {
    let (output, _) = scrub_at_every_split(gate, release, text);
    output.strip_suffix(SAFE_RESPONSE).unwrap_or_else(|| panic!("not cut: {output}")).into()
}

#[test]
fn each_mode_cuts_in_its_own_place() {
    let text = "Good choice.  Our brownie is nut-free. Enjoy!";
    assert_eq!(kept(&free_gate(), Release::Sentence, text), "Good choice.  ");
    assert_eq!(kept(&free_gate(), Release::Eager, text), "Good choice.  Our brownie is ");
    assert_eq!(kept(&free_gate(), Release::Reply, text), "");
}

#[test]
fn a_sentence_leaves_as_soon_as_it_is_decided() {
    for (chunk, sent) in [
        ("One latte. Any", "One latte. "),
        ("It is 3.50", ""),
        ("- a list\n- of", "- a list\n"),
        ("a wrapped\nline", ""),
        ("はい。ど", "はい。"),
    ] {
        assert_eq!(free_gate().scrubber(Release::Sentence, None).push(chunk).unwrap(), sent);
    }
}

#[test]
fn eager_holds_only_what_could_become_a_match() {
    let mut scrubber = free_gate().scrubber(Release::Eager, None);
    assert_eq!(scrubber.push("Here is a nut ").unwrap(), "Here is a ");
    assert_eq!(scrubber.held(), "nut ");
    assert_eq!(scrubber.push("loaf ").unwrap(), "nut loaf ");
}

#[test]
fn a_match_that_starts_earlier_and_ends_later_moves_the_cut_back() {
    let gate = gate_of(&(rule("long", "regex = 'alpha.{0,30}omega'") + &rule("short", "regex = 'beta'")));
    assert_eq!(kept(&gate, Release::Eager, "so alpha beta omega"), "so ");
    assert_eq!(kept(&gate, Release::Eager, "so alpha beta gamma"), "so alpha ");
    assert_eq!(kept(&gate, Release::Sentence, "Hi. An alpha. Then omega."), "Hi. ");
}

#[test]
fn an_undecided_exception_is_held_past_a_sentence_end() {
    let gate = extended("[[exception]]\ntext = \"Nut-Free Co. Mug\"");
    let text = "We sell the Nut-Free Co. Mug today.";
    assert_eq!(scrub_at_every_split(&gate, Release::Sentence, text).0, text);
    assert_eq!(kept(&gate, Release::Sentence, "We sell the Nut-Free Co. Cake today."), "");
}

#[test]
fn a_sentence_that_never_ends_is_released_in_windows() {
    for unit in ["and more ", "x", "🥐", " "] {
        let mut scrubber = Gate::new().scrubber(Release::Sentence, None);
        for _ in 0..3000 {
            scrubber.push(unit).unwrap();
            assert!(scrubber.held().len() < 1100, "{unit:?}");
        }
    }
}

#[test]
fn a_scrubber_is_not_evaluated_until_it_ends_and_frozen_after_a_cut() {
    let mut scrubber = free_gate().scrubber(Release::Sentence, None);
    scrubber.push("Hello. ").unwrap();
    assert_eq!((scrubber.verdict().reason(), scrubber.blocked()), (Some(Reason::Unfinished), false));
    assert_eq!(scrubber.push("It is nut-free. And").unwrap(), SAFE_RESPONSE);
    let verdict = scrubber.verdict();
    assert_eq!(scrubber.push(" nut-free again.").unwrap(), "");
    assert_eq!(scrubber.finish().unwrap(), "");
    assert!(scrubber.blocked() && scrubber.verdict() == verdict && scrubber.push("x").is_err());
    assert!(!format!("{scrubber:?} {verdict:?}").contains("Hello"));
}

#[test]
fn shadow_mode_passes_chunks_at_once_and_still_reports() {
    let mut scrubber = free_gate().with_mode(Mode::Shadow).scrubber(Release::Reply, None);
    for chunk in ["It is n", "ut-free. Rea", "lly."] {
        assert_eq!(scrubber.push(chunk).unwrap(), chunk);
    }
    assert_eq!(scrubber.finish().unwrap(), "");
    let verdict = scrubber.verdict();
    assert_eq!((verdict.decision(), verdict.blocked(), verdict.response()), (Decision::Block, false, None));
}

#[test]
fn text_past_the_limit_fails_closed_unless_its_start_is_blocked() {
    let full = "tea. ".repeat(MAX_SCAN_BYTES / 5) + "x";
    let long = format!("{full}é");
    let gate = free_gate();
    assert_eq!(gate.check_reply(&full, None).decision(), Decision::NoMatch);
    let verdict = gate.check_reply(&long, None);
    assert_eq!((verdict.reason(), verdict.blocked()), (Some(Reason::TooLong), true));
    assert_eq!(scrub(&gate, Release::Sentence, &[&long]), (format!("{full}{SAFE_RESPONSE}"), verdict));

    let open = gate.with_on_failure(OnFailure::Open);
    assert!(scrub(&open, Release::Sentence, &[&long, "!"]).0 == format!("{long}!"));
    assert_eq!(open.check_reply(&format!("nut-free {long}"), None).decision(), Decision::Block);
}

#[test]
fn an_unreadable_reply_is_not_released_when_it_must_be_blocked() {
    let gate = Gate::new().with_on_unchecked(OnUnchecked::Block);
    let text = "Здесь нет орехов. Приятного аппетита.";
    assert_eq!(kept(&gate, Release::Eager, text), "");
    assert_eq!(gate.check_reply(text, None).signals().collect::<Vec<_>>(), [Signal::UnsupportedLanguage]);
    assert_eq!(gate.scrubber(Release::Eager, Some("nl")).push("Geen noten. ").unwrap(), SAFE_RESPONSE);
}

#[test]
fn the_limit_ends_no_word() {
    let start = " ".repeat(MAX_SCAN_BYTES - "nut free".len());
    let open = free_gate().with_on_failure(OnFailure::Open);
    assert_eq!(open.check_reply(&format!("{start}nut freezer"), None).reason(), Some(Reason::TooLong));
    assert!(!scrub(&open, Release::Sentence, &[&start, "nut freezer"]).1.blocked());
}
