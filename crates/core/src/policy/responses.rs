//! Picks the answer to a blocked text.

use crate::policy::Responses;

/// The canonical answer to a blocked text, the same bytes in every runtime.
pub const SAFE_RESPONSE: &str = include_str!(concat!(env!("OUT_DIR"), "/safe-response.txt"));

/// The canonical answer to a reaction that is under way, the same bytes in every runtime.
pub const EMERGENCY_RESPONSE: &str = include_str!(concat!(env!("OUT_DIR"), "/emergency-response.txt"));

const CONFIRMATION_RESPONSE: &str = include_str!(concat!(env!("OUT_DIR"), "/confirmation-response.txt"));

pub fn choose<'a>(responses: &'a Responses, category: Option<&str>, locale: Option<&str>) -> &'a str {
    let tags = locale.map(fallbacks).unwrap_or_default();
    let text = |category: Option<&str>, tag: &str| responses.0.get(category?)?.get(tag).map(String::as_str);
    let translated = |category| tags.iter().find_map(|tag| text(category, tag));
    // The general response may not mention emergency services, and asks for no confirmation.
    let (general, built_in) = match category {
        Some(Responses::EMERGENCY) => (None, EMERGENCY_RESPONSE),
        Some(Responses::CONFIRMATION) => (None, CONFIRMATION_RESPONSE),
        _ => (Some(Responses::DEFAULT), SAFE_RESPONSE),
    };
    translated(category)
        .or_else(|| text(category, Responses::DEFAULT))
        .or_else(|| translated(general))
        .or_else(|| text(category, "en"))
        .or_else(|| text(general, Responses::DEFAULT))
        .or_else(|| text(general, "en"))
        .unwrap_or(built_in)
}

/// `pt-BR` gives `pt-br`, `pt`. Chinese also tries the script that its region writes.
pub fn fallbacks(locale: &str) -> Vec<String> {
    const MAX_TAG_BYTES: usize = 35;
    let tag = crate::engine::head(locale, MAX_TAG_BYTES).to_ascii_lowercase().replace('_', "-");
    let parts: Vec<&str> = tag.split('-').collect();
    let mut tags: Vec<String> =
        (1..=parts.len()).rev().filter_map(|count| Some(parts.get(..count)?.join("-"))).collect();
    if let ["zh", rest @ ..] = parts.as_slice() {
        let is_traditional = matches!(rest, ["hant" | "tw" | "hk" | "mo", ..]);
        tags.insert(tags.len().max(2) - 1, if is_traditional { "zh-hant" } else { "zh-hans" }.into());
    }
    tags
}
