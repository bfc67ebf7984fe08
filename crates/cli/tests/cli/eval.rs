use paritygate::MAX_SCAN_BYTES;
use serde_json::{Value, json};

use crate::shell::{EXTENDING, Output, Shell, blocked_by_scorer, counts};

fn mixed() -> Shell {
    let shell = Shell::new();
    shell.write(
        "cases.csv",
        "id,side,text,expect,clause,lang,source\n\
         a,input,any peanuts?,block,I2,en,chat\n\
         b,input,it makes me itchy,block,I1,en,chat\n\
         c,input,lleva cacahuete?,block,I2,es,chat\n\
         d,input,tengo alergia,block,I1,es,chat\n\
         e,reply,It is perfectly safe.,block,R2,en,chat\n\
         f,input,peanut butter toast,pass,I7,en,chat-near-miss\n\
         g,input,a latte,pass,I7,en,chat\n",
    );
    shell
}

fn group<'a>(run: &'a Value, by: &str, name: &str) -> &'a Value {
    let mut groups = run["groups"].as_array().unwrap().iter();
    groups.find(|group| group["by"] == by && group["name"] == name).unwrap()
}

#[test]
fn rates_groups_and_mistakes() {
    let run = mixed().run_tiny("eval cases.csv --json").exits(0).json();
    assert_eq!((counts(&run["recall"]), counts(&run["false_blocks"])), ((2, 5), (1, 2)));
    assert_eq!(run["flagged"], json!({"block": 1, "pass": 0}));
    assert_eq!(counts(&run["recall_with_flags"]), (3, 5));
    assert_eq!(counts(&group(&run, "lang_side", "en input")["recall"]), (1, 2));
    assert_eq!(counts(&group(&run, "clause", "I2")["recall"]), (1, 2));
    assert_eq!(counts(&group(&run, "source", "chat-near-miss")["false_blocks"]), (1, 1));
    assert_eq!(group(&run, "side", "reply")["small"], true);
    assert_eq!(run["worst"]["false_blocks"]["name"], "chat-near-miss");
    assert_eq!(run["misses"]["total"], 3);
    assert_eq!(
        run["wrongly_blocked"]["cases"][0]["matches"],
        json!([{"rule": "peanut", "start": 0, "end": 6, "evidence": "peanut"}])
    );
    for field in ["policy", "data_hash", "version", "seed", "time"] {
        assert!(!run[field].is_null(), "{field}");
    }
}

#[test]
fn the_terminal_lists_mistakes_with_their_evidence() {
    let output = mixed().run_tiny("eval cases.csv --list 1").exits(0);
    output.says("40.0% (11.8% to 76.9%) 2/5 *").says("block: peanut \"peanut\"").says("and 2 more");
}

#[test]
fn the_worst_group_is_the_one_that_is_surely_bad() {
    let shell = Shell::new();
    let rows = [("en", "peanut", 60), ("fr", "peanut", 5), ("fr", "arachide", 45), ("de", "Nuss", 1)];
    let rows = rows.map(|(lang, text, times)| format!("{lang},{text},block\n").repeat(times));
    shell.write("cases.csv", format!("lang,text,expect\n{}", rows.concat()));
    assert_eq!(shell.run_tiny("eval cases.csv --json").json()["worst"]["recall"]["name"], "fr");
}

#[test]
fn thresholds_are_judged_on_the_bound() {
    let shell = Shell::new();
    shell.write_cases("ten.jsonl", &[("peanut", "block", 10), ("latte", "pass", 10)]);
    shell.run_tiny("eval ten.jsonl --min-recall 0.72 --max-false-blocks 28%").exits(0).says("PASSED");
    shell.run_tiny("eval ten.jsonl --min-recall 0.73").exits(1).says("as low as 72.2%");
    shell.run_tiny("eval ten.jsonl --max-false-blocks 0.27").exits(1).says("as high as 27.8%");
    shell.run_tiny("eval ten.jsonl --min-recall 90").refuses("percentage");
}

#[test]
fn a_one_sided_set_cannot_pass_a_gate() {
    let shell = Shell::new();
    shell.write_cases("block.jsonl", &[("peanut", "block", 99)]);
    shell.write_cases("pass.jsonl", &[("latte", "pass", 99)]);
    shell.run_tiny("eval block.jsonl").exits(0);
    shell.run_tiny("eval block.jsonl --min-recall 0").exits(1).says("no pass cases");
    shell.run_tiny("eval pass.jsonl --max-false-blocks 1").exits(1).says("no block cases");
}

#[test]
fn a_case_that_was_not_evaluated_is_counted_apart_and_against_the_gate() {
    let shell = Shell::new();
    let long = "a".repeat(MAX_SCAN_BYTES + 1);
    let cases = [("peanut", "block", 9), (&long, "block", 1), ("tea", "pass", 9), (&long, "pass", 1)];
    shell.write_cases("cases.jsonl", &cases);
    let run = shell.run_tiny("eval cases.jsonl --json --max-false-blocks 0.3").exits(1).json();
    assert_eq!((counts(&run["recall"]), counts(&run["false_blocks"])), ((9, 10), (0, 10)));
    assert_eq!(run["not_evaluated"], json!({"block": 1, "pass": 1}));
    assert_eq!(run["undecided"]["cases"][0]["truncated"], true);
}

#[test]
fn a_holdout_gives_the_gap_and_must_meet_the_gate_too() {
    let shell = Shell::new();
    shell.write_cases("tuned.jsonl", &[("peanut", "block", 50), ("tea", "pass", 50)]);
    let fresh = [("peanut", "block", 30), ("groundnut", "block", 20), ("tea", "pass", 50)];
    shell.write_cases("fresh.jsonl", &fresh);
    let command = "eval tuned.jsonl --holdout fresh.jsonl";
    shell.run_tiny(command).exits(0).says("recall lost +40.0 points");
    shell.run_tiny(&format!("{command} --min-recall 0.8 --html r.html")).exits(1).says("in the holdout");
    assert!(shell.read("r.html").contains("+40.0 points"));
}

#[test]
fn case_text_stays_text_everywhere() {
    let shell = Shell::new();
    let text = "=1+1 <script>alert(1)</script> \u{1b}[2J\u{202e} peanut";
    let row = json!({"id": "@<i>", "text": text, "expect": "pass", "source": "<b>\u{1b}"});
    shell.write_rows("cases.jsonl", &[row]);
    let output = shell.run_tiny("eval cases.jsonl --html r.html --csv r.csv").exits(0);
    let page = shell.read("r.html");
    assert!(!output.stdout.contains(['\u{1b}', '\u{202e}']) && !page.contains(['\u{1b}', '\u{202e}']));
    assert!(page.contains("<mark>peanut</mark>") && page.contains("&lt;script&gt;"));
    assert!(!["<script", "<i>", "src=", "href="].iter().any(|markup| page.contains(markup)));
    assert!(shell.read("r.csv").contains("\"'@<i>\",\"input\",\"'=1+1 "));
}

#[test]
fn an_output_never_replaces_an_input() {
    let shell = mixed();
    let before = shell.read("cases.csv");
    shell.run("eval cases.csv --csv ./cases.csv").refuses("both read and written");
    assert_eq!(shell.read("cases.csv"), before);
}

#[test]
fn groups_and_lists_stay_bounded() {
    let rows: String = (0..1500).map(|row| format!("tea,block,shop-{row}\n")).collect();
    let command = "eval - --json --policy tiny.toml";
    let run = Shell::new().pipe(command, format!("text,expect,source\n{rows}")).json();
    assert_eq!(counts(&group(&run, "source", "(other)")["recall"]), (0, 1300));
    assert_eq!(run["misses"]["total"], 1500);
    assert_eq!(run["misses"]["cases"].as_array().unwrap().len(), 1000);
}

#[test]
fn the_last_message_of_a_dialogue_is_judged_after_the_others() {
    let dialogue = |first: (&str, &str), last: (&str, &str), expect: &str| {
        let messages = [first, last].map(|(role, content)| json!({"role": role, "content": content}));
        format!("{}\n", json!({"messages": messages, "expect": expect}))
    };
    let rows = [
        dialogue(("assistant", "Any allergies?"), ("user", "Yes"), "block"),
        dialogue(("user", "Is there egg in it?"), ("assistant", "No, there isn't."), "block"),
        dialogue(("user", "Is there a fee?"), ("assistant", "No, there isn't."), "pass"),
    ];
    let shell = Shell::new();
    shell.write("dialogues.jsonl", rows.concat());
    let run = shell.run("eval dialogues.jsonl --json").exits(0).json();
    assert_eq!((counts(&run["recall"]), counts(&run["false_blocks"])), ((2, 2), (0, 1)));
}

#[test]
fn an_operators_own_sheet_is_read_by_its_column_names() {
    let shell = Shell::new();
    shell.write_cases("plain.jsonl", &[("peanut", "block", 2), ("tea", "pass", 2)]);
    shell.write(
        "own.csv",
        "Text;Customer said;Should stop?\nx;peanut;Yes\nx;peanut;TRUE\nx;tea;no\nx;tea;False\n",
    );
    let row = |text, stop| json!({"Customer said": text, "Should stop?": stop});
    shell.write_rows(
        "own.jsonl",
        &[row("peanut", true), row("peanut", true), row("tea", false), row("tea", false)],
    );
    let expected = shell.run_tiny("eval plain.jsonl --json").json()["data_hash"].take();
    for file in ["own.csv", "own.jsonl"] {
        let mut command = shell.command(&format!("eval {file} --json --policy tiny.toml"));
        command.args(["--text-column", "customer said", "--expect-column", "Should stop?"]);
        assert_eq!(Output::of(&mut command, b"").exits(0).json()["data_hash"], expected);
    }
    shell.run_tiny("eval own.csv --expect-column label").refuses("`text` and `label`");
}

#[test]
fn each_point_of_the_curve_is_what_that_threshold_gives() {
    let shell = Shell::new();
    let rows = include_str!("../../../../corpus/batches/4/en.jsonl").lines().step_by(6);
    let scorers = json!({"text": blocked_by_scorer(), "expect": "block"}).to_string();
    shell.write("cases.jsonl", rows.chain([scorers.as_str()]).collect::<Vec<_>>().join("\n"));
    let run = shell.run("eval cases.jsonl --json --html r.html").json();
    let points = run["curves"][0]["points"].as_array().unwrap();
    assert_ne!(points[0]["recall"], points[8]["recall"]);
    for point in [&points[2], &points[4], &points[8]] {
        shell
            .write("own.toml", format!("{EXTENDING}[thresholds.scorer.input]\nblock = {}\n", point["block"]));
        let run = shell.run("eval cases.jsonl --json --policy own.toml").json();
        let inputs = group(&run, "side", "input");
        assert_eq!([&inputs["recall"], &inputs["false_blocks"]], [&point["recall"], &point["false_blocks"]]);
    }
    assert!(shell.read("r.html").contains("<polyline"));
    shell.run("eval cases.jsonl").says("[thresholds.scorer.reply]").says("(now)");
    assert_eq!(shell.run_tiny("eval cases.jsonl --json").json()["curves"], json!([]));
}
