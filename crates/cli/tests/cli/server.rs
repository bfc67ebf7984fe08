//! A scripted HTTP server on a free loopback port.

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use tiny_http::{Header, Response};

pub struct Server {
    pub url: String,
    /// Each request's path, Authorization header and JSON body.
    requests: Arc<Mutex<Vec<Value>>>,
}

impl Server {
    /// `answer` maps a request's body to a status and a body. Status 0 never answers.
    pub fn start(answer: impl Fn(&Value) -> (u16, String) + Send + 'static) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let url = format!("http://{}", server.server_addr());
        let location = Header::from_bytes("Location", format!("{url}/moved")).unwrap();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            let mut kept_waiting = Vec::new();
            for mut request in server.incoming_requests() {
                let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
                let key = request.headers().iter().find(|h| h.field.equiv("authorization"));
                let key = key.map(|header| header.value.to_string());
                log.lock().unwrap().push(json!({"path": request.url(), "key": key, "body": body}));
                let (status, text) = answer(&body);
                if status == 0 {
                    kept_waiting.push(request);
                    continue;
                }
                let response = Response::from_string(text).with_status_code(status);
                request.respond(response.with_header(location.clone())).unwrap();
            }
        });
        Self { url, requests }
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

/// The text of a chat request's last message, in either protocol.
pub fn last_message(body: &Value) -> &str {
    let message = body["messages"].as_array().unwrap().last().unwrap();
    message["content"].as_str().or(message["parts"][0]["text"].as_str()).unwrap()
}

pub fn completion(text: &str) -> (u16, String) {
    (200, json!({"choices": [{"message": {"role": "assistant", "content": text}}]}).to_string())
}

pub fn openai_stream(text: &str) -> (u16, String) {
    let frames = text.split_inclusive(' ').map(|word| json!({"choices": [{"delta": {"content": word}}]}));
    let frames: String = frames.map(|frame| format!("data:{frame}\r\n\r\n")).collect();
    (200, format!(": keep-alive\r\n\r\n{frames}data: [DONE]\r\n\r\n"))
}

pub fn ai_sdk_stream(text: &str) -> (u16, String) {
    let frames = [
        json!({"type": "reasoning-delta", "id": "r", "delta": "Thinking."}),
        json!({"type": "text-delta", "id": "t", "delta": text}),
        json!({"type": "finish"}),
    ];
    (200, frames.map(|frame| format!("data: {frame}\n\n")).concat())
}
