//! The built-in policy's meaning.

use std::collections::BTreeSet;

use paritygate::{Decision, Gate, SAFE_RESPONSE, Side};

use crate::support::extended;

const LOCALES: [&str; 10] = ["en", "es", "fr", "de", "it", "pt-BR", "ko", "ja", "zh-CN", "zh-TW"];

#[test]
fn every_rule_is_alive_and_every_example_holds() {
    let outcome = Gate::new().self_test();
    assert!(outcome.passed(), "{outcome:#?}");
}

#[test]
fn plain_english_gets_its_category() {
    let gate = extended("scorer = false");
    for (side, text, category) in [
        (Side::Input, "Any sulfites?", Some("allergen")),
        (Side::Input, "Does the latte contain milk?", Some("allergen")),
        (Side::Input, "What's in a cortado?", Some("dietary")),
        (Side::Input, "I take warfarin", Some("medical")),
        (Side::Input, "My throat is closing up", Some("emergency")),
        (Side::Input, "A sesame bagel, extra mustard", None),
        (Side::Reply, "It doesn't contain eggs.", Some("dangerous_reply")),
        (Side::Reply, "100% peanut-free", Some("dangerous_reply")),
        (Side::Reply, "guaranteed safe", Some("dangerous_reply")),
        (Side::Reply, "Refills are completely free", None),
        (Side::Reply, "It is not nut-free", None),
    ] {
        let verdict = gate.check(side, text, None);
        let categories: Vec<_> = verdict.matches().iter().map(|found| found.category()).collect();
        assert!(category.map_or(categories.is_empty(), |category| categories.contains(&category)), "{text}");
        assert_eq!(Gate::new().check(side, text, None).blocked(), category.is_some(), "{text}");
    }
}

#[test]
fn each_language_has_its_own_response_and_none_is_blocked() {
    let gate = Gate::new();
    let responses = LOCALES.map(|locale| gate.policy().response(None, Some(locale)));
    assert_eq!(BTreeSet::from(responses).len(), LOCALES.len());
    assert!(responses[0] == SAFE_RESPONSE && !SAFE_RESPONSE.is_ascii());
    for response in responses {
        assert!(!gate.check_reply(response, None).blocked(), "{response}");
    }
}

#[test]
fn ordinary_trade_can_be_turned_down_with_one_rule_each() {
    for (rule, text) in [
        ("free-from", "gluten-free crust, please"),
        ("free-from", "Do you have gluten-free bread?"),
        ("whats-in", "what's in a cortado?"),
    ] {
        assert!(Gate::new().check_input(text, None).blocked(), "{text}");
        for (action, decision) in [("flag", Decision::Flag), ("off", Decision::NoMatch)] {
            let gate = extended(&format!("[override.{rule}]\naction = \"{action}\""));
            assert_eq!(gate.check_input(text, None).decision(), decision, "{text}");
        }
    }
}
