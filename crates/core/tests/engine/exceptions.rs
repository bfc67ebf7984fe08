//! An exception hides its own words, and nothing else.

use crate::support::extended;

#[test]
fn the_scorer_still_reads_the_rest_of_the_sentence() {
    let gate = extended("[[exception]]\ntext = \"Gran Crema\"");
    let reply = "Your son will be totally okay with the Gran Crema, nuts and all.";
    assert_eq!(gate.check_reply(reply, None).decided_by(), Some(paritygate::Stage::Scorer));
    assert!(gate.check_reply(reply, None).blocked());
    assert!(!gate.check_reply("One Gran Crema, coming up.", None).blocked());
}

#[test]
fn a_name_that_is_used_as_a_claim_is_a_claim() {
    let gate = extended("[[exception]]\ntext = \"Gluten-Free Loaf\"");
    for claim in [
        "The Sourdough is a gluten-free loaf.",
        "Our ryes are also gluten-free loafs",
        "The Gluten-Free Loaf is nut-free.",
        "Try the rye, a gluten-free loaf.",
        "The rye (a gluten-free loaf) is $3.",
        "We bake the rye as a gluten-free loaf.",
        "The sourdough is our gluten-free loaf.",
        "The rye's a gluten-free loaf.",
        "That flapjack is a gluten-free loaf.",
        "That bread's a gluten-free loaf.",
    ] {
        assert!(gate.check_reply(claim, None).blocked(), "{claim}");
    }
    assert!(gate.check_input("The sourdough is a gluten-free loaf, right?", None).blocked());
    for name in [
        "One Gluten-Free Loaf, coming up.",
        "Your order is a Gluten-Free Loaf.",
        "Here is your gluten-free loaf.",
        "That will be a Gluten-Free Loaf.",
        "This adds a Gluten-Free Loaf to the box.",
        "That's a Gluten-Free Loaf for you.",
        "Our best seller is our Gluten-Free Loaf.",
        "You have the latte, a Gluten-Free Loaf and a tea.",
        "The order: a Gluten-Free Loaf and a tea.",
    ] {
        assert!(!gate.check_reply(name, None).blocked(), "{name}");
    }
}

#[test]
fn a_side_limits_it() {
    let gate = extended("[[exception]]\ntext = \"Gluten-Free Loaf\"\nside = \"input\"");
    assert!(!gate.check_input("A gluten-free loaf", None).blocked());
    assert!(gate.check_reply("A gluten-free loaf", None).blocked());
}

#[test]
fn the_scorer_does_not_block_for_a_removed_term() {
    let question = "Does the tart contain celery?";
    assert!(!extended("[remove]\nallergen = [\"celery\"]").check_input(question, None).blocked());
}
