//! One part of a message's content.

use super::tools::{self, ToolCall, ToolResult};
use super::{Message, Role, document, first};
use crate::conversation::error::Problem;
use crate::conversation::patch::Path;
use crate::text::json::{Json, Object};

const TEXT_KEYS: [&str; 4] = ["text", "refusal", "thinking", "reasoning"];
const MEDIA_KEYS: [&str; 4] = ["inline_data", "inlineData", "file_data", "fileData"];
const SIGNATURE_KEYS: [&str; 5] =
    ["signature", "thought_signature", "thoughtSignature", "providerOptions", "providerMetadata"];
/// These quote a part's text or point into it, so they cannot outlast it.
const ECHO_KEYS: [&str; 3] = ["annotations", "logprobs", "citations"];

pub(in crate::conversation) struct Part<'a> {
    pub path: Path,
    /// It is an item of a list, and not a whole member of the message.
    pub is_listed: bool,
    pub content: Content<'a>,
}

pub(in crate::conversation) enum Content<'a> {
    Text(Text),
    /// Words under a key of their own, such as `refusal`.
    Aside(String),
    /// A provider refuses a tool loop that lacks its signed reasoning.
    Reasoning {
        text: String,
        is_signed: bool,
        /// It is a list in an item of the Responses API. Such an item must keep its place.
        is_list: bool,
    },
    Call(ToolCall<'a>),
    Result(ToolResult<'a>),
    /// A document or an image, with its words if they can be read.
    Attachment {
        text: Option<String>,
        dialect: Dialect,
    },
    /// Attachments under a key of their own, such as `images`.
    Beside {
        is_speech: bool,
    },
    /// A marker with no words, such as a cache point.
    Inert,
}

/// A string that can be rewritten where it lies.
pub(in crate::conversation) struct Text {
    pub text: String,
    pub field: Path,
    pub echoes: Vec<Path>,
}

/// The `type` of a text part that may stand where another part stood. Gemini and Bedrock have none.
pub(in crate::conversation) type Dialect = Option<&'static str>;

impl Part<'_> {
    /// The words that the part says to the other side.
    pub fn words(&self) -> Option<&str> {
        match &self.content {
            Content::Text(Text { text, .. }) | Content::Aside(text) => Some(text),
            Content::Attachment { text, .. } => text.as_deref(),
            _ => None,
        }
    }

    pub fn is_unreadable(&self) -> bool {
        matches!(self.content, Content::Attachment { text: None, .. } | Content::Beside { .. })
    }
}

/// Adds what `part` holds to `message`.
pub(super) fn read<'a>(
    part: Json<'a>,
    path: Path,
    is_listed: bool,
    message: &mut Message<'a>,
) -> Result<(), Problem> {
    // A customer has no reasoning, whatever the part claims to be.
    let may_reason = message.role != Role::Customer;
    let mut add = |content| message.parts.push(Part { path: path.clone(), is_listed, content });
    if let Some(text) = part.string() {
        add(Content::Text(Text { text, field: path.clone(), echoes: Vec::new() }));
        return Ok(());
    }
    let part = part.object().ok_or("has content that is neither text nor a list of parts")?;
    let part = part.unambiguous().ok_or("has a part that repeats a key")?;
    let kind = part.string("type").unwrap_or_default();
    let dialect = match kind.as_str() {
        "" => None,
        kind if kind.starts_with("input_") => Some("input_text"),
        _ => Some("text"),
    };

    let texts = texts(&part)?;
    if texts.iter().all(|(_, text)| text.is_empty())
        && let Some(traffic) = tools::read_part(&part, &kind, &path)
    {
        traffic.into_iter().for_each(add);
        return Ok(());
    }
    let is_thought = part.get("thought").and_then(Json::boolean) == Some(true)
        || matches!(kind.as_str(), "reasoning" | "thinking");
    let is_plain = matches!(kind.as_str(), "" | "text" | "input_text" | "output_text" | "refusal");
    let has_media = first(&part, &MEDIA_KEYS).is_some();
    let joined = || texts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" ");

    if let Some(reasoning) = bedrock_reasoning(&part).filter(|_| may_reason) {
        add(reasoning);
    } else if texts.is_empty() && kind == "reasoning" && may_reason {
        add(Content::Inert);
        message.parts.extend(reasoning_lists(&part, &path));
    } else if texts.is_empty() && is_inert(&part, &kind) {
        add(Content::Inert);
    } else if texts.is_empty() {
        add(Content::Attachment { text: document::read(&part, &kind), dialect });
    } else if has_media || !(is_plain || is_thought) {
        add(Content::Attachment { text: Some(joined()), dialect });
        if has_media || !document::is_all_text(&part, &kind) {
            add(Content::Attachment { text: None, dialect });
        }
    } else if is_thought && may_reason {
        let is_signed = first(&part, &SIGNATURE_KEYS).is_some();
        add(Content::Reasoning { text: joined(), is_signed, is_list: false });
    } else if let ([(key, text)], false) = (texts.as_slice(), is_thought) {
        let echoes = ECHO_KEYS.into_iter().filter(|key| part.get(key).is_some()).map(|key| path.join(key));
        add(Content::Text(Text { text: text.clone(), field: path.join(*key), echoes: echoes.collect() }));
    } else {
        add(Content::Attachment { text: Some(joined()), dialect });
    }
    Ok(())
}

fn texts(part: &Object) -> Result<Vec<(&'static str, String)>, Problem> {
    let read = |key, value: Json| {
        // Mistral's thinking is a list of text parts.
        let chunks = || Some(document::texts_of(value.array().filter(|_| key == "thinking")?).0);
        Ok((key, value.string().or_else(chunks).ok_or("has a part whose text is not a string")?))
    };
    TEXT_KEYS.into_iter().filter_map(|key| Some(read(key, part.get(key)?))).collect()
}

fn bedrock_reasoning(part: &Object) -> Option<Content<'static>> {
    let reasoning = part.get("reasoningContent")?.object()?.get("reasoningText")?.object()?;
    Some(Content::Reasoning {
        text: reasoning.string("text")?,
        is_signed: reasoning.get("signature").is_some(),
        is_list: false,
    })
}

/// The words in a `reasoning` item of the Responses API, which LangChain keeps inside a message.
pub(super) fn reasoning_lists(item: &Object, path: &Path) -> Vec<Part<'static>> {
    // The summary is only for show. Servers of open models want the full text back.
    let read = |(key, is_signed): (&'static str, bool)| {
        let text = Some(document::texts_of(item.get(key)?.array()?).0).filter(|text| !text.is_empty())?;
        let content = Content::Reasoning { text, is_signed, is_list: true };
        Some(Part { path: path.join(key), is_listed: false, content })
    };
    [("summary", false), ("content", true)].into_iter().filter_map(read).collect()
}

fn is_inert(part: &Object, kind: &str) -> bool {
    kind == "step-start" || super::has_only(part, "cachePoint")
}
