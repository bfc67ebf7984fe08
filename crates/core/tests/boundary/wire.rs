use paritygate::review::{Answer, Opinion};
use paritygate::turn::Reviewing;
use paritygate::wire::{Exchange, ExchangeOptions, Next};
use paritygate::{Gate, Reason, SAFE_RESPONSE};
use serde_json::{Value, json};

use crate::cases::{replay, text};

const CHAT: &str = "/v1/chat/completions";
const STREAMED: &[u8] = br#"{"stream": true, "messages": [{"role": "user", "content": "A latte"}]}"#;

/// The status and body that the client gets, and the body that the provider gets.
fn run(gate: &Gate, call: &Value, chunk_bytes: usize) -> (u16, String, Option<String>) {
    let (request, upstream) = (text(call, "request"), text(call, "upstream"));
    let mut chunks = upstream.as_bytes().chunks(chunk_bytes);
    let (mut exchange, mut progress) =
        gate.exchange("POST", text(call, "target"), ExchangeOptions::default());
    let (mut output, mut sent) = (String::new(), None);
    loop {
        output += &progress.output;
        progress = match progress.next {
            Next::Pass => return (200, upstream.to_owned(), Some(request.to_owned())),
            Next::Respond { status, .. } => return (status, output, sent),
            Next::Done => return (200, output, sent),
            Next::ReadRequest => exchange.request(request.as_bytes()),
            Next::Review { .. } => panic!("there is no reviewer"),
            Next::Forward { body, .. } => {
                sent = Some(body.unwrap_or_else(|| request.to_owned()));
                exchange.push(b"")
            }
            Next::ReadReply => match chunks.next() {
                Some(chunk) => exchange.push(chunk),
                None => exchange.finish(),
            },
        };
    }
}

fn forwarded(options: ExchangeOptions, request: &[u8]) -> Exchange {
    let (mut exchange, _) = Gate::new().exchange("POST", CHAT, options);
    assert!(matches!(exchange.request(request).next, Next::Forward { .. }));
    exchange
}

fn chunk(content: &str, finish_reason: Option<&str>) -> String {
    format!(
        "data: {}\n\n",
        json!({"choices": [{"delta": {"content": content}, "finish_reason": finish_reason}]})
    )
}

#[test]
fn shared_cases_split_at_every_byte() {
    replay("wire", |gate, case| {
        let whole = run(gate, &case["call"], usize::MAX);
        for size in [1, 2, 7] {
            assert_eq!(run(gate, &case["call"], size), whole, "{}", case["id"]);
        }
        let (status, output, sent) = whole;
        let unchanged = output == case["call"]["upstream"];
        let mut actual = json!({"status": status, "forwarded": sent.is_some(), "unchanged": unchanged});
        let sent = sent.unwrap_or_default();
        let lists = [
            ("present", &output, true),
            ("absent", &output, false),
            ("sent_has", &sent, true),
            ("sent_lacks", &sent, false),
        ];
        for (key, body, wanted) in lists {
            let strings = case["expect"][key].as_array().into_iter().flatten();
            actual[key] =
                strings.filter(|string| body.contains(string.as_str().unwrap()) == wanted).cloned().collect();
        }
        actual["output"] = output.into();
        actual
    });
}

#[test]
fn each_path_is_checked_passed_or_refused() {
    let next = |line: &str| {
        let (method, target) = line.split_once(' ').unwrap();
        Gate::new().exchange(method, target, ExchangeOptions::default()).1.next
    };
    for line in [
        "POST /openai/deployments/images/chat/completions?api-version=1",
        "post /models/chat/completions/",
        "POST /openai/v1/responses",
        "POST /anthropic/v1/messages?beta=true",
        "POST /v1beta/tunedModels/shop%3AgenerateContent",
        "POST /v1/projects/p/locations/l/endpoints/openapi/chat/completions",
        "POST /v1/projects/p/locations/l/publishers/anthropic/models/m:streamRawPredict",
    ] {
        assert_eq!(next(line), Next::ReadRequest, "{line}");
    }
    for line in [
        "GET /v1/models",
        "GET /v1/files/f/content",
        "DELETE /v1/responses/resp_1",
        "POST /upload/v1beta/files",
        "POST /v1/audio/transcriptions",
        "POST /v1/messages/count_tokens",
        "POST /v1beta/models/m:batchEmbedContents",
        "POST /v1/publishers/google/models/text-embedding-005:predict",
        "POST /v1/publishers/anthropic/models/count-tokens:rawPredict",
    ] {
        assert_eq!(next(line), Next::Pass, "{line}");
    }
    for line in [
        "GET /v1/realtime?model=m",
        "GET /v1/responses/resp_1",
        "GET /v1/chat/completions/chatcmpl-1",
        "GET /v1/conversations/c/items",
        "POST /openai/deployments/images/completions",
        "POST /v1/batches",
        "POST /v1/messages/batches",
        "POST /v1/threads/t/messages",
        "POST /v1/responses/compact",
        "POST /v1beta/interactions",
        "POST /v1beta/models/m:batchGenerateContent",
        "POST /v1/publishers/meta/models/m:rawPredict",
        "POST /models/m",
        "POST /api/chat",
        "POST /",
    ] {
        assert!(matches!(next(line), Next::Respond { status: 400, .. }), "{line}");
    }
}

#[test]
fn a_listed_path_matches_by_whole_segments() {
    let passes = |listed: &str| {
        let options =
            ExchangeOptions { unchecked_paths: vec![listed.to_owned()], ..ExchangeOptions::default() };
        Gate::new().exchange("POST", "/v1/batches/b/cancel", options).1.next == Next::Pass
    };
    assert!(passes("/batches/*/cancel") && passes("v1/batches/b/cancel"));
    assert!(!(passes("/v1/batches") || passes("ancel") || passes("") || passes("/")));
}

#[test]
fn nothing_after_a_question_is_sent_before_its_answer() {
    let mut options = ExchangeOptions::default();
    options.turn.reviewing = Reviewing::Always;
    let (mut exchange, _) = Gate::new().exchange("POST", CHAT, options);
    assert!(matches!(exchange.request(STREAMED).next, Next::Review { .. }));
    assert!(matches!(exchange.answer(Ok(Opinion::new(Answer::Pass))).next, Next::Forward { .. }));

    let asked = exchange.push((chunk("One latte.", Some("stop")) + "data: [DONE]\n\n").as_bytes());
    assert!(matches!(asked.next, Next::Review { text, .. } if text == "One latte."));
    assert!(!asked.output.contains("latte") && !asked.output.contains("[DONE]"));
    let answered = exchange.answer(Ok(Opinion::new(Answer::Block)));
    assert!(answered.output.contains(SAFE_RESPONSE) && answered.output.ends_with("data: [DONE]\n\n"));
    assert_eq!((answered.records.len(), answered.next), (1, Next::Done));
}

#[test]
fn a_call_out_of_turn_releases_nothing() {
    let mut exchange = forwarded(ExchangeOptions::default(), STREAMED);
    assert!(!exchange.push(chunk("It is peanut", None).as_bytes()).output.contains("peanut"));
    let progress = exchange.request(STREAMED);
    assert_eq!((progress.output.as_str(), progress.next), ("", Next::Done));
    assert_eq!(progress.records[0].verdict.reason(), Some(Reason::Aborted));
    assert_eq!(exchange.finish().output, "");
}

#[test]
fn bodies_meet_their_limits() {
    let (mut exchange, _) = Gate::new().exchange("POST", CHAT, ExchangeOptions::default());
    assert!(exchange.request(&vec![b' '; (64 << 20) + 1]).output.contains("larger than 64 MiB"));

    let mut exchange = forwarded(ExchangeOptions::default(), br#"{"messages": []}"#);
    assert_eq!(exchange.push(&vec![b' '; 16 << 20]).next, Next::ReadReply);
    let progress = exchange.push(b" ");
    assert!(
        matches!(progress.next, Next::Respond { status: 502, .. }) && progress.output.contains("too large")
    );

    let mut exchange = forwarded(ExchangeOptions::default(), STREAMED);
    let comment = format!(":{}\n", "x".repeat((1 << 20) - 2));
    let taken = (0..100).take_while(|_| exchange.push(comment.as_bytes()).next == Next::ReadReply).count();
    assert_eq!(taken, 64);
}
