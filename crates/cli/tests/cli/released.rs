//! What users stored with release 0.1.0 opens whole. `ci/released/README.md` describes the files.

use std::fs;

use paritygate::audit::Event;
use paritygate::{ConversationOptions, Decision, Gate, Policy};
use serde_json::{Value, json};

use crate::shell::{Shell, counts};

fn stored() -> Shell {
    let shell = Shell::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../ci/released/0.1.0")).unwrap() {
        let entry = entry.unwrap();
        shell.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    shell
}

fn gate(shell: &Shell) -> Gate {
    Gate::new().with_policy(Policy::from_bytes(&shell.bytes("policy.bin").unwrap()).unwrap())
}

#[test]
fn a_policy_keeps_every_setting_as_source_and_compiled() {
    let shell = stored();
    let gate = gate(&shell);
    assert_eq!(gate.policy().id(), Policy::from_toml(&shell.read("policy.toml")).unwrap().id());
    assert!(gate.self_test().passed());
    let run = shell.run("eval cases.jsonl --policy policy.bin --json").exits(0).json();
    assert_eq!([counts(&run["recall"]), counts(&run["false_blocks"])], [(4, 4), (0, 4)]);
    assert_eq!(gate.check_input("My code is VC-1234", None).decision(), Decision::Flag);
    let refund = "Your refund is guaranteed.";
    assert_eq!(gate.check_reply(refund, Some("es")).response(), Some("Pregunte al encargado."));
    assert!(gate.check_tool_call("send_text", &json!({"body": refund}).to_string(), None).blocked());
    assert!(gate.check_tool_call("order", r#"{"member_id": 7}"#, None).blocked());
}

#[test]
fn a_baseline_is_compared_case_by_case() {
    let shell = stored();
    shell.run("compare baseline.json cases.jsonl --policy policy.toml --max-worse 0").exits(0).says("PASSED");
    shell.run_tiny("compare baseline.json cases.jsonl --max-worse 0").exits(1).says("Newly missed (4)");
}

#[test]
fn an_audit_trail_keeps_every_field() {
    let shell = stored();
    let summary = shell.run("audit audit.jsonl --policy policy.toml --json").exits(0).json();
    assert_eq!(summary["outcomes"], json!({"block": 1, "flag": 1, "no_match": 2, "not_evaluated": 1}));
    for row in shell.read_rows("audit.jsonl") {
        let event = json!(serde_json::from_value::<Event>(row.clone()).unwrap());
        for (field, value) in row.as_object().unwrap() {
            assert_eq!(event[field], *value, "{field}");
        }
    }
}

#[test]
fn a_cleaned_history_still_says_that_health_was_raised() {
    let shell = stored();
    let history = shell.read("history.json");
    let conversation = gate(&shell).check_messages(&history, &ConversationOptions::default()).unwrap();
    assert!(conversation.health_raised() && !conversation.verdict().blocked());
    let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
    assert_eq!(parse(&conversation.messages()), parse(&history));
}
