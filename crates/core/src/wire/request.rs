//! The body of a request: its conversation, and what it says about the reply.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::anthropic::{self, Anthropic};
use super::chat::{self, Chat};
use super::framing::Framing;
use super::gemini::Gemini;
use super::protocol::Protocol;
use super::reader::Reader;
use super::reply::{Codec, Form, Reply};
use super::responses::{self, History, Responses};
use super::route::Target;
use super::tree::{Tree, parse};
use crate::conversation::Conversation;
use crate::gate::Gate;
use crate::text::json::{Json, Kind, encode};
use crate::turn::seal;

const MAX_BYTES: usize = 64 << 20;
const PREVIOUS: &str = "previous_response_id";
/// The members that bear on how the reply is read. Google's APIs take both spellings.
const SETTINGS: [&str; 16] = [
    "background",
    "conversation",
    "generationConfig",
    "generation_config",
    "modalities",
    "model",
    "n",
    "output_config",
    "output_format",
    PREVIOUS,
    "response_format",
    "store",
    "stream",
    "text",
    "toolConfig",
    "tool_config",
];

pub(super) struct Request {
    protocol: Protocol,
    framing: Framing,
    /// The members that are never changed, as JSON text.
    others: Vec<(String, String)>,
    settings: Value,
    /// The conversation as a JSON list.
    messages: String,
    /// Set for Responses.
    history: Option<History>,
    is_changed: bool,
}

impl Request {
    pub(super) fn read(
        gate: &Gate,
        protocol: Protocol,
        target: &Target,
        body: &[u8],
    ) -> Result<Self, String> {
        if body.len() > MAX_BYTES {
            return Err("the request is larger than 64 MiB".into());
        }
        let body = str::from_utf8(body).map_err(|_| "the request is not UTF-8, or is compressed")?;
        let members = members(body).ok_or("the request is not a JSON object, or repeats a key")?;
        let setting = |key: &&'static str| Some((*key, parse(members.get(*key)?.source())?));
        let mut settings = Value::from_iter(SETTINGS.iter().filter_map(setting));
        if !settings.has("model") {
            settings.set("model", target.model());
        }

        let key = protocol.history_key();
        let given = members.get(key).filter(|given| given.kind() != Kind::Null);
        let messages = match (protocol, given.map(|given| (given.kind(), given.source()))) {
            (_, Some((Kind::Array, messages))) => messages.to_owned(),
            (Protocol::Responses, Some((Kind::String, text))) => {
                format!(r#"[{{"role":"user","content":{text}}}]"#)
            }
            (Protocol::Responses, None) => "[]".to_owned(),
            (Protocol::Gemini, Some((Kind::Object, content))) => format!("[{content}]"),
            _ => return Err(format!("the request has no list of `{key}`")),
        };
        let framing = match protocol {
            Protocol::Gemini if target.is_streamed() && target.asks_for_events() => Framing::Events,
            Protocol::Gemini if target.is_streamed() => Framing::Array,
            _ if settings.at("stream") == true && protocol != Protocol::Gemini => Framing::Events,
            _ => Framing::Whole,
        };
        let is_ours = |name: &str| name == key || name == PREVIOUS && protocol == Protocol::Responses;
        let others = members.iter().filter(|(name, _)| !is_ours(name));
        let others = others.map(|(name, value)| (name.clone(), value.source().to_owned())).collect();
        let mut request =
            Self { protocol, framing, others, settings, messages, history: None, is_changed: false };
        if protocol == Protocol::Responses {
            let previous = request.settings.at(PREVIOUS).as_str().map(String::from);
            let history =
                History::new(gate, previous, &request.messages, request.settings.at("store") != false)?;
            request.replace_messages(history.input.clone());
            request.history = Some(history);
        }
        Ok(request)
    }

    pub(super) fn messages(&self) -> &str {
        &self.messages
    }

    /// The cleaned form of [`Self::messages`], if that differs.
    pub(super) fn cleaned(&self, conversation: &Conversation) -> Option<String> {
        (!conversation.edits().is_empty()).then(|| match self.protocol {
            Protocol::Responses => responses::cleaned(conversation),
            _ => conversation.messages(),
        })
    }

    pub(super) fn replace_messages(&mut self, messages: String) {
        self.is_changed |= messages != self.messages;
        self.messages = messages;
    }

    /// The assistant's texts since the customer's last: earlier steps, or a reply that has been begun.
    pub(super) fn earlier_texts(&self) -> Vec<String> {
        let messages = Json::parse(&self.messages).and_then(Json::array).unwrap_or_default();
        let mut texts = Vec::new();
        for message in messages.iter().rev().filter_map(|message| parse(message.source())) {
            let parts = message.list("content").iter().chain(message.list("parts"));
            let parts = parts.filter(|part| part.at("thought") != true).map(|part| part.text("text"));
            let text: String = parts.chain([message.text("content")]).collect();
            match message.text("role") {
                _ if text.is_empty() => {}
                "assistant" | "model" => texts.push(text),
                "user" => break,
                "" if !message.has("type") => break,
                _ => {}
            }
        }
        texts.reverse();
        texts
    }

    /// What the request asks for whose reply cannot be checked.
    pub(super) fn uncheckable(&self) -> Option<&'static str> {
        let is_audio =
            |modality: &Value| modality.as_str().is_some_and(|name| name.eq_ignore_ascii_case("audio"));
        let modalities =
            [self.settings.at("modalities"), self.google(&["generationConfig", "responseModalities"])];
        if modalities.iter().filter_map(|list| list.as_array()).flatten().any(is_audio) {
            Some("a spoken reply")
        } else if self.settings.at("background") == true {
            Some("a reply in the background")
        } else if self.google(&["toolConfig", "functionCallingConfig", "streamFunctionCallArguments"]) == true
        {
            Some("streamed function arguments")
        } else {
            None
        }
    }

    /// Whether the provider adds the reply, cut or not, to a history that it uses for the next one.
    pub(super) fn is_in_stored_conversation(&self) -> bool {
        self.protocol == Protocol::Responses && self.settings.has("conversation")
    }

    fn google(&self, path: &[&str]) -> &Value {
        let is = |key: &str, name: &str| key.replace('_', "").eq_ignore_ascii_case(name);
        path.iter().fold(&self.settings, |value, name| {
            let member = value.as_object().and_then(|members| members.iter().find(|(key, _)| is(key, name)));
            member.map_or(&Value::Null, |(_, member)| member)
        })
    }

    fn format(&self) -> &str {
        match self.protocol {
            Protocol::Chat => self.settings.at("response_format").text("type"),
            Protocol::Responses => self.settings.at("text").at("format").text("type"),
            Protocol::Anthropic if self.settings.has("output_format") => {
                self.settings.at("output_format").text("type")
            }
            Protocol::Anthropic => self.settings.at("output_config").at("format").text("type"),
            Protocol::Gemini => {
                self.google(&["generationConfig", "responseMimeType"]).as_str().unwrap_or_default()
            }
        }
    }

    /// Half of a JSON document is of no use to anyone, nor is half of a reply that is not streamed.
    pub(super) fn needs_whole_reply(&self) -> bool {
        self.framing == Framing::Whole || self.format().contains("json")
    }

    pub(super) fn is_streamed(&self) -> bool {
        self.framing != Framing::Whole
    }

    pub(super) fn content_type(&self) -> &'static str {
        if self.framing == Framing::Events { "text/event-stream" } else { "application/json" }
    }

    pub(super) fn reader(&self, reply: Reply) -> Reader {
        let form = Form {
            has_schema: self.format() == "json_schema",
            is_whole: !self.is_streamed(),
            ..Form::default()
        };
        let codec: Box<dyn Codec> = match self.protocol {
            Protocol::Chat => Box::new(Chat::new(form)),
            Protocol::Anthropic => Box::new(Anthropic::new(form)),
            Protocol::Gemini => Box::new(Gemini::default()),
            Protocol::Responses => {
                let mut history = self.history.clone().unwrap_or_default();
                history.input.clone_from(&self.messages);
                Box::new(Responses::new(form, history))
            }
        };
        let choices =
            self.settings.at("n").as_u64().or(self.google(&["generationConfig", "candidateCount"]).as_u64());
        Reader::new(self.protocol, self.framing, codec, reply).expecting(choices.unwrap_or(1) as usize)
    }

    /// A whole body that says `response`. Frameworks take two replies with one id for the same, so
    /// the id is a digest of the conversation, from which the blocked words have been removed.
    pub(super) fn refusal(&self, reply: Reply, response: &str) -> String {
        let id = responses::own_id(&json!([self.settings.at(PREVIOUS), self.messages, response]).to_string());
        self.reader(reply).refusal(&id, self.settings.text("model"), response)
    }

    /// The body for the provider, unless that is the one that came.
    pub(super) fn rewritten(&self) -> Option<String> {
        let restored = self.with_reasoning_restored();
        if !self.is_changed && restored.is_none() {
            return None;
        }
        let key = self.protocol.history_key();
        let kept = self.others.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let previous = self.history.as_ref().and_then(|history| history.previous.as_ref()).map(encode);
        let ours = [(key, restored.as_deref().unwrap_or(&self.messages))].into_iter();
        let members = kept.chain(ours).chain(previous.as_deref().map(|id| (PREVIOUS, id)));
        // The values are JSON text already, and must reach the provider as they were spelt.
        Some(format!(
            "{{{}}}",
            Vec::from_iter(members.map(|(key, value)| encode(key) + ":" + value)).join(",")
        ))
    }

    /// This follows the check of the conversation, which would remove such reasoning.
    fn with_reasoning_restored(&self) -> Option<String> {
        let empty_seal = seal("", "");
        let mark = empty_seal.get(..16).filter(|mark| self.messages.contains(mark))?;
        let restore = |source: &str| {
            let mut message = source.contains(mark).then(|| parse(source))??;
            match (self.protocol, message.text("role"), message.text("type")) {
                (Protocol::Chat, "assistant", _) => chat::restore(&mut message),
                (Protocol::Anthropic, "assistant", _) => anthropic::restore(&mut message),
                (Protocol::Responses, "", "reasoning") => responses::restore(&mut message),
                _ => return None,
            }
            Some(message.to_string())
        };
        let messages = Json::parse(&self.messages)?.array()?.into_iter().map(Json::source);
        let restored =
            Vec::from_iter(messages.map(|source| restore(source).unwrap_or_else(|| source.to_owned())));
        Some(format!("[{}]", restored.join(",")))
    }
}

fn members(body: &str) -> Option<BTreeMap<String, Json<'_>>> {
    Json::parse(body)?.object()?.by_key()
}
