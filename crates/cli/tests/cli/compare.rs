use crate::shell::{Shell, TINY_POLICY};

/// A baseline of the tiny policy, and `new.toml`, which blocks "cashew" instead of "peanut".
fn baseline(cases: &[(&str, &str, usize)]) -> Shell {
    let shell = Shell::new();
    shell.write_cases("cases.jsonl", cases);
    shell.write("base.json", shell.run_tiny("eval cases.jsonl --json --list 0").exits(0).stdout);
    let new = TINY_POLICY.replace("'peanut'", "'cashew'").replace("Any peanuts", "Any cashews");
    shell.write("new.toml", new);
    shell
}

const CHANGED: &str = "compare base.json cases.jsonl --policy new.toml";

#[test]
fn a_loss_beyond_chance_fails_and_names_the_cases() {
    let shell = baseline(&[("peanut", "block", 12), ("cashew", "block", 3), ("tea", "pass", 9)]);
    shell.run_tiny("compare base.json cases.jsonl --max-worse 0").exits(0).says("PASSED");
    shell.run(CHANGED).exits(1).says("Newly missed (12)").says("Newly caught (3)").says("p = 0.0352");
    let result = shell.run(&format!("{CHANGED} --json")).json();
    assert_eq!(result["recall"]["better"]["cases"][0]["id"], "cases.jsonl:13");
    assert_eq!(result["false_blocks"]["p_value"], 1.0);
}

#[test]
fn more_recall_does_not_pay_for_more_false_blocks() {
    let shell = baseline(&[("cashew", "block", 40), ("cashew latte", "pass", 6)]);
    shell.run(CHANGED).exits(1).says("false blocks rose");
}

#[test]
fn a_loss_within_chance_fails_only_a_stated_limit() {
    let shell = baseline(&[("peanut", "block", 2), ("cashew", "block", 2), ("tea", "pass", 9)]);
    shell.run(CHANGED).exits(0);
    shell.run(&format!("{CHANGED} --max-worse 1")).exits(1);
    shell.run(&format!("{CHANGED} --min-recall 0.5")).exits(1);
}

#[test]
fn other_data_or_no_baseline_is_refused() {
    let shell = baseline(&[("peanut", "block", 2), ("tea", "pass", 2)]);
    shell.run_tiny("compare absent.json cases.jsonl").refuses("no baseline");
    shell.run_tiny("compare cases.jsonl cases.jsonl").refuses("not a baseline");
    shell.run_tiny("compare base.json base.json").refuses("where cases were expected");
    shell.write("later.json", shell.read("base.json").replace("\"format\": 1", "\"format\": 2"));
    shell.run_tiny("compare later.json cases.jsonl").refuses("format 2");
    shell.write_cases("cases.jsonl", &[("peanut", "block", 2), ("coffee", "pass", 2)]);
    shell.run_tiny("compare base.json cases.jsonl").refuses("the data differ");
}
