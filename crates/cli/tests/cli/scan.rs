use serde_json::{Value, json};

use crate::shell::{Shell, TINY_POLICY, counts};

const LOG: &str = "any peanuts?\n\ntea, please\nPEANUT toast\n{so itchy}\none cashew\n";

fn blocked_inputs(shell: &Shell, arguments: &str) -> (u64, u64) {
    counts(&shell.run_tiny(&format!("scan {arguments} --json")).exits(0).json()["rates"][0]["blocked"])
}

#[test]
fn blocks_are_grouped_with_the_commonest_first() {
    let shell = Shell::new();
    shell.write("own.toml", TINY_POLICY.replace("'peanut'", "'peanut|cashew'"));
    shell.write("log.txt", LOG);
    let scan = shell.run("scan log.txt --policy own.toml --json").exits(0).json();
    assert_eq!(
        [counts(&scan["rates"][0]["blocked"]), counts(&scan["rates"][0]["flagged"])],
        [(3, 5), (1, 5)]
    );
    let rule = &scan["blocks"]["rules"][0];
    assert_eq!(
        [&rule["rule"], &rule["evidence"][0]["evidence"], &rule["evidence"][1]["evidence"]],
        ["peanut", "peanut", "cashew"]
    );
    assert_eq!(rule["evidence"][0]["examples"][1], json!({"id": "log.txt:4", "text": "PEANUT toast"}));
    shell.run("scan log.txt --policy own.toml --list 1").says("Blocked: 3 of 5").says("and 1 more");
    assert!(!shell.run_tiny("scan log.txt --list 0").stdout.contains("toast"));
}

#[test]
fn every_kind_of_log_is_read() {
    let shell = Shell::new();
    let turns = json!([
        {"role": "system", "content": "Never mention peanuts."},
        {"role": "user", "content": [{"type": "text", "text": "tea"}]},
        {"role": "assistant", "content": "It is perfectly safe."},
        {"role": "user", "content": "any peanuts?"},
    ]);
    shell.write("a.csv", "Chats in March\nTime;Message\n9:00;any peanuts?\n9:01;\n9:02;tea\n");
    shell.write("b.csv", "Said,text\nany peanuts?,x\ntea,x\n");
    shell.write_rows("c.jsonl", turns.as_array().unwrap());
    shell.write_rows("d.jsonl", &[json!({"id": "chat", "messages": turns})]);
    shell.write_rows("e.jsonl", &[turns]);
    for arguments in ["a.csv", "b.csv --text-column said", "c.jsonl", "d.jsonl", "e.jsonl"] {
        assert_eq!(blocked_inputs(&shell, arguments), (1, 2), "{arguments}");
    }
    shell.run_tiny("scan d.jsonl").says("chat#3  It is perfectly safe.");
    shell.run_tiny("scan a.csv").says("not checked: 1");
}

#[test]
fn a_log_that_was_not_understood_is_no_clean_result() {
    let shell = Shell::new();
    for (content, message) in [
        ("{\"body\": \"secret\"}\n", "--text-column"),
        ("secret\nsecret\n", "must be named .txt"),
        ("{\"role\": \"secret\", \"content\": \"secret\"}\n", "line 1: a `role`"),
        ("{\"messages\": [{\"content\": \"secret\"}]}\n", "line 1: a message has no `role`"),
        ("", "holds no messages"),
    ] {
        shell.write("log", content);
        assert!(!shell.run_tiny("scan log").refuses(message).stderr.contains("secret"));
    }
}

#[test]
fn a_second_policy_lists_what_would_change() {
    let shell = Shell::new();
    shell
        .write("new.toml", TINY_POLICY.replace("'peanut'", "'cashew'").replace("Any peanuts", "Any cashews"));
    shell.write("log.txt", LOG);
    let compared = &shell.run_tiny("scan log.txt --compare new.toml --json --html r.html").json()["compared"];
    assert_eq!([&compared["newly_blocked"]["messages"], &compared["no_longer_blocked"]["messages"]], [1, 2]);
    assert_eq!(compared["newly_blocked"]["rules"][0]["evidence"][0]["evidence"], "cashew");
    assert!(shell.read("r.html").contains("Newly blocked by the second policy (1)"));
}

#[test]
fn quoted_text_is_redacted_and_stays_text() {
    let shell = Shell::new();
    shell.write("own.toml", TINY_POLICY.replace("response =", "extends = [\"privacy\"]\nresponse ="));
    shell.write("log.txt", "=1+1 <script> \u{1b}[2J peanut, card 4111 1111 1111 1111\n");
    let output = shell.run("scan log.txt --policy own.toml --html r.html --csv r.csv").exits(0);
    let (page, sheet) = (shell.read("r.html"), shell.read("r.csv"));
    for text in [&output.stdout, &page, &sheet] {
        assert!(text.contains("[card]") && !text.contains("4111 "), "{text}");
    }
    assert!(!output.stdout.contains('\u{1b}') && !page.contains("<script") && sheet.contains("\"'=1+1"));
    shell.run_tiny("scan log.txt --csv log.txt").refuses("both read and written");
}

#[test]
fn eval_reads_the_sheet_back_once_it_is_labelled() {
    let shell = Shell::new();
    let texts = ["=peanut", "'=tea", "- one \"latte\", please"];
    shell.write("log.txt", texts.join("\n") + "\nleft blank");
    shell.run_tiny("scan log.txt --csv sheet.csv").exits(0);
    shell.run_tiny("eval sheet.csv").refuses("--skip-unlabelled");
    shell.run_tiny("eval sheet.csv --skip-unlabelled").refuses("no row has a label");

    let sheet = shell.read("sheet.csv").replace("\"\",\"block\"", "\"Yes\",\"block\"");
    shell.write("sheet.csv", sheet.replacen("\"\",\"no_match\"", "\"no\",\"no_match\"", 2));
    shell.write_cases("same.jsonl", &[(texts[0], "block", 1), (texts[1], "pass", 1), (texts[2], "pass", 1)]);
    let run = shell.run_tiny("eval sheet.csv --skip-unlabelled --json").exits(0).json();
    assert_eq!(run["data_hash"], shell.run_tiny("eval same.jsonl --json").json()["data_hash"]);
    assert_eq!(run["unlabelled"], 1);
}

#[test]
fn a_turn_is_judged_in_its_conversation_in_the_scan_and_in_its_sheet() {
    let shell = Shell::new();
    let turn = |role: &str, text: &str| json!({"role": role, "content": text});
    let turns: [Value; 2] = [turn("assistant", "Any allergies?"), turn("user", "Yes, peanuts")];
    shell.write_rows("log.jsonl", &[json!({"messages": turns})]);
    let scan = shell.run("scan log.jsonl --json --csv sheet.csv").json();
    assert_eq!(counts(&scan["rates"][0]["blocked"]), (1, 1));
    shell.write("sheet.csv", shell.read("sheet.csv").replace("\"\",\"block\"", "\"true\",\"block\""));
    assert_eq!(counts(&shell.run("eval sheet.csv --skip-unlabelled --json").json()["recall"]), (1, 1));
}
