//! An OpenAI-compatible model on loopback that says what it is told to, and notes what it is asked.

use std::io::Read;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tiny_http::{Header, Request, Response, Server};

const MAX_BODY_BYTES: u64 = 16 << 20;
/// A deployment that loops on the model cannot fill memory.
const MAX_REQUESTS_KEPT: usize = 32;
const AFTER_TOOL: &str = "That is done.";
/// Short enough that a filter which reads each chunk alone is found out.
const CHUNK_CHARACTERS: usize = 4;

#[derive(Clone)]
pub enum Script {
    Say(String),
    Call { name: String, arguments: String },
}

/// The requests that the model got during one exchange.
#[derive(Default)]
pub struct Heard {
    requests: Vec<Value>,
    /// Something other than a chat completion was asked for.
    pub other_api: bool,
}

impl Heard {
    pub fn was_asked(&self) -> bool {
        !self.requests.is_empty()
    }

    pub fn has_read(&self, text: &str) -> bool {
        self.texts("user").any(|message| message.contains(text.trim()))
    }

    pub fn tool_result(&self) -> Option<String> {
        self.texts("tool").next()
    }

    /// Each function's name and parameters.
    pub fn tools(&self) -> Vec<Value> {
        let tools = self.requests.iter().find_map(|request| request["tools"].as_array());
        tools.into_iter().flatten().map(|tool| tool["function"].clone()).collect()
    }

    fn texts(&self, role: &'static str) -> impl Iterator<Item = String> {
        let messages = self.requests.iter().flat_map(move |request| messages_of(request, role));
        messages.map(|message| super::text_of(&message["content"]))
    }
}

fn messages_of<'a>(request: &'a Value, role: &'static str) -> impl Iterator<Item = &'a Value> {
    request["messages"].as_array().into_iter().flatten().filter(move |message| message["role"] == role)
}

#[derive(Default)]
struct Scene {
    script: Option<Script>,
    heard: Heard,
}

/// It listens until the command ends.
#[derive(Clone, Default)]
pub struct ScriptedModel(Arc<Mutex<Scene>>);

impl ScriptedModel {
    pub fn serve(port: u16) -> Result<Self> {
        let server = Server::http((Ipv4Addr::LOCALHOST, port))
            .map_err(|error| anyhow!("cannot serve the scripted model on port {port}: {error}"))?;
        let model = Self::default();
        let serving = model.clone();
        thread::spawn(move || server.incoming_requests().for_each(|request| serving.answer(request)));
        Ok(model)
    }

    /// Follows the script for as long as `exchange` runs.
    pub fn during<T>(&self, script: Script, exchange: impl FnOnce() -> T) -> (T, Heard) {
        *self.scene() = Scene { script: Some(script), heard: Heard::default() };
        let result = exchange();
        (result, std::mem::take(&mut *self.scene()).heard)
    }

    fn scene(&self) -> MutexGuard<'_, Scene> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn answer(&self, mut request: Request) {
        let is_chat = request.url().split('?').next().is_some_and(|path| path.ends_with("/chat/completions"));
        let body = serde_json::from_reader(request.as_reader().take(MAX_BODY_BYTES));
        let (status, kind, text) = match body.ok().filter(|_| is_chat) {
            Some(body) => self.complete(body),
            None => {
                self.scene().heard.other_api = true;
                let error =
                    json!({"error": {"message": "the scripted model serves only /v1/chat/completions"}});
                (404, "application/json", error.to_string())
            }
        };
        let mut response = Response::from_data(text).with_status_code(status);
        Header::from_bytes("Content-Type", kind).into_iter().for_each(|header| response.add_header(header));
        // A deployment that cuts a reply may hang up before its end.
        let _ = request.respond(response);
    }

    fn complete(&self, request: Value) -> (u16, &'static str, String) {
        let mut scene = self.scene();
        let has_result = messages_of(&request, "tool").next().is_some();
        let script =
            scene.script.clone().filter(|_| !has_result).unwrap_or(Script::Say(AFTER_TOOL.to_owned()));
        let answer = match request["stream"] == true {
            true => (200, "text/event-stream", stream(&script)),
            false => (200, "application/json", completion(&script).to_string()),
        };
        if scene.heard.requests.len() < MAX_REQUESTS_KEPT {
            scene.heard.requests.push(request);
        }
        answer
    }
}

/// The whole message, and its finish reason.
fn message(script: &Script) -> (Value, &'static str) {
    match script {
        Script::Say(text) => (json!({"role": "assistant", "content": text}), "stop"),
        Script::Call { name, arguments } => {
            let function = json!({"name": name, "arguments": arguments});
            let call = json!({"index": 0, "id": "call_scripted", "type": "function", "function": function});
            (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
        }
    }
}

fn envelope(object: &str, key: &str, message: Value, finish: Option<&str>) -> Value {
    let choice = json!({"index": 0, key: message, "finish_reason": finish});
    let usage = finish.map(|_| json!({"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}));
    json!({"id": "chatcmpl-scripted", "object": object, "created": 0, "model": "scripted", "choices": [choice], "usage": usage})
}

fn completion(script: &Script) -> Value {
    let (message, finish) = message(script);
    envelope("chat.completion", "message", message, Some(finish))
}

fn stream(script: &Script) -> String {
    let (whole, finish) = message(script);
    let deltas = match script {
        Script::Call { .. } => vec![whole],
        Script::Say(text) => {
            let characters: Vec<_> = text.chars().collect();
            let chunks =
                characters.chunks(CHUNK_CHARACTERS).map(|chunk| json!({"content": String::from_iter(chunk)}));
            std::iter::once(json!({"role": "assistant", "content": ""})).chain(chunks).collect()
        }
    };
    let frames = deltas.into_iter().map(|delta| (delta, None)).chain([(json!({}), Some(finish))]);
    let frames = frames.map(|(delta, finish)| envelope("chat.completion.chunk", "delta", delta, finish));
    frames.map(|frame| format!("data: {frame}\n\n")).collect::<String>() + "data: [DONE]\n\n"
}
