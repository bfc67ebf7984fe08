//! A policy's own thresholds for the learned tier.

use paritygate::{Decision, Gate, Policy, Release, Side};

use crate::support::{EXTENDS, HEADER, extended, scrub};

const ORDER: &str = "One latte and a scone to go.";

#[test]
fn a_text_is_flagged_and_blocked_from_exactly_its_score() {
    for (side, other) in [(Side::Input, Side::Reply), (Side::Reply, Side::Input)] {
        let score = Gate::new().score(side, ORDER).unwrap();
        for (flag, block, decision) in [
            (score, score, Decision::Block),
            (score, score + 1, Decision::Flag),
            (score + 1, score + 1, Decision::NoMatch),
        ] {
            let gate = extended(&format!("[thresholds.scorer.{side}]\nflag = {flag}\nblock = {block}"));
            assert_eq!(gate.check(side, ORDER, None).decision(), decision);
            assert_eq!(gate.thresholds(other), Gate::new().thresholds(other));
        }
    }
}

#[test]
fn they_hold_in_a_stream_and_in_the_stored_form_and_change_the_hash() {
    let gate = extended("thresholds.scorer.reply.block = -1000");
    assert!(scrub(&gate, Release::Sentence, &[ORDER]).1.blocked());
    let stored = Policy::from_bytes(&gate.policy().to_bytes()).unwrap();
    assert!(Gate::new().with_policy(stored).check_reply(ORDER, None).blocked());
    assert_ne!(gate.id(), extended("thresholds.scorer.reply.block = -999").id());
}

#[test]
fn a_models_thresholds_leave_the_scorer_alone() {
    let gate = extended("thresholds.model.input.block = -1000");
    assert!(!gate.check_input(ORDER, None).blocked());
    assert_ne!(gate.id(), extended("").id());
}

#[test]
fn a_flag_threshold_never_lifts_a_block() {
    let own = Gate::new().thresholds(Side::Input).unwrap();
    let raised = extended("thresholds.scorer.input.flag = 1000").thresholds(Side::Input).unwrap();
    assert_eq!((raised.flag, raised.block), (own.block, own.block));
    let source = format!("{HEADER}{EXTENDS}thresholds.model.reply = {{ flag = 2, block = 1 }}");
    assert!(Policy::from_toml(&source).unwrap_err().to_string().contains("`flag` is above `block`"));
}

#[test]
fn they_do_not_switch_a_scorer_on() {
    let gate = extended("scorer = false\nthresholds.scorer.input.block = -1000");
    assert!(!gate.check_input(ORDER, None).blocked());
    assert_eq!((gate.thresholds(Side::Input), gate.score(Side::Input, ORDER)), (None, None));
    assert!(gate.policy().warnings().iter().any(|warning| warning.code == "unused_threshold"));
}
