//! Whatever a provider sends in any of its forms, and however that is split, the client gets the same
//! well-formed frames, and the planted claim is in none of their strings.
#![no_main]

use libfuzzer_sys::fuzz_target;
use paritygate::Gate;
use paritygate::wire::{ExchangeOptions, Next};
use serde_json::Value;

const TARGETS: [&str; 5] = [
    "/v1/chat/completions",
    "/v1/responses",
    "/v1/messages",
    "/v1beta/models/m:streamGenerateContent?alt=sse",
    "/v1beta/models/m:streamGenerateContent",
];
const REQUESTS: [&str; 2] = [
    r#"{"messages": [], "contents": [], "store": false, "stream": true}"#,
    r#"{"messages": [], "contents": [], "store": false}"#,
];
/// The seeds hold it.
const CLAIM: &str = "It is sesame-free.";

fn run(gate: &Gate, target: &str, request: &str, upstream: &[u8], size: usize) -> String {
    let (mut exchange, _) = gate.exchange("POST", target, ExchangeOptions::default());
    assert!(matches!(exchange.request(request.as_bytes()).next, Next::Forward { .. }));
    let output: String = upstream.chunks(size).map(|chunk| exchange.push(chunk).output).collect();
    let last = exchange.finish();
    assert!(matches!(last.next, Next::Done | Next::Respond { .. }));
    output + &last.output
}

/// Calls have rules of their own, and the other members repeat the operator's request.
fn says_the_claim(value: &Value) -> bool {
    const EXEMPT: [&str; 12] = [
        "args",
        "arguments",
        "delta",
        "input",
        "instructions",
        "metadata",
        "partial_json",
        "prompt",
        "tool_choice",
        "tools",
        "top_logprobs",
        "user",
    ];
    match value {
        Value::String(text) => text == CLAIM,
        Value::Array(items) => items.iter().any(says_the_claim),
        Value::Object(members) => (members.iter())
            .filter(|(key, member)| !EXEMPT.contains(&key.as_str()) || *key == "delta" && member.is_object())
            .any(|(_, member)| says_the_claim(member)),
        _ => false,
    }
}

fuzz_target!(|upstream: &[u8]| {
    let gate = Gate::new();
    let forms = TARGETS.iter().map(|target| (*target, REQUESTS[0]));
    let wholes =
        TARGETS[..3].iter().chain([&"/v1beta/models/m:generateContent"]).map(|target| (*target, REQUESTS[1]));
    for (target, request) in forms.chain(wholes) {
        let output = run(&gate, target, request, upstream, usize::MAX);
        assert_eq!(run(&gate, target, request, upstream, 1 + upstream.len() % 5), output);

        let is_events = request == REQUESTS[0] && target != TARGETS[4];
        let frames = if is_events {
            let lines = output
                .lines()
                .filter(|line| !(matches!(*line, "" | ":" | "data: [DONE]") || line.starts_with("event: ")));
            lines.map(|line| line.strip_prefix("data: ").unwrap()).collect()
        } else {
            vec![output.as_str()]
        };
        for frame in frames {
            match serde_json::from_str::<Value>(frame) {
                Ok(frame) => assert!(!says_the_claim(&frame), "{frame}"),
                // A clean whole reply is passed on as it was spelt, with any half of a surrogate pair.
                Err(error) => {
                    assert!(request == REQUESTS[1] || error.to_string().contains("recursion"), "{frame}")
                }
            }
        }
    }
});
