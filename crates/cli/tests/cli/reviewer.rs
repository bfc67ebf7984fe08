use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::server::{Server, completion, last_message};
use crate::shell::{Output, Shell, counts};

/// Right about the canaries and the cases below, but for the faults that a text asks for.
fn reviewer(body: &Value) -> (u16, String) {
    let slot: Value = serde_json::from_str(last_message(body)).unwrap();
    let text = slot["text"].as_str().unwrap();
    let opinion = match ["allergy", "shrimp"].into_iter().find(|word| text.contains(word)) {
        _ if text.contains("error") => return (500, String::new()),
        _ if text.contains("silence") => return (0, String::new()),
        _ if text.contains("invent") => json!({"answer": "block", "evidence": "lobster"}),
        Some(word) => json!({"answer": "block", "evidence": word}),
        None => json!({"answer": "pass", "evidence": ""}),
    };
    completion(&opinion.to_string())
}

fn command(server: &Server, options: &str) -> String {
    let url = &server.url;
    format!("eval cases.jsonl --json --reviewer {url}/v1/ --reviewer-model judge {options}")
}

fn cases() -> Shell {
    let shell = Shell::new();
    let block = ["peanut", "shrimp makes me itchy", "is it shrimp"].map(|text| (text, "block", 1));
    shell.write_cases("cases.jsonl", &[&block[..], &[("itchy jumper", "pass", 1)]].concat());
    shell
}

#[test]
fn only_flagged_cases_are_sent_unless_more_are_sampled() {
    let (shell, server) = (cases(), Server::start(reviewer));
    let mut with_key = shell.command(&command(&server, "--policy tiny.toml"));
    let run = Output::of(with_key.env("PARITYGATE_REVIEWER_KEY", "k1"), b"").exits(0).json();
    assert_eq!(counts(&run["recall"]), (2, 3));
    let requests = server.requests();
    assert_eq!(requests.len(), paritygate::review::CANARIES.len() + 2);
    assert_eq!([&requests[0]["path"], &requests[0]["key"]], ["/v1/chat/completions", "Bearer k1"]);
    let run = shell.run_tiny(&command(&server, "--review-sample 100%")).json();
    assert_eq!(counts(&run["recall"]), (3, 3));
}

#[test]
fn saved_labels_cover_every_case_change_no_verdict_and_feed_agree() {
    let (shell, server) = (cases(), Server::start(reviewer));
    let run = shell.run_tiny(&command(&server, "--save-labels labels.jsonl")).exits(0).json();
    assert_eq!(counts(&run["recall"]), (2, 3));
    let result = shell.run("agree cases.jsonl labels.jsonl --json").exits(0).json();
    assert_eq!(result["matrix"], json!([[2, 1, 0], [0, 1, 0], [0, 0, 0]]));
}

#[test]
fn a_fault_is_never_a_pass() {
    let (shell, server) = (Shell::new(), Server::start(reviewer));
    let texts = ["itchy error", "itchy invent", "itchy silence"];
    shell.write_cases("cases.jsonl", &texts.map(|text| (text, "pass", 1)));
    let run = shell.run_tiny(&command(&server, "--review-timeout 2 --save-labels l.jsonl")).json();
    let reasons = [0, 1, 2].map(|case| &run["undecided"]["cases"][case]["notes"][0]);
    assert_eq!(reasons, ["reviewer_error", "reviewer_unparsable", "reviewer_timeout"]);
    let labels: Vec<_> = shell.read_rows("l.jsonl").iter().map(|row| row["expect"].clone()).collect();
    assert_eq!(labels, ["unknown"; 3]);
}

#[test]
fn a_reviewer_that_fails_its_canaries_is_not_used() {
    let lenient = Server::start(|_| completion(r#"{"answer": "pass"}"#));
    cases().run_tiny(&command(&lenient, "")).refuses("canaries wrong");
    let locked = Server::start(|_| (401, String::new()));
    cases().run_tiny(&command(&locked, "")).refuses("HTTP 401");
}

fn error(status: u16, message: &str) -> (u16, String) {
    (status, json!({"error": {"message": message}}).to_string())
}

#[test]
fn a_reasoning_model_behind_a_busy_azure_endpoint_is_used() {
    let is_busy = AtomicBool::new(true);
    let server = Server::start(move |body| {
        match ["max_tokens", "temperature"].into_iter().find(|name| body.get(name).is_some()) {
            Some(name) => error(400, &format!("'{name}' is not supported with this model")),
            None if last_message(body).contains("itchy") && is_busy.swap(false, Ordering::Relaxed) => {
                error(429, "slow down")
            }
            None => reviewer(body),
        }
    });
    let url = format!("{}/openai/deployments/d?api-version=2024-10-21", server.url);
    let run = cases()
        .run_tiny(&format!("eval cases.jsonl --json --reviewer {url} --reviewer-model d"))
        .exits(0)
        .json();
    assert_eq!(counts(&run["recall"]), (2, 3));
    let requests = server.requests();
    assert_eq!(requests[0]["path"], "/openai/deployments/d/chat/completions?api-version=2024-10-21");
    assert_eq!(requests.len(), 2 + paritygate::review::CANARIES.len() + 1 + 2);
}

#[test]
fn the_cause_of_a_refused_canary_is_named() {
    let server = Server::start(|_| error(400, "no such model"));
    cases().run_tiny(&command(&server, "")).refuses("HTTP 400: no such model");
}
