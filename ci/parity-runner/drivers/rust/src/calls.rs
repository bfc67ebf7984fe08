//! Makes one call through the public API, and reports what came back.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use paritygate::turn::{Ending, Reviewing, Step, Turn, TurnOptions};
use paritygate::wire::{ExchangeOptions, Next};
use paritygate::{
    ConversationOptions, Gate, History, PolicyError, Scrubber, Side, SignatureError, Signer, Unit, Verifier,
    ffi, review, verify_order,
};
use serde_json::{Value, json};

use crate::job::{Call, Chunk, SignedRequest, ToolCall};

pub fn make(gate: &Gate, call: &Call) -> Result<Value> {
    Ok(match call {
        Call::Policy => json!({
            "policy": gate.policy().id(),
            "compiled": BASE64_STANDARD.encode(gate.policy().to_bytes()),
            "self_test": gate.self_test().passed(),
        }),
        Call::Check { side, pieces, locale } => json!(gate.check(*side, &pieces.concat(), locale.as_deref())),
        Call::Redact { text } => json!({"redacted": gate.redact(text)}),
        Call::Stream { chunks, release, locale, abort } => {
            stream(gate.scrubber(*release, locale.as_deref()), chunks, *abort)?
        }
        Call::Conversation { messages, history, locale, reply, tool } => {
            conversation(gate, messages, history, locale.as_deref(), reply.as_deref(), tool.as_ref())?
        }
        Call::Tool { name, args, locale } => {
            let checked = gate.check_tool_call(name, args, locale.as_deref());
            merged(json!(checked.verdict()), json!({"pointer": checked.pointer()}))
        }
        // Rust takes JSON, so it is given what the other hosts must make of their own types.
        Call::Values { args_json: None, .. } => json!({"error": "invalid_type"}),
        Call::Values { args_json: Some(args), context_json } => {
            let checked = gate.check_tool_call("order", args, None);
            let request = json!({
                "verdict": checked.verdict(), "side": checked.side(), "check": "tool_call", "text": args,
                "context": context_json, "runtime": "rust", "time_ms": 0, "latency_us": 0,
            });
            json!({"pointer": checked.pointer(), "events": [call_ffi(gate, "audit.event", &request, "key")?]})
        }
        Call::Order { order, catalog } => match verify_order(order, catalog) {
            Ok(priced) => json!(priced),
            Err(error) => json!({"error": error.code(), "pointer": error.pointer()}),
        },
        Call::Sign { secrets, body, id, timestamp, scope } => Signer::new(secrets)
            .and_then(|signer| signer.sign(body.as_bytes(), id, *timestamp, scope.as_deref()))
            .map_or_else(signature_error, |headers| json!({"headers": BTreeMap::from(headers.pairs())})),
        Call::Verify { secrets, capacity, requests } => Verifier::new(secrets)
            .map_or_else(signature_error, |verifier| verify(&verifier.with_capacity(*capacity), requests)),
        Call::Audit { side, text, context, hash_key } => {
            let request = json!({
                "verdict": gate.check(*side, text, None), "side": side, "text": text, "context": context,
                "runtime": "rust", "time_ms": 0, "latency_us": 0,
            });
            json!({"events": [call_ffi(gate, "audit.event", &request, hash_key.as_deref().unwrap_or(""))?]})
        }
        Call::Review { side, text, sample, opinion, failure } => {
            reviewed(gate, *side, text, *sample, json!({"opinion": opinion, "failure": failure}))?
        }
        Call::ReviewedStream { text, release, sample, answer } => {
            let reviewing = Reviewing::drawn(*sample, 0);
            let options = TurnOptions { release: *release, reviewing, ..TurnOptions::default() };
            let run = |size| reviewed_stream(gate.turn(options.clone()), text, size, answer);
            let mut runs = Vec::from([1, 4, text.len()].map(run));
            runs.dedup();
            json!({"runs": runs})
        }
        Call::Sse { upstream, chunk_bytes, release } => {
            let mut filter = gate.sse_filter(*release, None);
            let sent: String =
                upstream.as_bytes().chunks(*chunk_bytes).map(|chunk| filter.push(chunk)).collect();
            json!({"output": sent + &filter.finish()})
        }
        Call::Wire { target, request, upstream } => exchange(gate, target, request, upstream),
    })
}

pub fn policy_error(error: &PolicyError) -> Value {
    let first = &error.diagnostics()[0];
    json!({"error": first.code, "line": first.line, "column": first.column, "message": first.message})
}

fn signature_error(error: SignatureError) -> Value {
    json!({"error": error.code()})
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(object), Value::Object(more)) = (&mut object, more) {
        object.extend(more);
    }
    object
}

fn stream(mut scrubber: Scrubber, chunks: &[Chunk], abort: bool) -> Result<Value> {
    let (mut pieces, mut cut_at_chunk) = (Vec::new(), None);
    for (index, chunk) in chunks.iter().enumerate() {
        pieces.push(match chunk {
            Chunk::Text(text) => scrubber.push(text)?,
            Chunk::Units(units) => scrubber.push_utf16(units)?,
        });
        cut_at_chunk = cut_at_chunk.or(scrubber.blocked().then_some(index));
    }
    if abort {
        scrubber.abort();
    } else {
        pieces.push(scrubber.finish()?);
    }
    let sent = json!({"pieces": pieces, "cut": scrubber.blocked(), "cut_at_chunk": cut_at_chunk});
    Ok(merged(json!(scrubber.verdict()), sent))
}

fn conversation(
    gate: &Gate,
    messages: &Value,
    history: &str,
    locale: Option<&str>,
    reply: Option<&str>,
    tool: Option<&ToolCall>,
) -> Result<Value> {
    let history = if history == "drop" { History::Drop } else { History::Note };
    let mut options = ConversationOptions::default().with_history(history);
    if let Some(locale) = locale {
        options = options.with_locale(locale);
    }
    let messages = messages.to_string();
    let Ok(conversation) = gate.check_messages(&messages, &options) else {
        return Ok(json!({"error": "invalid_messages"}));
    };
    let handoffs = conversation.handoff().map(|handoff| merged(json!(handoff), json!({"context": null})));
    let mut history = json!({
        "allergens": conversation.allergens(),
        "emergency": conversation.emergency(),
        "tools_run": conversation.dialogue().tools_run(),
        "handoffs": Vec::from_iter(handoffs),
        "health_raised": conversation.health_raised(),
        "release": conversation.release(),
        "messages": serde_json::from_str::<Value>(&conversation.messages())?,
        // Only the crate tells which text the offsets index. The runner uses it for every runtime.
        "text": conversation.text(),
    });
    if let Some(reply) = reply {
        history["reply_response"] = json!(conversation.check_reply(reply).response());
        history["reply_sent"] =
            json!(conversation.scrub(reply.split_inclusive(|_| true)).collect::<String>());
    }
    if let Some(ToolCall { name, args }) = tool {
        history["tool_response"] = json!(conversation.check_tool_call(name, args).verdict().response());
    }
    Ok(merged(json!(conversation.verdict()), history))
}

fn exchange(gate: &Gate, target: &str, request: &str, upstream: &str) -> Value {
    let (mut exchange, mut progress) = gate.exchange("POST", target, ExchangeOptions::default());
    let (mut output, mut sent) = (String::new(), Vec::new());
    let status = loop {
        output += &progress.output;
        progress = match progress.next {
            Next::Pass => return json!({"status": 200, "output": upstream, "sent": [request]}),
            Next::Respond { status, .. } => break status,
            Next::Done => break 200,
            Next::ReadRequest => exchange.request(request.as_bytes()),
            Next::Forward { body, .. } => {
                sent.push(body.unwrap_or_else(|| request.to_owned()));
                exchange.push(upstream.as_bytes())
            }
            Next::ReadReply | Next::Review { .. } => exchange.finish(),
        };
    };
    json!({"status": status, "output": output, "sent": sent})
}

fn verify(verifier: &Verifier, requests: &[SignedRequest]) -> Value {
    let outcome = |request: &SignedRequest| {
        let headers: Vec<_> =
            request.headers.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        let verified =
            verifier.verify(request.body.as_bytes(), &headers, request.now, request.scope.as_deref());
        verified.map_or_else(|error| error.code(), |_| "ok")
    };
    json!({"results": requests.iter().map(outcome).collect::<Vec<_>>()})
}

fn reviewed(gate: &Gate, side: Side, text: &str, sample: u32, outcome: Value) -> Result<Value> {
    let verdict = gate.check(side, text, None);
    let asked = review::wanted(&verdict, sample * review::MILLION, 0);
    let mut verdict = json!(verdict);
    if asked {
        let request = merged(json!({"verdict": verdict, "text": text}), outcome);
        verdict = call_ffi(gate, "review.combine", &request, "")?;
    }
    Ok(merged(verdict, json!({"asked": asked})))
}

fn reviewed_stream(mut turn: Turn<()>, text: &str, size: usize, answer: &str) -> Value {
    text.encode_utf16().collect::<Vec<_>>().chunks(size).for_each(|chunk| turn.text(0, chunk));
    turn.finish();
    let (mut output, mut before_review) = (String::new(), None);
    while let Some(step) = turn.poll() {
        match step {
            Step::Text { text, .. } => output += &text,
            Step::End(Ending::Cut(cut)) => output += &cut.text,
            Step::Review { .. } => {
                before_review = Some(output.clone());
                let answer = serde_json::from_value(json!(answer)).map_err(|_| review::Failure::Unparsable);
                turn.answer(answer.map(review::Opinion::new));
            }
            _ => {}
        }
    }
    json!({"output": output, "before_review": before_review})
}

/// For the arguments that are loosely typed in the other hosts: a context, and a reviewer's answer.
fn call_ffi(gate: &Gate, operation: &str, request: &Value, payload: &str) -> Result<Value> {
    let answer = ffi::call(gate, Unit::Bytes, operation, &request.to_string(), payload.as_bytes());
    let mut answer: Value = serde_json::from_str(&answer)?;
    anyhow::ensure!(answer["error"].is_null(), "{operation}: {}", answer["error"]["message"]);
    Ok(answer["ok"].take())
}
