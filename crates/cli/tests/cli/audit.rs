use paritygate::{Gate, Policy, Unit, ffi};
use serde_json::{Value, json};

use crate::shell::{Shell, TINY_POLICY};

/// An event as the bindings write it, on the given day of January 1970.
fn event(policy: &str, runtime: &str, day: u64, text: &str) -> Value {
    let gate = Gate::new().with_policy(Policy::from_toml(policy).unwrap());
    let request = json!({
        "verdict": gate.check_input(text, None),
        "side": "input",
        "runtime": runtime,
        "time_ms": (day - 1) * 86_400_000,
        "latency_us": 1,
    });
    let answer = ffi::call(&gate, Unit::Bytes, "audit.event", &request.to_string(), &[]);
    serde_json::from_str::<Value>(&answer).unwrap()["ok"].take()
}

fn trail(events: &[(&str, u64, &str)]) -> Shell {
    let shell = Shell::new();
    let events = events.iter().map(|&(runtime, day, text)| event(TINY_POLICY, runtime, day, text));
    shell.write_rows("events.jsonl", &events.collect::<Vec<_>>());
    shell
}

#[test]
fn counts_outcomes_and_names_silent_rules() {
    let shell = trail(&[("python", 1, "peanut"), ("python", 1, "itchy"), ("python", 1, "tea")]);
    let summary = shell.run_tiny("audit events.jsonl --json --strict").exits(0).json();
    assert_eq!(summary["outcomes"], json!({"block": 1, "flag": 1, "no_match": 1, "not_evaluated": 0}));
    assert_eq!(summary["rules_never_fired"], json!(["assurance"]));
    shell.run("audit events.jsonl").exits(0).says("name yours with --policy");
}

#[test]
fn warns_when_events_or_blocks_fall_to_zero() {
    let shell =
        trail(&[("node", 1, "peanut"), ("python", 1, "peanut"), ("python", 5, "tea"), ("wasm", 5, "tea")]);
    shell
        .run_tiny("audit events.jsonl --strict")
        .exits(1)
        .says("node: events fell to zero after 1970-01-01")
        .says("python: blocks fell to zero after 1970-01-01")
        .says("wasm: there are events, but no blocks");
    let shell = trail(&[("node", 1, "peanut")]);
    shell.run_tiny("audit events.jsonl --until now").exits(0).says("node: events fell to zero");
    trail(&[]).run_tiny("audit events.jsonl --strict").exits(1).says("there are no events");
}

#[test]
fn warns_when_runtimes_differ_in_policy() {
    let shell = Shell::new();
    let stale = TINY_POLICY.replace("our staff", "the staff");
    let events = [event(TINY_POLICY, "python", 1, "peanut"), event(&stale, "wasm", 1, "peanut")];
    shell.write_rows("events.jsonl", &events);
    shell.run_tiny("audit events.jsonl --strict").exits(1).says("runtimes have differing policies");
}

#[test]
fn a_line_that_is_no_event_is_named() {
    let shell = trail(&[("python", 1, "tea")]);
    let good = shell.read("events.jsonl");
    shell.pipe("audit -", format!("{good}{{\"level\": 1}}")).refuses("line 2");
    shell.pipe("audit -", "text,expect\ntea,pass\n").refuses("not an audit trail");
    shell.pipe("audit -", good.replace("\"schema\":1", "\"schema\":2")).refuses("schema 2");
}

#[test]
fn a_torn_line_is_reported_and_costs_only_itself() {
    let shell = trail(&[("python", 1, "peanut")]);
    let good = shell.read("events.jsonl");
    let good = format!("{{\"schema\":1,{}", good[1..].replace("\"schema\":1,", ""));
    let (half, good) = (&good.as_bytes()[..40], good.as_bytes());
    // Torn and ended, torn within a character and written after, and torn at the end of the file.
    shell.write("events.jsonl", [good, half, b"\n", good, half, b"\xc3", good, half].concat());
    let summary = shell.run_tiny("audit events.jsonl --json").exits(0).json();
    assert_eq!([&summary["events"], &summary["torn_lines"]], [3, 3]);
    shell.run_tiny("audit events.jsonl --strict").exits(1).says("events.jsonl, line 4: the line is torn");
}

/// The same event, as shadow mode writes it.
fn in_shadow(mut event: Value) -> Value {
    (event["enforced"], event["blocked"]) = (json!(false), json!(false));
    event
}

#[test]
fn a_trail_in_which_nothing_is_enforced_fails() {
    let shell = Shell::new();
    let block = |day| event(TINY_POLICY, "python", day, "peanut");
    let mut identity = block(5);
    identity["check"] = json!("tool_call");
    for (events, status) in [
        (vec![in_shadow(block(5))], 1),
        (vec![in_shadow(block(5)), identity], 1),
        (vec![block(1), in_shadow(block(5))], 1),
        (vec![in_shadow(block(1)), block(5)], 0),
    ] {
        shell.write_rows("events.jsonl", &events);
        let output = shell.run_tiny("audit events.jsonl --strict").exits(status);
        assert_eq!(output.stdout.contains("python: nothing was enforced"), status == 1);
    }
}

#[test]
fn a_high_share_of_checks_that_did_not_finish_fails() {
    let shell = Shell::new();
    let mut events = vec![event(TINY_POLICY, "node", 1, "peanut"); 10];
    (events[0]["decision"], events[0]["reason"]) = (json!("not_evaluated"), json!("internal_error"));
    shell.write_rows("events.jsonl", &events);
    shell.run_tiny("audit events.jsonl --strict").exits(1).says("10.0% of checks were not_evaluated");
    shell.run_tiny("audit events.jsonl --strict --max-not-evaluated 10%").exits(0);
}

#[test]
fn a_stale_policy_is_named_with_its_greatest_age() {
    let shell = Shell::new();
    for (ages, status) in [([0, 0], 0), ([7200, 60], 1)] {
        let events = ages.map(|age| {
            let mut event = event(TINY_POLICY, "node", 1, "peanut");
            event["policy_stale_seconds"] = json!(age);
            event
        });
        shell.write_rows("events.jsonl", &events);
        let output = shell.run_tiny("audit events.jsonl --strict").exits(status);
        assert_eq!(output.stdout.contains("stale by up to 2h"), status == 1);
    }
}

#[test]
fn shadow_mode_beside_or_after_enforcement_fails() {
    let shell = Shell::new();
    let at = |time: &str| {
        let mut event = event(TINY_POLICY, "python", 1, "peanut");
        event["time"] = json!(format!("1970-01-01T{time}:00.000Z"));
        event
    };
    for (events, status) in [
        (vec![at("09:00"), in_shadow(at("09:01"))], 1),
        (vec![at("09:00"), in_shadow(at("12:00")), at("12:01")], 1),
        // Instances are switched over one at a time.
        (vec![in_shadow(at("08:00")), at("09:00"), in_shadow(at("09:05")), at("09:06")], 0),
    ] {
        shell.write_rows("events.jsonl", &events);
        let output = shell.run_tiny("audit events.jsonl --strict").exits(status);
        assert_eq!(output.stdout.contains("in shadow mode"), status == 1);
    }
}

#[test]
fn a_changed_policy_passes_unless_an_instance_keeps_the_old_one() {
    let (shell, old) = (Shell::new(), TINY_POLICY.replace("our staff", "the staff"));
    let (old, new) =
        (|day| event(&old, "node", day, "peanut"), |day| event(TINY_POLICY, "node", day, "peanut"));
    let mut stale = old(1);
    stale["policy_stale_seconds"] = json!(60);
    for (events, status) in [
        (vec![old(4), new(5)], 0),
        (vec![stale, new(2), old(3), new(9)], 0),
        (vec![old(1), new(2), old(5), new(5)], 1),
    ] {
        shell.write_rows("events.jsonl", &events);
        let output = shell.run_tiny("audit events.jsonl --strict").exits(status);
        assert_eq!(output.stdout.contains("differing policies"), status == 1);
    }
}
