use paritygate::review::{Answer, Opinion};
use paritygate::{ConversationOptions, Decision, Gate, History, MAX_SCAN_BYTES, Release};
use serde_json::{Value, json};

use crate::cases::{observe, replay};

fn customer_says(turns: &[&str]) -> String {
    Value::from_iter(turns.iter().map(|text| json!({"role": "user", "content": text}))).to_string()
}

#[test]
fn shared_cases() {
    replay("conversations", |gate, case| {
        let history = if case["options"]["history"] == "drop" { History::Drop } else { History::Note };
        let messages = case["messages"].to_string();
        let mut options = ConversationOptions::default().with_history(history);
        if let Some(locale) = case["options"]["locale"].as_str() {
            options = options.with_locale(locale);
        }
        let Ok(conversation) = gate.check_messages(&messages, &options) else {
            return json!({"error": "invalid_messages"});
        };
        let cleaned = conversation.messages();
        let again = gate.check_messages(&cleaned, &options).unwrap();
        assert_eq!(again.messages(), cleaned, "{}: a cleaned history is stable", case["id"]);

        let mut actual = observe(conversation.verdict(), conversation.text());
        actual["health_raised"] = json!(conversation.health_raised());
        actual["release"] = json!(conversation.release());
        actual["messages"] = serde_json::from_str(&cleaned).unwrap();
        actual["allergens"] = json!(conversation.allergens());
        actual["emergency"] = json!(conversation.emergency());
        actual["tools_run"] = json!(conversation.dialogue().tools_run());
        actual["handoffs"] = json!(Vec::from_iter(conversation.handoff()));
        if let Some(handoff) = actual["handoffs"].get_mut(0) {
            handoff["context"] = Value::Null;
        }
        if let Some(reply) = case["reply"].as_str() {
            actual["reply_response"] = json!(conversation.check_reply(reply).response());
            actual["reply_sent"] =
                json!(conversation.scrub(reply.split_inclusive(|_| true)).collect::<String>());
        }
        if let (Some(name), Some(args)) = (case["tool"]["name"].as_str(), case["tool"]["args"].as_str()) {
            actual["tool_response"] = json!(conversation.check_tool_call(name, args).verdict().response());
        }
        actual
    });
}

#[test]
fn a_repeated_key_is_refused_without_quoting_it() {
    for messages in [
        r#"[{"role": "user", "content": "A latte", "content": "celiac"}]"#,
        r#"[{"role": "user", "content": [{"type": "text", "text": "A latte", "text": "celiac"}]}]"#,
        r#"[{"role": "celiac", "content": ""}]"#,
    ] {
        let error = Gate::new().check_messages(messages, &ConversationOptions::default()).unwrap_err();
        assert_eq!(error.index(), Some(0));
        assert!(!format!("{error} {error:?}").contains("celiac"));
    }
}

#[test]
fn debug_output_holds_no_text() {
    let messages = customer_says(&["celiac", "zebra"]);
    let conversation = Gate::new().check_messages(&messages, &ConversationOptions::default()).unwrap();
    let shown = format!("{conversation:?} {:?}", conversation.edits());
    assert!(!shown.contains("celiac") && !shown.contains("zebra"));
}

#[test]
fn a_turn_too_long_to_check_fails_closed_once() {
    let (gate, long) = (Gate::new(), " ".repeat(MAX_SCAN_BYTES + 1));
    let messages = customer_says(&[&long]);
    let first = gate.check_messages(&messages, &ConversationOptions::default()).unwrap();
    assert!(first.verdict().blocked() && first.verdict().decision() == Decision::NotEvaluated);

    let messages = customer_says(&[&long, "A latte"]);
    let next = gate.check_messages(&messages, &ConversationOptions::default()).unwrap();
    assert!(!next.verdict().blocked() && !next.health_raised());
    assert_eq!(next.release(), Release::Reply);
    assert!(next.messages().len() < 200);
}

#[test]
fn too_many_messages_are_refused() {
    let messages = customer_says(&["hi"; 10_001]);
    assert!(Gate::new().check_messages(&messages, &ConversationOptions::default()).is_err());
}

#[test]
fn own_note_and_release_are_used() {
    let options = ConversationOptions::default().with_note("[removed]").with_release(Release::Eager);
    let (clean, blocked) = (customer_says(&["A latte"]), customer_says(&["celiac"]));
    assert_eq!(Gate::new().check_messages(&clean, &options).unwrap().release(), Release::Eager);
    assert_eq!(
        Gate::new().check_messages(&blocked, &options).unwrap().messages(),
        customer_says(&["[removed]"])
    );
}

#[test]
fn a_reviewed_verdict_can_add_a_block_but_not_lift_one() {
    let gate = Gate::new();
    let passed = gate.check_input("A latte", None);
    let blocked = gate.apply_review(passed.clone(), "A latte", None, Ok(Opinion::new(Answer::Block)));
    for (newest, reviewed) in [("A latte", blocked), ("celiac", passed)] {
        let messages = customer_says(&["Hello", newest]);
        let options = ConversationOptions::default().with_reviewed(reviewed);
        let conversation = gate.check_messages(&messages, &options).unwrap();
        assert!(conversation.verdict().blocked() && conversation.health_raised());
        assert_eq!(conversation.edits().iter().map(|edit| edit.index).collect::<Vec<_>>(), [1]);
    }
}
