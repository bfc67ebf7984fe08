use paritygate::ffi::{self, Session};
use paritygate::{Gate, Unit};
use serde_json::{Value, json};

pub fn answer(gate: &Gate, op: &str, request: &str, payload: &[u8]) -> Value {
    serde_json::from_str(&ffi::call(gate, Unit::Bytes, op, request, payload)).unwrap()
}

pub fn ok(gate: &Gate, op: &str, request: &Value, payload: &[u8]) -> Value {
    let answer = answer(gate, op, &request.to_string(), payload);
    answer.get("ok").unwrap_or_else(|| panic!("{answer}")).clone()
}

fn run(session: &mut Session, op: &str, request: &Value, payload: &[u8]) -> Value {
    serde_json::from_str(&session.call(op, &request.to_string(), payload)).unwrap()
}

#[test]
fn offsets_are_in_the_callers_unit() {
    let text = "🥐🥐 celiac";
    for (unit, span) in [(Unit::Bytes, [9, 15]), (Unit::CodePoints, [3, 9]), (Unit::Utf16, [5, 11])] {
        let session = &mut Session::new(Gate::new(), unit);
        let messages = json!({"messages": [{"role": "user", "content": text}]});
        let call = json!({"name": "order", "args": {"note": text}});
        let opinion = json!({"answer": "block", "evidence": "celiac"});
        let review = json!({"verdict": Gate::new().check_input("", None), "text": text, "opinion": opinion});
        let reviewed = run(session, "review.combine", &review, b"")["ok"].take();
        let second_pass = json!({"messages": [{"role": "user", "content": "🥐🥐 hello!"}], "verdict": reviewed, "text": text});
        for verdict in [
            run(session, "check_messages", &messages, b"")["ok"]["verdict"].take(),
            run(session, "check_tool_call", &call, b"")["ok"].take(),
            run(session, "check_messages", &second_pass, b"")["ok"]["verdict"].take(),
            reviewed,
        ] {
            assert_eq!(json!([verdict["matches"][0]["start"], verdict["matches"][0]["end"]]), json!(span));
        }
    }
}

#[test]
fn a_lone_surrogate_becomes_one_replacement_character() {
    let request = r#"{"messages": [{"role": "user", "content": "\ud83e \ud83e\udd50"}]}"#;
    assert_eq!(answer(&Gate::new(), "check_messages", request, b"")["ok"]["text"], "\u{fffd} 🥐");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let deep = "[".repeat(200_000) + &"]".repeat(200_000);
    let request = format!(r#"{{"messages": [{{"role": "user", "content": "Hi", "extra": {deep}}}]}}"#);
    assert_eq!(answer(&Gate::new(), "check_messages", &request, b"")["ok"]["edits"], json!([]));
}

#[test]
fn errors_are_data_and_quote_nothing() {
    for (op, request, kind, code) in [
        ("celiac", "{}", "value", "unknown_operation"),
        ("check_messages", "celiac", "value", "invalid_request"),
        ("check_messages", r#"{"messages": [], "celiac": 1}"#, "value", "invalid_request"),
        ("check_messages", r#"{"messages": [], "messages": []}"#, "value", "invalid_request"),
        ("check_messages", r#"{"messages": [], "history": "celiac"}"#, "value", "unknown_name"),
        ("check_messages", r#"{"messages": "celiac"}"#, "type", "invalid_messages"),
        ("check_tool_call", r#"{"name": ["celiac"], "args": {}}"#, "type", "invalid_type"),
        ("verify_order", r#"{"order": "celiac", "catalog": {"items": {}}}"#, "order", "invalid_order"),
        ("check_secrets", r#"{"secrets": ["celiac"]}"#, "signature", "invalid_secret"),
        ("review.wanted", r#"{"verdict": {"decision": "celiac"}}"#, "type", "invalid_type"),
        ("check_secrets", r#"{"secrets": "a, expected celiac at line 1"}"#, "type", "invalid_type"),
        ("audit.otel", r#"{"event": {"context": {"celiac": ["celiac"]}}}"#, "type", "invalid_type"),
        ("sign", "{}", "type", "invalid_type"),
        ("sse.feed", r#"{"input": "push"}"#, "value", "not_open"),
    ] {
        let answer = answer(&Gate::new(), op, request, b"");
        assert_eq!([&answer["error"]["kind"], &answer["error"]["code"]], [kind, code], "{request}");
        assert!(!answer.to_string().contains("celiac"));
    }
}

#[test]
fn a_session_remembers_calls() {
    let session = &mut Session::new(Gate::new(), Unit::Bytes);
    let secrets = ["whsec_c2l4dGVlbiBieXRlcyBvciBtb3JlIGhlcmU="];
    let signed = run(session, "sign", &json!({"secrets": secrets, "id": "m", "timestamp": 9}), b"\xff");
    run(session, "verifier.open", &json!({"secrets": secrets}), b"");
    let pairs: Vec<_> = signed["ok"].as_object().unwrap().clone().into_iter().collect();
    let as_pairs = json!({"headers": pairs, "now": 9});
    assert_eq!(run(session, "verifier.authenticate", &as_pairs, b"\xff")["ok"]["replay_key"], "m.9");
    assert_eq!(run(session, "verifier.verify", &as_pairs, b"\xff")["ok"]["id"], "m");
    assert_eq!(run(session, "verifier.verify", &as_pairs, b"\xff")["error"]["code"], "replayed");
}

#[test]
fn a_session_filters_a_stream() {
    let session = &mut Session::new(Gate::new(), Unit::Utf16);
    run(session, "sse.open", &json!({"release": "reply"}), b"");
    let upstream = b"data: {\"choices\":[{\"delta\":{\"content\":\"It is nut-free\"}}]}\n\ndata: [DONE]";
    assert_eq!(run(session, "sse.feed", &json!({"input": "push"}), upstream)["ok"]["next"], "read_reply");
    let last = run(session, "sse.feed", &json!({"input": "finish"}), b"")["ok"].take();
    assert_eq!(last["next"], "done");
    assert_eq!([&last["blocked"], &last["records"][0]["verdict"]["blocked"]], [true; 2]);
}

#[test]
fn an_error_names_the_field_at_fault() {
    for (request, message) in [
        (r#"{"id": "é", "timestamp": -1, "secrets": []}"#, "timestamp must be a whole number, not below 0"),
        (r#"{"secrets":[],"id":[],"timestamp":1}"#, "id is or holds a value that is not a string"),
        (r#"{"timestamp": 1, "secrets": "x", "id": "m"}"#, "secrets must be a list"),
        (
            r#"{"timestamp": 1, "secrets": [7], "id": "m"}"#,
            "secrets is or holds a value that is not a string",
        ),
    ] {
        assert_eq!(answer(&Gate::new(), "sign", request, b"")["error"]["message"], message);
    }
}
