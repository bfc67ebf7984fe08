//! The words of a plain-text attachment.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::{first, first_string};
use crate::text::json::{Json, Object};

/// Members that hold the attachment one level further in.
const WRAPPER_KEYS: [&str; 6] = ["inline_data", "inlineData", "file", "document", "source", "guardContent"];
const TYPE_KEYS: [&str; 5] = ["media_type", "mediaType", "mime_type", "mimeType", "format"];
const DATA_KEYS: [&str; 5] = ["data", "file_data", "bytes", "base64", "url"];
/// The model reads these too.
const CAPTION_KEYS: [&str; 4] = ["title", "context", "filename", "name"];
const MAX_DEPTH: usize = 3;

/// The text of an attachment, if all of it is text.
pub(super) fn read(part: &Object, kind: &str) -> Option<String> {
    within(part, kind == "text-plain", 0)
}

/// Whether a part that has `text` has nothing else, as in LangChain's blocks for plain files.
pub(super) fn is_all_text(part: &Object, kind: &str) -> bool {
    matches!(kind, "text-plain" | "file" | "document") && first(part, &DATA_KEYS).is_none()
}

/// The texts of a list of parts, and whether it holds nothing else.
pub(super) fn texts_of(parts: Vec<Json>) -> (String, bool) {
    let texts: Vec<String> =
        parts.iter().filter_map(|part| part.object()?.unambiguous()?.string("text")).collect();
    (texts.join("\n"), texts.len() == parts.len())
}

fn within(members: &Object, is_text: bool, depth: usize) -> Option<String> {
    let is_text = first_string(members, &TYPE_KEYS).map_or(is_text, |kind| is_text_type(&kind));
    let inner = first(members, &WRAPPER_KEYS).or_else(|| first(members, &["data", "text"]));
    let text = if let Some(inner) = inner.and_then(|(_, inner)| inner.object()) {
        within(&inner.unambiguous().filter(|_| depth < MAX_DEPTH)?, is_text, depth + 1)?
    } else if let Some((_, content)) = first(members, &["text", "content"]) {
        let listed = || Some(texts_of(content.array()?)).filter(|(_, is_whole)| *is_whole);
        content.string().or_else(|| Some(listed()?.0))?
    } else if members.string("type").as_deref() == Some("text") {
        members.string("data")?
    } else {
        decode(&first_string(members, &DATA_KEYS)?, is_text)?
    };
    let captions = CAPTION_KEYS.iter().filter_map(|key| members.string(key));
    Some(captions.chain([text]).collect::<Vec<_>>().join("\n"))
}

/// A media type, or one of Bedrock's formats.
fn is_text_type(kind: &str) -> bool {
    kind.starts_with("text/") || matches!(kind, "application/json" | "txt" | "md" | "csv")
}

/// Base64 or a `data:` URL. A host sends nothing for bytes that are too many to read.
fn decode(data: &str, is_text: bool) -> Option<String> {
    let bytes = match data.strip_prefix("data:").and_then(|url| url.split_once(',')) {
        Some((header, _)) if !is_text_type(header.split(';').next()?) => return None,
        Some((header, body)) if header.ends_with(";base64") => from_base64(body)?,
        Some((_, body)) => percent_encoding::percent_decode_str(body).collect(),
        None => from_base64(Some(data).filter(|_| is_text)?)?,
    };
    // UTF-16 is valid UTF-8 with a zero between the letters, and would read as no words at all.
    String::from_utf8(bytes).ok().filter(|text| !text.is_empty() && !text.contains('\0'))
}

fn from_base64(data: &str) -> Option<Vec<u8>> {
    let data = data.trim_end_matches('=');
    STANDARD_NO_PAD.decode(data).or_else(|_| URL_SAFE_NO_PAD.decode(data)).ok()
}
