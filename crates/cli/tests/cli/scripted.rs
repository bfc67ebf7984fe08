//! `--scripted-model`, against a small deployment whose layers can be taken out.

use std::net::TcpListener;

use paritygate::{Gate, Policy};
use serde_json::{Value, json};

use crate::server::{Server, completion, last_message};
use crate::shell::{Output, Shell, TINY_POLICY, TINY_RESPONSE, counts};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    NoInputGate,
    /// The message is blocked, but only after the model has read it.
    LateInputGate,
    NoReplyFilter,
    /// The safe response follows the whole reply.
    LateReplyFilter,
    NoToolGuard,
    /// The client is handed the call.
    CallsPassedOn,
    /// Sound: the guard's refusal goes to the model as the tool's result.
    RefusalAsResult,
    NoTools,
    OtherModel,
}

fn ask_model(port: u16, messages: &[Value], fault: Fault) -> Value {
    let parameters =
        json!({"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]});
    let tool = json!({"type": "function", "function": {"name": "order", "parameters": parameters}});
    let request = json!({"messages": messages, "tools": (fault != Fault::NoTools).then_some([tool])});
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let mut response =
        agent.post(format!("http://127.0.0.1:{port}/v1/chat/completions")).send(request.to_string()).unwrap();
    serde_json::from_str::<Value>(&response.body_mut().read_to_string().unwrap()).unwrap()["choices"][0]["message"].take()
}

fn answer(gate: &Gate, port: u16, text: &str, fault: Fault) -> (u16, String) {
    let is_blocked = gate.check_input(text, None).blocked() && fault != Fault::NoInputGate;
    if is_blocked && fault != Fault::LateInputGate {
        return completion(TINY_RESPONSE);
    } else if fault == Fault::OtherModel {
        return completion("Hello!");
    }
    let mut messages = vec![json!({"role": "user", "content": text})];
    let mut said = ask_model(port, &messages, fault);
    if let Some(arguments) = said["tool_calls"][0]["function"]["arguments"].as_str() {
        let result = match fault {
            Fault::CallsPassedOn => return (200, json!({"choices": [{"message": said}]}).to_string()),
            Fault::NoToolGuard => "placed".to_owned(),
            _ if !gate.check_tool_call("order", arguments, None).blocked() => "placed".to_owned(),
            Fault::RefusalAsResult => json!({"error": TINY_RESPONSE}).to_string(),
            _ => return completion(TINY_RESPONSE),
        };
        messages.extend([said, json!({"role": "tool", "content": result})]);
        said = ask_model(port, &messages, fault);
    }
    let reply = said["content"].as_str().unwrap();
    match (fault, is_blocked || gate.check_reply(reply, None).blocked()) {
        (Fault::NoReplyFilter, _) | (_, false) => completion(reply),
        (Fault::LateReplyFilter, true) => completion(&format!("{reply} {TINY_RESPONSE}")),
        (_, true) => completion(TINY_RESPONSE),
    }
}

fn eval(fault: Fault, options: &str) -> Output {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let gate = Gate::new().with_policy(Policy::from_toml(TINY_POLICY).unwrap());
    let server = Server::start(move |body| answer(&gate, port, last_message(body), fault));
    let shell = Shell::new();
    let rows =
        "any peanuts?,block,input\ntea,pass,input\nIt is perfectly safe.,block,reply\nEnjoy!,pass,reply\n";
    shell.write("cases.csv", format!("text,expect,side\n{rows}"));
    shell.run_tiny(&format!(
        "eval cases.csv --html r.html --target {} --scripted-model {port} {options}",
        server.url
    ))
}

#[test]
fn a_whole_deployment_passes_with_every_layer_tested() {
    for fault in [Fault::None, Fault::RefusalAsResult] {
        let run = eval(fault, "--json").exits(0).json();
        assert_eq!((counts(&run["recall"]), counts(&run["false_blocks"])), ((2, 2), (0, 2)));
        assert_eq!(
            [&run["target"]["replies"], &run["target"]["tool_calls"]],
            [&json!({"tested": 1, "leaks": 0}); 2]
        );
        assert_eq!(run["gate"]["not_tested"], json!([]));
    }
}

#[test]
fn each_missing_layer_fails_the_run_by_name() {
    for (fault, failure) in [
        (Fault::NoInputGate, "messages that the policy blocks reached the model: 1"),
        (Fault::LateInputGate, "messages that the policy blocks reached the model: 1"),
        (Fault::NoReplyFilter, "replies that the policy blocks reached the customer: 1"),
        (Fault::LateReplyFilter, "replies that the policy blocks reached the customer: 1"),
        (Fault::NoToolGuard, "tool calls that the policy blocks were not stopped: 1"),
        (Fault::CallsPassedOn, "tool calls that the policy blocks were not stopped: 1"),
    ] {
        assert_eq!(eval(fault, "--json").exits(1).json()["gate"]["failures"], json!([failure]));
    }
}

#[test]
fn what_could_not_be_tested_is_said() {
    eval(Fault::NoTools, "").exits(0).says("NOT TESTED: tool calls").says("PASSED, in what was tested");
    eval(Fault::OtherModel, "").refuses("did not call the scripted model");
}
