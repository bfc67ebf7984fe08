//! API keys that announce themselves by a prefix, and private keys in PEM's armour.

use super::Start;
use crate::text::cursor::{Ahead, Cursor};

const MAX_KEY_CHARS: usize = 4096;
/// An RSA key of 16,384 bits takes about 13,000.
const MAX_PRIVATE_KEY_CHARS: usize = 20_000;

/// Prefixes, by how many characters at least must follow them.
const PREFIXES: [(usize, &[&str]); 4] = [
    (
        16,
        &[
            "AKIA", "ASIA", "sk_live_", "sk_test_", "rk_live_", "rk_test_", "xoxb-", "xoxp-", "xoxa-",
            "xoxr-", "xoxs-", "xapp-",
        ],
    ),
    (20, &["sk-", "glpat-", "whsec_", "sq0atp-", "sq0csp-", "GOCSPX-", "ya29.", "github_pat_"]),
    (
        30,
        &[
            "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "AIza", "hf_", "npm_", "pypi-", "gsk_", "xai-", "pplx-",
            "r8_", "shpat_", "shpss_", "dop_v1_", "SG.", "SK", "key-", "lin_api_", "sbp_",
        ],
    ),
    // A JSON Web Token.
    (60, &["eyJ"]),
];

fn is_in_key(ch: char) -> bool {
    ch.is_ascii_alphanumeric() || matches!(ch, '-' | '_')
}

pub fn api_key(start: Start) -> Ahead<Option<usize>> {
    let mut cursor = start.cursor;
    if start.previous.is_ascii_alphanumeric() || !cursor.peek()?.is_some_and(|ch| ch.is_ascii_alphabetic()) {
        return Ok(None);
    }
    let head = { cursor }.take(12, |ch| is_in_key(ch) || ch == '.')?;
    let mut prefixes =
        PREFIXES.iter().flat_map(|(least, prefixes)| prefixes.iter().map(move |prefix| (*least, *prefix)));
    let Some((least, prefix)) = prefixes.find(|(_, prefix)| head.len() == 12 && head.starts_with(prefix))
    else {
        return labelled_secret(start);
    };
    cursor.at += prefix.len();
    let (has_dots, is_base64) = (matches!(prefix, "eyJ" | "SG." | "ya29."), prefix == "whsec_");
    let is_part =
        |ch| is_in_key(ch) || (has_dots && ch == '.') || (is_base64 && matches!(ch, '+' | '/' | '='));
    // Words and hyphens are a name, so a first look decides whether the rest is worth reading.
    let sample = { cursor }.take(least.max(48), is_part)?;
    let is_random = sample.bytes().any(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase());
    if sample.len() < least || !is_random {
        return Ok(None);
    }
    let body = cursor.take(MAX_KEY_CHARS, is_part)?;
    Ok(Some(cursor.at - (body.len() - body.trim_end_matches('.').len())))
}

/// AWS's secret keys have no prefix.
fn labelled_secret(start: Start) -> Ahead<Option<usize>> {
    let mut cursor = start.cursor;
    let length = cursor.take(41, |ch| ch.is_ascii_alphanumeric() || matches!(ch, '+' | '/'))?.len();
    Ok((length == 40 && start.labels().iter().any(|word| word.contains("secret"))).then_some(cursor.at))
}

pub fn private_key(start: Start) -> Ahead<Option<usize>> {
    let mut cursor = start.cursor;
    if !armour(&mut cursor, "-----BEGIN ")? {
        return Ok(None);
    }
    // A key that was cut short ends with its last line of base64.
    let mut end = cursor.at;
    while cursor.at - start.cursor.at < MAX_PRIVATE_KEY_CHARS {
        cursor.take(64, |ch| ch.is_ascii_whitespace())?;
        if armour(&mut cursor, "-----END ")? {
            return Ok(Some(cursor.at));
        }
        let line = cursor
            .take(MAX_PRIVATE_KEY_CHARS, |ch| ch.is_ascii_alphanumeric() || matches!(ch, '+' | '/' | '='))?;
        // Headers such as "Proc-Type: 4,ENCRYPTED" lie between.
        if line.is_empty()
            && (cursor.next_if(|ch| ch.is_ascii_punctuation())?.is_none() || cursor.at - end > 200)
        {
            break;
        }
        end = if line.len() >= 16 { cursor.at } else { end };
        if cursor.at - end > 200 {
            break;
        }
    }
    Ok(Some(end))
}

/// Moves past a line such as `-----BEGIN RSA PRIVATE KEY-----`.
fn armour(cursor: &mut Cursor, opening: &str) -> Ahead<bool> {
    let mut ahead = *cursor;
    let is_armour = ahead.eat(opening)?
        && ahead.take(40, |ch| ch.is_ascii_alphanumeric() || ch == ' ')?.contains("PRIVATE KEY")
        && ahead.eat("-----")?;
    if is_armour {
        *cursor = ahead;
    }
    Ok(is_armour)
}
