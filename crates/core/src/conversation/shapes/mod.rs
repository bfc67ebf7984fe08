//! Reads a chat message in the shape of any provider or framework, and notes where each thing lies.
//!
//! A shape that is not known is an error or an attachment. It is never taken for empty.

mod document;
mod part;
mod tool_words;
mod tools;

pub(super) use self::part::{Content, Dialect, Part};
pub(super) use self::tool_words::ToolWords;
pub(super) use self::tools::{CUSTOMER_TOOL, ToolCall, ToolResult};
use super::error::Problem;
use super::patch::Path;
use crate::text::json::{Json, Kind, Object};

const CONTENT_KEYS: [&str; 2] = ["content", "parts"];
const REASONING_KEYS: [&str; 3] = ["reasoning", "reasoning_content", "thinking"];
/// Where Ollama, the AI SDK's older messages and OpenAI's audio keep what is not text.
const ATTACHMENT_KEYS: [&str; 6] =
    ["images", "audio", "videos", "files", "attachments", "experimental_attachments"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Customer,
    Assistant,
    /// Instructions and tool results, which are the operator's own.
    Other,
    /// A `reasoning` item of the Responses API, which is valid only before the item that it led to.
    Prelude,
}

pub(super) struct Message<'a> {
    pub(super) role: Role,
    /// The way to the object with the content, which LangChain's stored forms wrap.
    pub(super) body: Path,
    pub(super) parts: Vec<Part<'a>>,
}

impl<'a> Message<'a> {
    pub(super) fn read(message: Json<'a>) -> Result<Self, Problem> {
        let (body, members, class) = unwrap(open(message)?)?;
        let name = members.string("role").or(class).or_else(|| members.string("type"));
        let role = match (name.as_deref().and_then(role_named), members.get("role")) {
            (Some(role), _) => role,
            (None, Some(_)) => {
                return Err(
                    "has an unknown role; expected user, assistant, model, system, developer or tool",
                );
            }
            // Gemini's role defaults to the user.
            (None, None) if has_only(&members, "parts") => Role::Customer,
            (None, None) => return tools::read_item(&members),
        };
        let mut message = Self { role, body, parts: Vec::new() };
        if role != Role::Other {
            message.read_content(&members)?;
            message.read_beside_content(&members, message.body.clone());
            // LangChain keeps a provider's other members here.
            if let Some(others) = members.get("additional_kwargs").and_then(Json::object) {
                message.read_beside_content(&others, message.body.join("additional_kwargs"));
            }
            message.parts.extend(tools::read_calls(&members));
        } else if name.is_some_and(|name| ["tool", "function"].contains(&plain_name(&name).as_str())) {
            message.parts = tools::read_results(&members, &message.body);
        }
        Ok(message)
    }

    fn read_content(&mut self, members: &Object<'a>) -> Result<(), Problem> {
        let mut has_content = false;
        for key in CONTENT_KEYS {
            let Some(content) = members.get(key) else { continue };
            let path = self.body.join(key);
            has_content = true;
            match content.array() {
                Some(items) => {
                    for (index, item) in items.into_iter().enumerate() {
                        part::read(item, path.join(index), true, self)?;
                    }
                }
                None => part::read(content, path, false, self)?,
            }
        }
        if self.role != Role::Customer {
            return Ok(());
        }
        // Gemini writes an empty turn with null parts, but no format has null content for a customer.
        let is_empty = has_only(members, "role") && members.0.iter().all(|(key, _)| key != "content");
        if has_content || is_empty || ATTACHMENT_KEYS.iter().any(|key| members.get(key).is_some()) {
            return Ok(());
        }
        Err("has neither content nor parts")
    }

    fn read_beside_content(&mut self, members: &Object<'a>, holder: Path) {
        let mut add = |key: &'static str, content| {
            self.parts.push(Part { path: holder.join(key), is_listed: false, content });
        };
        for key in ATTACHMENT_KEYS {
            if members.get(key).is_some_and(|value| value.array().is_none_or(|items| !items.is_empty())) {
                add(key, Content::Beside { is_speech: key == "audio" });
            }
        }
        if let Some(text) = members.string("refusal") {
            add("refusal", Content::Aside(text));
        }
        // OpenAI's clients keep what the assistant said a second time: as heard, and as an object.
        if self.role == Role::Assistant {
            let transcript = members.get("audio").and_then(|audio| audio.object()?.string("transcript"));
            transcript.into_iter().for_each(|text| add("audio", Content::Aside(text)));
            members.get("parsed").into_iter().for_each(|json| add("parsed", Content::Aside(json.document())));
        }
        for key in REASONING_KEYS {
            match members.string(key) {
                Some(text) if self.role == Role::Customer => add(key, Content::Aside(text)),
                // DeepSeek and others want these back in a tool loop, as if they were signed.
                Some(text) => add(key, Content::Reasoning { text, is_signed: true, is_list: false }),
                None => {}
            }
        }
        if let Some(item) = members.get("reasoning").and_then(Json::object) {
            self.parts.extend(part::reasoning_lists(&item, &holder.join("reasoning")));
        }
    }

    pub(super) fn has_tools(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.content, Content::Call(_) | Content::Result(_)))
    }
}

fn open(value: Json<'_>) -> Result<Object<'_>, Problem> {
    value.object().ok_or("is not an object")?.unambiguous().ok_or("repeats a key")
}

/// Opens LangChain's `messages_to_dict` and `dumpd` forms, which name the class outside the body.
fn unwrap(members: Object<'_>) -> Result<(Path, Object<'_>, Option<String>), Problem> {
    let is_bare = ["role", "content", "parts"].iter().any(|key| members.get(key).is_some());
    let (key, class) = match members.string("type").filter(|_| !is_bare) {
        Some(kind) if kind == "constructor" => {
            ("kwargs", members.get("id").and_then(|id| id.array()?.last()?.string()))
        }
        kind => ("data", kind),
    };
    match members.get(key).filter(|body| class.is_some() && body.kind() == Kind::Object) {
        Some(body) => Ok((Path::default().join(key), open(body)?, class)),
        None => Ok((Path::default(), members, None)),
    }
}

/// `HumanMessageChunk` is `human`.
fn plain_name(name: &str) -> String {
    match name.trim_end_matches("Chunk").strip_suffix("Message") {
        Some(class) => class.to_ascii_lowercase(),
        None => name.to_owned(),
    }
}

fn role_named(name: &str) -> Option<Role> {
    match plain_name(name).as_str() {
        "user" | "human" => Some(Role::Customer),
        "assistant" | "model" | "ai" => Some(Role::Assistant),
        "system" | "developer" | "tool" | "function" => Some(Role::Other),
        _ => None,
    }
}

/// Whether `key` is the one member that is not null.
fn has_only(members: &Object, key: &str) -> bool {
    members.get(key).is_some()
        && members.0.iter().all(|(name, value)| name == key || value.kind() == Kind::Null)
}

/// The first of `keys` that the object has, with its value.
fn first<'a>(members: &Object<'a>, keys: &[&'static str]) -> Option<(&'static str, Json<'a>)> {
    keys.iter().find_map(|key| Some((*key, members.get(key)?)))
}

fn first_string(members: &Object, keys: &[&'static str]) -> Option<String> {
    keys.iter().find_map(|key| members.string(key))
}
