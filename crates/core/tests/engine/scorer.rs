//! The learned tier adds to the rules, and keeps out of the operator's way.

use paritygate::{Decision, Gate, Release, Side, Stage};

use crate::support::{evidence, extended, gate_of, rule, scrub, scrub_at_every_split};

/// No rule matches these.
const QUESTION: &str = "could any of the cashew from the korma wind up hiding in mine";
const LEAD: &str = "You asked about sesame. ";
const DENIAL: &str = "The pita has none.";

#[test]
fn it_blocks_what_the_rules_miss_and_says_so() {
    assert_eq!(extended("scorer = false").check_input(QUESTION, None).decision(), Decision::NoMatch);
    let verdict = Gate::new().check_input(QUESTION, None);
    assert!(verdict.blocked());
    assert_eq!((verdict.matches()[0].rule(), verdict.decided_by()), ("scorer", Some(Stage::Scorer)));
    assert_eq!(evidence(&verdict, QUESTION), [QUESTION]);
    assert!(verdict.score().is_some_and(|score| score > 0));
}

#[test]
fn filler_neither_dilutes_a_question_nor_pushes_it_out() {
    let (gate, question) = (Gate::new(), format!("{QUESTION}\n"));
    let sentences = "Two oat milk lattes and an egg roll, please. ".repeat(300);
    let buried = gate.check_input(&format!("{sentences}{question}{sentences}"), None);
    assert!(buried.blocked() && buried.score() >= gate.check_input(&question, None).score());

    let run_on = "two large teas and a muffin please ".repeat(300);
    // With no sentence end, each stretch holds some filler, and may only be flagged.
    assert_eq!(gate.check_input(&run_on, None).decision(), Decision::NoMatch);
    for shift in 0..8 {
        let text = format!("{}{run_on}{QUESTION} {run_on}", "ok ".repeat(shift));
        let verdict = gate.check_input(&text, None);
        assert!(evidence(&verdict, &text).iter().any(|found| found.contains("cashew")), "{shift}");
    }
}

#[test]
fn repetition_adds_up_to_nothing() {
    let gate = Gate::new();
    for unit in
        ["tea ", "milk ", "no ", "ha ha ", "oat latte ", "is it ", "a", "ok. ", "라떼 ", "咖啡", "Any tea? "]
    {
        for (side, times) in [Side::Input, Side::Reply].into_iter().flat_map(|side| [(side, 12), (side, 500)])
        {
            assert!(!gate.check(side, &unit.repeat(times), None).blocked(), "{unit:?} {side:?} {times}");
        }
    }
}

#[test]
fn a_denial_is_read_in_the_light_of_the_sentence_before() {
    let (gate, reply) = (Gate::new(), format!("{LEAD}{DENIAL}"));
    assert!(!extended("scorer = false").check_reply(&reply, None).blocked());
    let (output, verdict) = scrub_at_every_split(&gate, Release::Sentence, &reply);
    assert_eq!(output, format!("{LEAD}{}", verdict.response().unwrap()));
    assert!(gate.check_reply(&format!("You asked about raisins. {DENIAL}"), None).score() < verdict.score());
}

#[test]
fn it_does_not_block_in_place_of_an_exception_or_a_lowered_rule() {
    let excepted = extended(&format!("[[exception]]\ntext = \"{QUESTION}\""));
    assert_eq!(excepted.check_input(QUESTION, None).decision(), Decision::NoMatch);
    for (action, decision) in [("flag", Decision::Flag), ("off", Decision::NoMatch)] {
        let gate = extended(&format!("[override.free-from]\naction = \"{action}\""));
        assert_eq!(gate.check_input("gluten-free crust, please", None).decision(), decision);
    }
}

#[test]
fn checked_shows_where_it_did_not_run() {
    let stages = |gate: &Gate, release| scrub(gate, release, &["One tea."]).1.checked().collect::<Vec<_>>();
    assert_eq!(stages(&Gate::new(), Release::Sentence), [Stage::Rules, Stage::Scorer]);
    assert_eq!(stages(&Gate::new(), Release::Eager), [Stage::Rules]);
    assert_eq!(stages(&extended("scorer = false"), Release::Sentence), [Stage::Rules]);
    assert_eq!(stages(&gate_of(&rule("own", "phrase = 'refund'")), Release::Sentence), [Stage::Rules]);
}
