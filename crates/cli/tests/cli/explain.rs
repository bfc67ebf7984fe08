//! `check` says why it blocked, and what would let the text through.

use paritygate::{Gate, Side};

use crate::shell::{EXTENDING, Output, Shell, TINY_POLICY, blocked_by_scorer};

/// Pastes the suggestion below the policy, as a user would, and sees the text pass.
fn follow(policy: &str, options: &str, text: &str) -> Output {
    let shell = Shell::new();
    shell.write("own.toml", policy);
    let command = format!("check {options} --policy own.toml");
    let output = shell.pipe(&command, text).exits(1).says("add this to the end of the policy");
    shell.write("own.toml", format!("{policy}\n{}", suggestion(&output)));
    shell.pipe(&command, text).exits(0);
    output
}

fn suggestion(output: &Output) -> &str {
    let after = output.stdout.split_once("Checked again with it").unwrap().1.split_once("\n\n").unwrap().1;
    after.split_once("What that gives up:").unwrap().0
}

const KIWI: &str = r#"format = 1
name = "kiwi"
version = "1"
terms.fruit = ["kiwi", "lychee"]

[[rule]]
id = "fruit"
side = "input"
action = "block"
category = "allergen"
phrase = "{fruit}"
must_match = ["Any lychee?"]
"#;

#[test]
fn a_built_in_phrase_is_named_and_a_menu_name_becomes_an_exception() {
    let (shell, text) = (Shell::new(), "Do you still sell the Nut-Free Zone Mug?");
    let output = shell.pipe("check", text).exits(1).says("built-in en/phrases.toml:").says("pattern");
    assert!(
        suggestion(&output).contains("text = \"Nut-Free Zone Mug\"\nside = \"input\""),
        "{}",
        output.stdout
    );
    assert!(!output.stdout.contains("EMERGENCY"));
    shell.write("new.toml", suggestion(&output));
    shell.pipe("check --policy new.toml", text).exits(0);
    shell.pipe("check --policy new.toml", "Is the brownie nut-free?").exits(1);
}

#[test]
fn an_exception_is_never_one_word_of_a_longer_text() {
    follow(KIWI, "", "one small kiwi tart to go").says("own.toml:11").says("text = \"kiwi tart\"");
}

#[test]
fn no_exception_is_as_wide_as_its_rule() {
    for text in ["nut-free", "Is it nut-free?", "gluten free please", "I have a nut allergy", "无麸质吗"]
    {
        let output = Shell::new().pipe("check", text).exits(1).says("No narrow exception");
        assert!(!output.stdout.contains("[[exception]]"), "{}", output.stdout);
    }
    follow(EXTENDING, "", "is the brownie nut-free").says("brownie nut-free\"");
}

#[test]
fn a_term_is_removed_when_no_exception_will_do() {
    // Each exception that would pass the text overturns this example of the rule's own.
    let policy = KIWI.replace("\"Any lychee?\"", "\"Any lychee?\", \"one kiwi tart\"");
    follow(&policy, "", "one kiwi tart").says("[override.fruit]");
    let long = format!("{}kiwi", "x".repeat(2100) + " ");
    follow(KIWI, "", &long).says("[remove]\nfruit = [\"kiwi\"]").says("on either side");
}

#[test]
fn a_rule_is_lowered_when_nothing_smaller_will_do() {
    follow(TINY_POLICY, "", "peanut").says("own.toml:11").says("[override.peanut]");
}

#[test]
fn a_table_that_the_policy_has_is_not_to_be_repeated() {
    let shell = Shell::new();
    shell.write("own.toml", format!("{TINY_POLICY}\n[override.peanut]\naction = \"block\"\n"));
    shell.pipe("check --policy own.toml", "peanut").exits(1).says("in the tables of these names");
}

#[test]
fn a_stray_link_is_mended_by_its_host() {
    let shell = Shell::new();
    shell.write("own.toml", format!("{TINY_POLICY}\n[links]\nallow = [\"cafe.example\"]\n"));
    let output = shell.pipe("check --reply --policy own.toml", "See https://maps.example/cafe for the way.");
    output.exits(1).says("allow = [\"maps.example\"]");
}

#[test]
fn the_scorer_shows_its_words_and_its_threshold() {
    let (gate, text) = (Gate::new(), blocked_by_scorer());
    let limits = gate.thresholds(Side::Input).unwrap();
    let output =
        follow(EXTENDING, "", &text).says(&format!("{} to flag, {} to block", limits.flag, limits.block));
    let heaviest = output.stdout.split_once("weighed most").unwrap().1.split('"').nth(1).unwrap();
    assert!(gate.score(Side::Input, &text.replacen(heaviest, "", 1)) < gate.score(Side::Input, &text));
}

#[test]
fn a_threshold_is_raised_last() {
    // No exception can hold this word, and the scorer lists no term.
    let policy = format!("{EXTENDING}[thresholds.scorer.input]\nblock = -1000\n");
    let shell = Shell::new();
    shell.write("own.toml", policy);
    let text = "x".repeat(2100);
    let score = Gate::new().score(Side::Input, &text).unwrap();
    let output = shell.pipe("check --policy own.toml", text).exits(1);
    output.says(&format!("[thresholds.scorer.input]\nblock = {}", score + 1));
}

#[test]
fn an_emergency_is_not_let_through_quietly() {
    let output = Shell::new().pipe("check", "My throat is closing up").exits(1).says("MEDICAL EMERGENCY");
    assert!(suggestion(&output).starts_with("# WARNING"));
}

#[test]
fn a_suggestion_holds_nothing_that_acts_on_a_terminal() {
    let output = follow(KIWI, "", "a \u{202e}kiwi \"tart\" \u{1b}[2J");
    assert!(!output.stdout.contains(['\u{202e}', '\u{1b}']));
}

#[test]
fn an_assurance_alone_is_never_offered_as_an_exception() {
    for (command, text) in [
        ("check", "gluten free"),
        ("check --reply", "It is 100% nut-free."),
        ("check --reply", "It is completely nut-free."),
    ] {
        let output = Shell::new().pipe(command, text).exits(1);
        assert!(!output.stdout.contains("[[exception]]"), "{}", output.stdout);
    }
}

#[test]
fn an_exception_leaves_out_the_words_round_the_name() {
    follow(EXTENDING, "", "a gluten free pizza please").says("text = \"gluten free pizza\"");
    follow(EXTENDING, "", "A gluten-free scone, if you have one").says("text = \"gluten-free scone\"");
}

#[test]
fn an_answer_is_checked_with_its_question() {
    Shell::new().pipe("check", "Yes, sesame").exits(0);
    Shell::new().pipe("check --asked Allergies?", "Yes, sesame").exits(1).says("short-answer");
}
