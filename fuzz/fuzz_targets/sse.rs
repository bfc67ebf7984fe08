//! Whatever upstream sends, and however it is split, the client gets one well-formed stream whose
//! text and tool calls pass the gate.
#![no_main]

use std::collections::BTreeMap;

use libfuzzer_sys::fuzz_target;
use paritygate::{Gate, SAFE_RESPONSE, Stage};
use paritygate_fuzz::RELEASES;
use serde_json::Value;

fuzz_target!(|data: &[u8]| {
    let gate = Gate::new();
    let filtered = |size| {
        let mut filter = gate.sse_filter(RELEASES[data.len() % RELEASES.len()], None);
        data.chunks(size).map(|chunk| filter.push(chunk)).collect::<String>() + &filter.finish()
    };
    let output = filtered(usize::MAX);
    assert_eq!(filtered(1 + data.len() % 5), output);

    let mut frames: Vec<&str> = output.split_terminator("\n\n").filter(|frame| *frame != ":").collect();
    let last = frames.pop().unwrap();
    assert!(last == "data: [DONE]" || last.starts_with(r#"data: {"error":"#));
    let mut replies = BTreeMap::<u64, String>::new();
    for frame in frames {
        assert!(!frame.contains(['\r', '\n']));
        let chunk: Value = serde_json::from_str(frame.strip_prefix("data: ").unwrap()).unwrap();
        for choice in chunk["choices"].as_array().unwrap() {
            let delta = &choice["delta"];
            let reply = replies.entry(choice["index"].as_u64().unwrap()).or_default();
            reply.push_str(delta["content"].as_str().unwrap_or_default());
            assert!(!gate.check_reply(delta["refusal"].as_str().unwrap_or_default(), None).blocked());
            let tools =
                delta["tool_calls"].as_array().into_iter().flatten().filter_map(|call| call.get("function"));
            for call in tools.chain(delta.get("function_call")) {
                let [name, arguments] = ["name", "arguments"].map(|key| call[key].as_str().unwrap());
                assert!(!gate.check_tool_call(name, arguments, None).blocked());
            }
        }
    }
    // A reply that was cut or broken off is the scrubber target's to judge.
    for reply in replies.values().filter(|reply| last == "data: [DONE]" && !reply.ends_with(SAFE_RESPONSE)) {
        let verdict = gate.check_reply(reply, None);
        assert!(!verdict.blocked() || verdict.decided_by() == Some(Stage::Scorer), "{reply:?}");
    }
});
