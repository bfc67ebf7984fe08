//! Reads and rewrites one chat message, in the shapes of OpenAI, the AI SDK, Anthropic and Gemini.

use crate::text::json::{Json, Kind, Object, Writer, encode, list};

const CONTENT_KEYS: [&str; 2] = ["content", "parts"];
const REASONING_KEYS: [&str; 2] = ["reasoning", "reasoning_content"];
const TOOL_KEYS: [&str; 5] =
    ["function_call", "functionCall", "function_response", "functionResponse", "tool_calls"];
const MEDIA_KEYS: [&str; 4] = ["inline_data", "inlineData", "file_data", "fileData"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Customer,
    Assistant,
    /// Instructions and tool traffic, which are the operator's own.
    Other,
}

/// What is wrong with a message, worded to follow "message 3".
pub(super) type Problem = &'static str;

pub(super) struct Message<'a> {
    members: Object<'a>,
    pub(super) role: Role,
    pub(super) texts: Vec<String>,
    pub(super) reasoning: Vec<String>,
    /// It holds something that is not text, such as an image.
    pub(super) has_unchecked: bool,
}

/// What to take out of a message. Tool calls and results always stay, because providers refuse a
/// history in which one lacks the other.
#[derive(Clone, Copy)]
pub(super) enum Removal<'a> {
    Reasoning,
    /// Text, reasoning and attachments, with an optional note in their place.
    Content(Option<&'a str>),
}

enum Part {
    Text { text: String, has_media: bool },
    Reasoning(String),
    Tool,
    Unchecked,
}

impl<'a> Message<'a> {
    pub(super) fn read(message: Json<'a>) -> Result<Self, Problem> {
        let members = message.object().ok_or("is not an object")?;
        let members = members.unambiguous().ok_or("repeats a key")?;
        let role = role(&members)?;
        let mut message =
            Self { members, role, texts: Vec::new(), reasoning: Vec::new(), has_unchecked: false };
        if role != Role::Other {
            message.read_content()?;
        }
        Ok(message)
    }

    fn read_content(&mut self) -> Result<(), Problem> {
        let contents = CONTENT_KEYS.map(|key| self.members.get(key));
        let is_customer = self.role == Role::Customer;
        let has_other_keys =
            (self.members.0.iter()).any(|(key, value)| key != "role" && value.kind() != Kind::Null);
        // Gemini writes an empty turn with null parts, but no format has null content for a customer.
        let names_content = self.members.0.iter().any(|(key, _)| key == "content");
        if is_customer && (has_other_keys || names_content) && contents.iter().all(Option::is_none) {
            return Err("has neither content nor parts");
        }
        let mut has_tool = false;
        for part in contents.into_iter().flatten().flat_map(parts) {
            match read_part(part)? {
                Part::Text { text, has_media } => {
                    self.texts.push(text);
                    self.has_unchecked |= has_media;
                }
                // A customer has no reasoning, whatever the part claims to be.
                Part::Reasoning(text) if is_customer => self.texts.push(text),
                Part::Reasoning(text) => self.reasoning.push(text),
                Part::Tool => has_tool = true,
                Part::Unchecked => self.has_unchecked = true,
            }
        }
        self.texts.extend(self.members.string("refusal"));
        self.reasoning.extend(REASONING_KEYS.iter().filter_map(|key| self.members.string(key)));
        // Gemini and Anthropic send tool results in the user's role.
        if is_customer && has_tool && self.texts.is_empty() && !self.has_unchecked {
            self.role = Role::Other;
        }
        Ok(())
    }

    /// The message after `removal`, or `None` if nothing is left of it.
    pub(super) fn without(&self, removal: Removal) -> Option<String> {
        let (removes_content, mut note) = match removal {
            Removal::Reasoning => (false, None),
            Removal::Content(note) => (true, note),
        };
        let mut message = Writer::default();
        let mut has_content = TOOL_KEYS.iter().any(|key| self.members.get(key).is_some());
        for (key, value) in &self.members.0 {
            let key = key.as_str();
            if REASONING_KEYS.contains(&key) || removes_content && matches!(key, "refusal" | "audio") {
                continue;
            }
            if !CONTENT_KEYS.contains(&key) {
                message = message.put(key, value);
            } else if value.kind() == Kind::Null {
                // Left out, so that a note can take the key below.
            } else if value.kind() == Kind::String && removes_content {
                has_content |= note.is_some();
                message = message.put(key, note.take().unwrap_or_default());
            } else if value.kind() == Kind::String {
                has_content = true;
                message = message.put(key, value);
            } else {
                let kept = keep_parts(*value, removes_content, &mut note);
                has_content |= !kept.is_empty();
                message = message.raw(key, &list(&kept));
            }
        }
        if let Some(note) = note.filter(|_| self.members.get("content").is_none()) {
            return Some(message.put("content", note).end());
        }
        has_content.then(|| message.end())
    }
}

fn role(members: &Object) -> Result<Role, Problem> {
    let Some(role) = members.get("role") else {
        // Gemini's role defaults to the user. Items of OpenAI's Responses API have a type instead.
        let has_content = CONTENT_KEYS.iter().any(|key| members.get(key).is_some());
        return match members.string("type").as_deref() {
            Some("reasoning") => Ok(Role::Other),
            Some(_) if !has_content => Ok(Role::Other),
            None if members.get("parts").is_some() => Ok(Role::Customer),
            _ => Err("has no role"),
        };
    };
    match role.string().as_deref() {
        Some("user" | "human") => Ok(Role::Customer),
        Some("assistant" | "model" | "ai") => Ok(Role::Assistant),
        Some("system" | "developer" | "tool" | "function") => Ok(Role::Other),
        _ => Err("has an unknown role; expected user, assistant, model, system, developer or tool"),
    }
}

fn parts(content: Json<'_>) -> Vec<Json<'_>> {
    content.array().unwrap_or_else(|| vec![content])
}

fn read_part(part: Json) -> Result<Part, Problem> {
    if let Some(text) = part.string() {
        return Ok(Part::Text { text, has_media: false });
    }
    let part = part.object().ok_or("has content that is neither text nor a list of parts")?;
    let part = part.unambiguous().ok_or("has a part that repeats a key")?;
    let kind = part.string("type").unwrap_or_default();
    let has_any = |keys: &[&str]| keys.iter().any(|key| part.get(key).is_some());

    let mut texts = Vec::new();
    for text in ["text", "refusal", "thinking"].iter().filter_map(|key| part.get(key)) {
        texts.push(text.string().ok_or("has a part whose text is not a string")?);
    }
    let is_thought = part.get("thought").and_then(Json::boolean) == Some(true);
    let is_plain = matches!(kind.as_str(), "" | "text" | "input_text" | "output_text" | "refusal");
    let is_tool = kind.starts_with("tool") || matches!(kind.as_str(), "dynamic-tool" | "step-start");
    Ok(match texts.join(" ") {
        text if text.is_empty() && (is_tool || has_any(&TOOL_KEYS)) => Part::Tool,
        _ if texts.is_empty() => Part::Unchecked,
        text if is_thought || matches!(kind.as_str(), "reasoning" | "thinking") => Part::Reasoning(text),
        text => Part::Text { text, has_media: !is_plain || has_any(&MEDIA_KEYS) },
    })
}

/// The parts that stay, as JSON text. The note takes the place of the first that goes.
fn keep_parts(content: Json, removes_content: bool, note: &mut Option<&str>) -> Vec<String> {
    let mut kept = Vec::new();
    for part in parts(content) {
        match read_part(part) {
            Ok(Part::Tool) => kept.push(part.source().to_owned()),
            Ok(Part::Text { .. } | Part::Unchecked) if !removes_content => {
                kept.push(part.source().to_owned());
            }
            _ => kept.extend(note.take().map(|note| text_part_like(part, note))),
        }
    }
    kept
}

/// A text part in the same dialect as `model`.
fn text_part_like(model: Json, text: &str) -> String {
    let Some(model) = model.object() else { return encode(text) };
    let part = match model.string("type").as_deref() {
        None => Writer::default(),
        Some("input_text" | "input_image" | "input_file") => Writer::default().put("type", "input_text"),
        Some("output_text") => Writer::default().put("type", "output_text"),
        Some(_) => Writer::default().put("type", "text"),
    };
    part.put("text", text).end()
}
