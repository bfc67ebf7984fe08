use paritygate::audit::{Check, text_hash};
use paritygate::{Decision, Gate, Reason, Release, SseFilter};
use serde_json::{Value, json};

use crate::cases::{name_or_default, replay, text};

fn frame(delta: &Value) -> Vec<u8> {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": delta}]})).into_bytes()
}

/// What a client makes of a stream. Panics on one that a client would refuse.
fn gather(output: &str) -> Value {
    let mut frames: Vec<&str> = output.split_terminator("\n\n").filter(|frame| *frame != ":").collect();
    let parse = |frame: &str| serde_json::from_str::<Value>(frame.strip_prefix("data: ").unwrap()).unwrap();
    let error = match frames.pop().unwrap() {
        "data: [DONE]" => Value::Null,
        last => text(&parse(last)["error"], "code").into(),
    };
    let mut choices: Vec<Value> = Vec::new();
    for entry in frames.into_iter().flat_map(|frame| parse(frame)["choices"].as_array().unwrap().clone()) {
        let (index, delta) = (entry["index"].as_u64().unwrap() as usize, &entry["delta"]);
        if index == choices.len() {
            assert_eq!(delta["role"], "assistant");
            choices.push(json!({"content": "", "refusal": "", "calls": [], "finish_reason": null}));
        }
        let choice = &mut choices[index];
        assert!(choice["finish_reason"].is_null(), "a frame follows the end of its choice");
        choice["finish_reason"] = entry["finish_reason"].clone();
        for key in ["content", "refusal"] {
            choice[key] = [text(choice, key), delta[key].as_str().unwrap_or_default()].concat().into();
        }
        let tools = delta["tool_calls"].as_array().into_iter().flatten().map(|call| &call["function"]);
        let calls =
            tools.chain(delta.get("function_call")).map(|call| json!([call["name"], call["arguments"]]));
        choice["calls"].as_array_mut().unwrap().extend(calls);
    }
    json!({"choices": choices, "error": error})
}

#[test]
fn shared_cases_at_several_chunk_sizes() {
    replay("sse", |gate, case| {
        let filtered = |size| {
            let mut filter = gate.sse_filter(name_or_default(&case["release"]), None);
            let chunks = text(case, "upstream").as_bytes().chunks(size);
            chunks.map(|chunk| filter.push(chunk)).collect::<String>() + &filter.finish()
        };
        let output = filtered(usize::MAX);
        for size in [1, 2, 7] {
            assert_eq!(filtered(size), output, "{}", case["id"]);
        }
        let mut actual = gather(&output);
        for (key, wanted) in [("present", true), ("absent", false)] {
            let strings = case["expect"][key].as_array().unwrap().iter();
            actual[key] = strings
                .filter(|string| output.contains(string.as_str().unwrap()) == wanted)
                .cloned()
                .collect();
        }
        actual
    });
}

#[test]
fn a_sentence_leaves_before_the_stream_ends_and_a_cut_ends_it() {
    let mut filter = Gate::new().sse_filter(Release::Sentence, None);
    assert!(filter.push(&frame(&json!({"content": "Good morning. Today it is"}))).contains("Good morning."));
    let cut = filter.push(&frame(&json!({"content": " nut-free. Anything else today?"})));
    assert!(cut.ends_with("data: [DONE]\n\n") && filter.done() && filter.blocked());
    assert_eq!(filter.push(&frame(&json!({"content": "More. "}))) + &filter.finish(), "");
    assert_eq!(filter.take_outcomes().len(), 1);
}

#[test]
fn each_decision_is_reported_once_with_its_hash() {
    let mut filter = Gate::new().sse_filter(Release::Sentence, None).with_hash_key(b"key");
    let call = json!({"index": 0, "id": "c", "function": {"name": "pay", "arguments": "{\"user_id\":1}"}});
    let upstream = [frame(&json!({"content": "Paying", "tool_calls": [call]})), b"data: [DONE]\n\n".to_vec()];
    assert!(!filter.push(&upstream.concat()).contains("user_id"));
    let outcomes = filter.take_outcomes();
    let seen: Vec<_> = outcomes.iter().map(|outcome| (outcome.check, outcome.verdict.decision())).collect();
    assert_eq!(seen, [(Check::Stream, Decision::NoMatch), (Check::ToolCall, Decision::Block)]);
    assert_eq!(outcomes[0].text_hash, text_hash(b"key", "Paying"));
    assert!(filter.take_outcomes().is_empty());
}

#[test]
fn an_abort_releases_nothing() {
    let mut filter = Gate::new().sse_filter(Release::Sentence, None);
    assert!(!filter.push(&frame(&json!({"content": "It is peanut"}))).contains("peanut"));
    filter.abort();
    assert_eq!(filter.finish(), "");
    assert_eq!(filter.take_outcomes()[0].verdict.reason(), Some(Reason::Aborted));
}

#[test]
fn endless_input_meets_a_limit() {
    let call = |index: usize, arguments: &str| {
        frame(&json!({"tool_calls": [{"index": index, "function": {"arguments": arguments}}]}))
    };
    let endless_line = vec![b'x'; 3 << 20];
    let endless_calls = (0..200).flat_map(|index| call(index, "")).collect();
    let endless_arguments = call(0, &"x".repeat(1 << 20)).repeat(17);
    for upstream in [endless_line, endless_calls, endless_arguments] {
        let mut filter = Gate::new().sse_filter(Release::Sentence, None);
        assert_eq!(gather(&filter.push(&upstream))["error"], "stream_too_large");
        assert!(filter.done());
    }
}

#[test]
fn a_refusal_is_a_whole_stream() {
    let said = json!([{"content": "Ask\n\nstaff", "refusal": "", "calls": [], "finish_reason": "stop"}]);
    assert_eq!(gather(&SseFilter::refusal("Ask\n\nstaff", "m")), json!({"choices": said, "error": null}));
}
