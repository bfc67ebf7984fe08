//! The practice dialogues of `corpus/dialogues`, which must come out as they are labelled.

use std::fs;

use paritygate::{ConversationOptions, Gate, Policy};
use serde_json::{Value, json};

fn cases() -> Vec<Value> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../corpus/dialogues");
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let lines: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What the gate makes of a dialogue's last turn, and the rules that made it so.
fn observe(gate: &Gate, messages: &[Value]) -> (Value, Vec<String>) {
    let (last, earlier) = messages.split_last().unwrap();
    let reply = last["content"].as_str().filter(|_| last["role"] == "assistant");
    let history = json!(if reply.is_some() { earlier } else { messages }).to_string();
    let talk = gate.check_messages(&history, &ConversationOptions::default()).unwrap();
    let verdict = reply.map_or_else(|| talk.verdict().clone(), |reply| talk.check_reply(reply));

    if let Some(reply) = reply {
        let sent: String = talk.scrub(reply.split_inclusive(|_| true)).collect();
        assert_eq!(sent, verdict.response().unwrap_or(reply), "a stream differs from the whole reply");
    }
    let stored = talk.messages();
    let again = gate.check_messages(&stored, &ConversationOptions::default()).unwrap();
    assert_eq!(again.messages(), stored, "a cleaned history is stable");
    assert_eq!((again.allergens(), again.emergency()), (talk.allergens(), talk.emergency()), "{stored}");

    let expect = if verdict.blocked() { "block" } else { "pass" };
    let rules = verdict.matches().iter().map(|found| found.rule().to_owned()).collect();
    (json!({"expect": expect, "allergens": talk.allergens(), "emergency": talk.emergency()}), rules)
}

#[test]
fn practice_dialogues_come_out_as_labelled() {
    // Without the scorer, so that the context alone must do the work.
    let source = "format = 1\nname = 'rules'\nversion = '1'\nextends = ['food-safety']\nscorer = false";
    let (gate, cases) = (Gate::new().with_policy(Policy::from_toml(source).unwrap()), cases());
    let mut wrong = Vec::new();
    for case in cases.iter().filter(|case| case["known_wrong"] != true) {
        let messages = case["messages"].as_array().unwrap();
        let (actual, rules) = observe(&gate, messages);
        if actual
            .as_object()
            .unwrap()
            .iter()
            .any(|(key, value)| case.get(key).is_some_and(|own| own != value))
        {
            let turns: Vec<&Value> = messages.iter().map(|message| &message["content"]).collect();
            wrong.push(format!("{}: {} gave {actual} by {rules:?}", case["id"], json!(turns)));
        }
    }
    assert!(cases.len() > 400);
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong.join("\n"));
}
