use paritygate::audit::{Event, Record, TextHasher, text_hash};
use paritygate::{Gate, Mode, Side};
use serde_json::{Value, json};

use crate::cases::{replay, text};
use crate::ffi::ok;

#[test]
fn shared_cases() {
    replay("audit", |gate, case| {
        let checked = text(case, "text");
        let verdict = gate.check(text(case, "side").parse().unwrap(), checked, None);
        let request = json!({
            "verdict": verdict, "side": case["side"], "context": case["context"], "text": checked,
            "runtime": "rust", "time_ms": 0, "latency_us": 1,
        });
        let event =
            ok(gate, "audit.event", &request, case["hash_key"].as_str().unwrap_or_default().as_bytes());
        assert!(!event.to_string().contains(checked));
        assert_eq!(json!(serde_json::from_value::<Event>(event.clone()).unwrap()), event);
        event
    });
}

#[test]
fn times_are_right_around_leap_days_and_new_years() {
    let gate = Gate::new();
    for (time_ms, time) in [
        (0, "1970-01-01T00:00:00.000Z"),
        (951_868_799_999, "2000-02-29T23:59:59.999Z"),
        (1_735_689_599_001, "2024-12-31T23:59:59.001Z"),
        (1_735_689_600_000, "2025-01-01T00:00:00.000Z"),
        (4_107_542_400_000, "2100-03-01T00:00:00.000Z"),
    ] {
        assert_eq!(gate.event(&gate.check_input("", None), Record::new(Side::Input, time_ms, 0)).time, time);
    }
}

#[test]
fn a_streams_hash_does_not_depend_on_its_chunks() {
    let units = [0x61, 0xd83e, 0xdd50, 0xd83e, 0x62, 0xdd50, 0xd83e];
    for split in 0..=units.len() {
        let mut hasher = TextHasher::new(b"key").unwrap();
        hasher.push_utf16(&units[..split]);
        hasher.push("");
        hasher.push_utf16(&units[split..]);
        assert_eq!(Some(hasher.finish()), text_hash(b"key", &String::from_utf16_lossy(&units)));
    }
}

#[test]
fn an_identity_block_counts_as_enforced_in_shadow_mode() {
    let gate = Gate::new().with_mode(Mode::Shadow);
    let call = gate.check_tool_call("pay", r#"{"customer_id": 1}"#, None);
    assert!(gate.event(call.verdict(), Record::new(call.side(), 0, 0)).enforced);
}

#[test]
fn opentelemetry_gets_the_agreed_names() {
    let gate = Gate::new();
    let mut record = Record::new(Side::Input, 0, 1_042);
    record.text_hash = Some("ab".to_owned());
    record.context.insert("agent".to_owned(), "barista".to_owned());
    let event = gate.event(&gate.check_input("celiac", None), record);
    let otel = ok(&gate, "audit.otel", &json!({"event": event}), b"");
    for (name, value) in [
        ("rail.name", Value::from("input")),
        ("rail.decision", "block".into()),
        ("rail.version", gate.policy().id().into()),
        ("rail.latency_ms", 1.042.into()),
        ("input.hash", "ab".into()),
        ("rail.context.agent", "barista".into()),
    ] {
        assert_eq!(otel["attributes"][name], value, "{name}");
    }
    let counted =
        json!({"rail.name": "input", "rail.check": "text", "rail.decision": "block", "rail.enforced": true});
    assert_eq!(otel["counter_attributes"], counted);
}
