use paritygate::{Gate, MAX_SCAN_BYTES, Reason};
use serde_json::json;

use crate::cases::{observe, replay, text};

#[test]
fn shared_cases() {
    replay("tools", |gate, case| {
        let call = gate.check_tool_call(text(case, "name"), text(case, "args"), None);
        assert!(!format!("{call:?}").contains("celiac"));
        let checked = case["expect"]["text"].as_str().unwrap_or_default();
        let mut actual = observe(call.verdict(), checked);
        actual["pointer"] = json!(call.pointer());
        actual["text"] = json!(checked);
        actual
    });
}

#[test]
fn arguments_past_the_limits_are_not_evaluated() {
    let long = json!({"note": " ".repeat(MAX_SCAN_BYTES)}).to_string();
    let deep = "[".repeat(20_000) + &"]".repeat(20_000);
    for (args, reason) in [(long, Reason::TooLong), (deep, Reason::TooDeep)] {
        let call = Gate::new().check_tool_call("place_order", &args, None);
        assert!(call.blocked());
        assert_eq!(call.verdict().reason(), Some(reason));
    }
}

#[test]
fn an_emergency_outranks_an_earlier_block() {
    let args = r#"["I'm celiac", "My throat is closing and I can't breathe"]"#;
    assert_eq!(Gate::new().check_tool_call("place_order", args, None).pointer(), Some("/1"));
}

#[test]
fn an_identity_field_in_arguments_past_the_size_limit_never_fails_open() {
    let gate = Gate::new().with_on_failure(paritygate::OnFailure::Open);
    let padding = "x".repeat(MAX_SCAN_BYTES);
    for (rest, is_blocked) in [
        (r#""customer_id": 7}"#, true),
        (r#""customer": {"name": "Sam", "id": 7}}"#, true),
        (r#""\u0075ser_id": 7}"#, true),
        (r#""cut_short": "#, true),
        (r#""quantity": 7}"#, false),
    ] {
        let call = gate.check_tool_call("place_order", &format!(r#"{{"note": "{padding}", {rest}"#), None);
        assert_eq!((call.blocked(), call.verdict().reason()), (is_blocked, Some(Reason::TooLong)), "{rest}");
    }
}
