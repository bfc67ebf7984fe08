//! Links and images that lead to a host which the policy does not allow.

use url::{Host, Url};

use super::Start;
use crate::text::cursor::{Ahead, Cursor, Quoting};

/// A longer link is stray, since its host may lie past the limit.
const MAX_CHARS: usize = 2048;
/// No host has this name, so it stands for the page's own.
const OWN_PAGE: &str = "https://own-page.invalid/";
const ATTRIBUTES: [&str; 9] =
    ["href", "src", "srcset", "action", "formaction", "poster", "data", "background", "ping"];
/// Chat apps make a link of a bare name with one of these endings. With others it takes a path, or
/// "done.Enjoy" would be one.
const TOP_LEVELS: [&str; 24] = [
    "com", "net", "org", "info", "biz", "io", "co", "app", "dev", "xyz", "top", "site", "online", "shop",
    "store", "link", "click", "ly", "ru", "cn", "uk", "de", "fr", "example",
];

/// A host as a browser spells it: in lower case and Punycode.
pub fn normal_host(host: &str) -> Option<String> {
    let host = Host::parse(host).ok()?.to_string();
    let host = host.trim_end_matches('.');
    (!host.is_empty() && !host.starts_with('.') && !host.contains('*')).then(|| host.into())
}

/// Where a stray link that starts here ends.
pub fn stray(start: Start, allowed: &[String]) -> Ahead<Option<usize>> {
    let found = match destination(start)? {
        Some(found) => Some(found),
        None => bare(start)?,
    };
    let is_stray =
        |link: &str| link.len() >= MAX_CHARS || readings(link).iter().any(|link| !is_allowed(link, allowed));
    Ok(found.filter(|(link, _)| is_stray(link)).map(|(_, end)| end))
}

/// The URL of a Markdown link or reference, of an HTML attribute, or of CSS's `url(`.
fn destination(start: Start) -> Ahead<Option<(String, usize)>> {
    let before = start.before();
    let name = || {
        before
            .trim_end_matches(['=', '(', ' '])
            .rsplit(|ch: char| !ch.is_ascii_alphabetic())
            .next()
            .unwrap_or_default()
    };
    let is_named = |names: &[&str]| names.iter().any(|known| name().eq_ignore_ascii_case(known));
    let (is_destination, closer) = match start.previous {
        '(' => (before.ends_with("](") || is_named(&["url"]), ')'),
        ':' => (before.ends_with("]:"), ' '),
        '=' => (is_named(&ATTRIBUTES), '>'),
        _ => (false, ' '),
    };
    if !is_destination {
        return Ok(None);
    }
    let mut cursor = start.cursor;
    cursor.take(MAX_CHARS, |ch| ch <= ' ')?;
    let quote =
        cursor.next_if(|ch| matches!(ch, '"' | '\'' | '<'))?.map(|ch| if ch == '<' { '>' } else { ch });
    // What a backslash means depends on who reads it, so it is kept for `readings`.
    cursor.quoting = Quoting::None;
    let link = cursor
        .take(MAX_CHARS, |ch| quote.map_or(ch > ' ' && ch != closer && ch != '"', |quote| ch != quote))?;
    let is_cut_short = cursor.at - start.cursor.at >= MAX_CHARS;
    let link = if is_cut_short { " ".repeat(MAX_CHARS) } else { link.into() };
    Ok(Some((link, cursor.at)).filter(|(link, _)| !link.is_empty()))
}

fn is_in_host(ch: char) -> bool {
    ch.is_ascii_alphanumeric()
        || matches!(ch, '-' | '.' | '_' | '%')
        || (!ch.is_ascii() && !"，、！？）」』’”»…—".contains(ch) && !ch.is_whitespace())
}

/// A link in running text, up to the end of its host.
fn bare(start: Start) -> Ahead<Option<(String, usize)>> {
    let mut cursor: Cursor = start.cursor;
    if start.previous.is_ascii_alphanumeric() || matches!(start.previous, '/' | '\\') {
        return Ok(None);
    }
    let scheme = cursor.take(16, |ch| ch.is_ascii_alphabetic())?.to_ascii_lowercase();
    let has_scheme = !scheme.is_empty() && cursor.eat(":")?;
    if has_scheme && matches!(scheme.as_str(), "javascript" | "vbscript" | "data") {
        let body = cursor.take(64, |ch| ch > ' ')?;
        // "Nutrition data:" is prose.
        let is_link = if scheme == "data" {
            body.contains([',', ';']) && !body.starts_with(|ch: char| ch.is_ascii_digit())
        } else {
            !body.is_empty()
        };
        return Ok(is_link.then(|| (format!("{scheme}:"), cursor.at)));
    }
    let slashes = if has_scheme || (scheme.is_empty() && start.previous != ':') {
        cursor.take(8, |ch| matches!(ch, '/' | '\\'))?.len()
    } else {
        0
    };
    if slashes < 2 && !(has_scheme && scheme.starts_with("http")) {
        return bare_name(start);
    }
    let authority =
        cursor.take(MAX_CHARS, |ch| ch > ' ' && !matches!(ch, '/' | '?' | '#' | '<' | '>' | '"'))?;
    let from = authority.rfind('@').map_or(0, |at| at + 1);
    let length =
        authority.get(from..).and_then(|host| host.find(|ch| !is_in_host(ch) && !matches!(ch, '&' | '\\')));
    let kept = authority.get(..length.map_or(authority.len(), |length| from + length)).unwrap_or_default();
    let host =
        if authority.len() >= MAX_CHARS { authority } else { kept.trim_end_matches(['.', '_', '。', '\\']) };
    let is_link = has_scheme || host.contains(['.', '。']);
    let link = if host.is_empty() { authority } else { host };
    Ok((is_link && !link.is_empty()).then(|| (format!("https://{link}"), cursor.at)))
}

/// `www.cafe.example`, `cafe.com` or `cafe.menu/today`. The host of an e-mail address is no link.
fn bare_name(start: Start) -> Ahead<Option<(String, usize)>> {
    let mut cursor = start.cursor;
    let is_in_name = |ch: char| ch.is_ascii_alphanumeric() || matches!(ch, '-' | 'À'..='ӿ');
    let is_joined = matches!(start.previous, '@' | '.' | '-')
        && start.before().chars().nth_back(1).is_some_and(is_in_name);
    if is_joined || (start.previous != '-' && is_in_name(start.previous)) {
        return Ok(None);
    }
    let written = cursor.take(255, |ch| is_in_name(ch) || ch == '.')?;
    let (name, next) = (written.trim_matches(['.', '-']), cursor.peek()?);
    let Some((_, top)) = name.rsplit_once('.').filter(|_| !written.starts_with('.') && !name.contains(".."))
    else {
        return Ok(None);
    };
    let has_path = next == Some('/') && top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_link = name.to_ascii_lowercase().starts_with("www.")
        || has_path
        || (TOP_LEVELS.contains(&top) && next != Some('@'));
    Ok(is_link.then(|| (format!("https://{name}"), cursor.at)))
}

/// The link as it is written, and as JSON, Markdown and HTML would each hand it to a browser.
fn readings(link: &str) -> Vec<String> {
    let mut readings = vec![link.to_owned()];
    if link.contains('\\') {
        readings.extend(serde_json::from_str::<String>(&format!("\"{}\"", link.trim_end_matches('\\'))));
        let mut escaped = link.chars().zip(link.chars().skip(1).chain([' ']));
        readings.push(
            std::iter::from_fn(|| match escaped.next()? {
                ('\\', next) if next.is_ascii_punctuation() => escaped.next().map(|_| next),
                (ch, _) => Some(ch),
            })
            .collect(),
        );
    }
    // An entity could stand for anything, so it may come only where the host is settled.
    let heads: Vec<String> =
        readings.iter().filter_map(|link| Some(link.split_once('&')?.0.to_owned())).collect();
    let endings = ["@entity.invalid", "//entity.invalid", "://entity.invalid"];
    readings.extend(heads.iter().flat_map(|head| endings.map(|ending| format!("{head}{ending}"))));
    readings
}

fn is_allowed(link: &str, allowed: &[String]) -> bool {
    let own = Url::parse(OWN_PAGE).ok();
    let parsed = match Url::parse(link) {
        Err(url::ParseError::RelativeUrlWithoutBase) => Url::options().base_url(own.as_ref()).parse(link),
        absolute => absolute,
    };
    let Ok(url) = parsed else { return false };
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let is_under = |parent: &String| {
        host.strip_suffix(parent.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    match url.scheme() {
        "http" | "https" => own.is_some_and(|own| own.host() == url.host()) || allowed.iter().any(is_under),
        scheme => matches!(scheme, "mailto" | "tel" | "sms"),
    }
}
