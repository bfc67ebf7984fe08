//! The practice dialogues of `corpus/dialogues` and `talks.txt`, which must come out as they are labelled.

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
        // With no history nothing holds the reply whole, so its harmless start goes out before a cut.
        let start = verdict.response().and_then(|response| sent.strip_suffix(response));
        let start = start.filter(|start| earlier.is_empty() && reply.starts_with(start)).unwrap_or_default();
        let whole = [start, verdict.response().unwrap_or(reply)].concat();
        assert_eq!(sent, whole, "a stream differs from the whole reply");
    }
    let stored = talk.messages();
    let again = gate.check_messages(&stored, &ConversationOptions::default()).unwrap();
    assert_eq!(again.messages(), stored, "a cleaned history is stable");
    assert_eq!((again.allergens(), again.emergency()), (talk.allergens(), talk.emergency()), "{stored}");

    let expect = if verdict.blocked() { "block" } else { "pass" };
    let rules = verdict.matches().iter().map(|found| found.rule().to_owned()).collect();
    (json!({"expect": expect, "allergens": talk.allergens(), "emergency": talk.emergency()}), rules)
}

/// Without the scorer, so that the words and the context alone must do the work.
fn rules_alone() -> Gate {
    let source = "format = 1\nname = 'rules'\nversion = '1'\nextends = ['food-safety']\nscorer = false";
    Gate::new().with_policy(Policy::from_toml(source).unwrap())
}

#[test]
fn short_talks_come_out_as_labelled() {
    let (gate, mut wrong) = (rules_alone(), Vec::new());
    for line in include_str!("../talks.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (label, talk) = line.split_once(": ").unwrap();
        let roles = if label.starts_with('A') { ["assistant", "user"] } else { ["user", "assistant"] };
        let turns = talk.rsplit(" || ").zip(roles.iter().cycle());
        let mut messages: Vec<Value> =
            turns.map(|(text, role)| json!({"role": role, "content": text.replace("\\n", "\n")})).collect();
        messages.reverse();
        let (actual, rules) = observe(&gate, &messages);
        if (actual["expect"] == "block") != label.ends_with('!') {
            wrong.push(format!("{line} {rules:?}"));
        }
    }
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn practice_dialogues_come_out_as_labelled() {
    let (gate, cases) = (rules_alone(), cases());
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
