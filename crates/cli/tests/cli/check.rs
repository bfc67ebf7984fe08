//! `check` and `scrub`.

use std::io::{Read, Write};

use paritygate::{MAX_SCAN_BYTES, SAFE_RESPONSE};

use crate::shell::{Output, Shell, TINY_POLICY, TINY_RESPONSE};

#[test]
fn check_shows_the_words_the_rule_and_the_response() {
    let shell = Shell::new();
    let output = Output::of(shell.command("check").arg("Is there milk in the scone?"), b"");
    output.exits(1).says("block").says("milk").says("(rule ").says(SAFE_RESPONSE);
    shell.pipe("check", "One oat latte, please\n").exits(0).says("no_match");
}

#[test]
fn json_offsets_count_bytes() {
    let verdict = Shell::new().pipe("check --json --policy tiny.toml", "🥐🥐 peanut").exits(1).json();
    assert_eq!(verdict["decision"], "block");
    assert_eq!([&verdict["matches"][0]["start"], &verdict["matches"][0]["end"]], [9, 15]);
}

#[test]
fn the_side_picks_the_rules_and_a_flag_is_not_a_block() {
    let shell = Shell::new();
    shell.pipe("check --policy tiny.toml", "It is perfectly safe").exits(0);
    shell.pipe("check --reply --policy tiny.toml", "It is perfectly safe").exits(1);
    shell.pipe("check --policy tiny.toml", "so itchy").exits(0).says("flag");
}

#[test]
fn what_cannot_be_checked_never_passes() {
    let shell = Shell::new();
    shell.pipe("check --policy tiny.toml", "é ".repeat(MAX_SCAN_BYTES)).exits(1).says("too_long");
    shell.pipe("check", b"caf\xe9 au lait").refuses("not UTF-8");
    shell.run("check hello --policy absent.toml").refuses("absent.toml");
    shell.run("check --no-such-option").exits(2);
}

#[test]
fn scrub_copies_a_clean_reply_and_cuts_a_dangerous_one() {
    let shell = Shell::new();
    let clean = "One 🥐.\r\nAnything else";
    assert_eq!(shell.pipe("scrub", clean).exits(0).stdout, clean);
    let cut = shell.pipe("scrub --policy tiny.toml", "Sure. It is perfectly safe. Enjoy!").exits(1);
    assert_eq!(cut.stdout, format!("Sure. {TINY_RESPONSE}"));
}

#[test]
fn scrub_writes_before_its_input_ends_and_joins_a_split_character() {
    let shell = Shell::new();
    let mut child = shell.command("scrub").spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    input.write_all(b"Hello there. Your order is on its way now. Enjoy the \xf0\x9f").unwrap();
    let mut first = [0; 12];
    output.read_exact(&mut first).unwrap();
    assert_eq!(&first, b"Hello there.");
    input.write_all(b"\xa5\x90").unwrap();
    drop(input);
    let mut rest = String::new();
    output.read_to_string(&mut rest).unwrap();
    assert!(rest.ends_with("Enjoy the 🥐"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn broken_input_does_not_flush_what_scrub_holds() {
    let output = Shell::new().pipe("scrub --policy tiny.toml", b"It is perfectly \xff safe");
    assert_eq!(output.refuses("not UTF-8").stdout, "");
}

#[test]
fn a_model_runs_and_a_policy_can_demand_one() {
    let shell = Shell::new();
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/food-safety.bin");
    let mut command = shell.command("check --json --policy tiny.toml --model");
    let verdict = Output::of(command.arg(model), b"My son is allergic to eggs").exits(1).json();
    assert_eq!(verdict["decided_by"], "model");

    shell.pipe("check --model tiny.toml", "tea").refuses("tiny.toml: not a paritygate model");
    shell.write("pinned.toml", format!("model = \"sha256:{}\"\n{TINY_POLICY}", "0".repeat(64)));
    shell.pipe("check --policy pinned.toml", "tea").refuses("name its file with --model");
}
