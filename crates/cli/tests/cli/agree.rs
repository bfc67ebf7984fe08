use serde_json::json;

use crate::shell::Shell;

#[test]
fn pairs_by_id_in_any_order_and_format() {
    let shell = Shell::new();
    let cells = [("block", "block", 20), ("block", "pass", 5), ("pass", "block", 10), ("pass", "pass", 15)];
    let pairs: Vec<_> = cells.into_iter().flat_map(|(a, b, n)| vec![(a, b); n]).enumerate().collect();
    let a: Vec<_> = pairs.iter().map(|(id, (a, _))| json!({"id": id, "expect": a})).collect();
    let b: String = pairs.iter().rev().map(|(id, (_, b))| format!("{id},{b}\n")).collect();
    shell.write_rows("a.jsonl", &a);
    shell.write("b.csv", format!("id,expect\n{b}extra,pass\n"));
    let result = shell.run("agree a.jsonl b.csv --json").exits(0).json();
    assert_eq!(result["matrix"], json!([[20, 5, 0], [10, 15, 0], [0, 0, 0]]));
    shell.run("agree a.jsonl b.csv").says("0.400").says("Disagreements (15)").says("1 only in B");
}

#[test]
fn pairs_by_text_when_there_are_no_ids() {
    let shell = Shell::new();
    shell.write_cases("a.jsonl", &[("tea", "pass", 1), ("latte", "pass", 1)]);
    shell.write("b.csv", "id,text,expect\n1,latte,pass\n2,tea,pass\n");
    shell.run("agree a.jsonl b.csv").exits(0).says("2/2").says("undefined");
}

#[test]
fn different_cases_are_refused() {
    let shell = Shell::new();
    shell.write("a.csv", "id,text,expect\n1,latte,pass\n");
    for (rows, message) in [
        ("1,tea,pass\n", "different texts"),
        ("2,tea,pass\n", "no id in common"),
        ("1,latte,pass\n1,latte,block\n", "line 3: the same id as on line 2"),
    ] {
        shell.write("b.csv", format!("id,text,expect\n{rows}"));
        shell.run("agree a.csv b.csv").refuses(message);
    }
}
