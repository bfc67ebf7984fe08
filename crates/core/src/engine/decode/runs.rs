//! Finds the runs of a text that decode to other text.

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::super::hidden::{selector_byte, tag_byte};
use crate::text::Span;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// Fewer bytes decode to text by chance too often.
const MIN_DECODED_BYTES: usize = 3;
const MIN_HIDDEN_BYTES: usize = 8;
/// Mail and the `base64` command wrap at 76 characters, and PEM at 64.
const MIN_WRAPPED_LINE: usize = 60;

const SPACES: [char; 3] = [' ', '\n', '\t'];

pub struct Run {
    pub span: Span,
    pub text: String,
    /// It is no link, code or token, but words that someone chose to encode.
    pub hides_text: bool,
}

/// In order, and without overlap.
pub fn visible(text: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    let (mut at, mut chunk_end, mut in_url) = (0, 0, false);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        if let Some(length) = ordinary(rest.as_bytes()) {
            at += length;
            continue;
        }
        let found = if rest.starts_with('%') { percent(rest) } else { hex(rest).or_else(|| base64(rest)) };
        let Some((length, decoded)) = found else {
            at += word_length(rest).max(rest.chars().next().map_or(1, char::len_utf8));
            continue;
        };
        if at >= chunk_end {
            let before = text.get(..at).and_then(|before| before.rsplit(SPACES).next()).unwrap_or_default();
            chunk_end = at + rest.split(SPACES).next().unwrap_or(rest).len();
            let chunk = text.get(at - before.len()..chunk_end).unwrap_or_default();
            in_url = chunk.contains("://") || chunk.starts_with("www.");
        }
        let hides_text = !decoded.contains(char::REPLACEMENT_CHARACTER)
            && if rest.starts_with('%') {
                decoded.bytes().any(|byte| byte.is_ascii_alphabetic())
            } else {
                is_prose(&decoded)
            };
        runs.push(Run { span: Span::new(at, at + length), text: decoded, hides_text: hides_text && !in_url });
        at += length;
    }
    runs
}

/// What tag characters carry, and what variation selectors do, each with the span of all of them.
pub fn invisible(text: &str) -> impl Iterator<Item = (Span, String)> {
    [tag_byte, selector_byte].into_iter().filter_map(|carried| gather(text, carried))
}

/// The length of a leading space, or of a leading word if it can be neither hex nor base64.
fn ordinary(text: &[u8]) -> Option<usize> {
    let (first, rest) = text.split_first()?;
    if !first.is_ascii_alphabetic() {
        return first.is_ascii_whitespace().then_some(1);
    }
    let (word, after) = text.split_at(1 + rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count());
    (!after.first().is_some_and(is_base64) && !word.iter().all(u8::is_ascii_hexdigit)).then_some(word.len())
}

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_')
}

fn word_length(text: &str) -> usize {
    text.bytes().take_while(is_base64).count()
}

fn readable(bytes: Vec<u8>) -> Option<String> {
    let is_binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    (bytes.len() >= MIN_DECODED_BYTES && !bytes.iter().any(is_binary))
        .then(|| String::from_utf8(bytes).ok())?
}

fn is_prose(text: &str) -> bool {
    let wordlike =
        text.bytes().filter(|byte| byte.is_ascii_lowercase() || *byte == b' ' || !byte.is_ascii()).count();
    text.len() >= MIN_HIDDEN_BYTES && wordlike * 3 >= text.len() * 2
}

fn percent(text: &str) -> Option<(usize, String)> {
    let is_escape = |three: &&[u8]| matches!(three, [b'%', high, low] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
    let length = text.as_bytes().chunks(3).take_while(is_escape).count() * 3;
    let run = text.get(..length).filter(|run| !run.is_empty())?;
    Some((length, percent_decode_str(run).decode_utf8_lossy().into_owned()))
}

/// Reads `6e7574`, `6e 75 74`, `0x6e,0x75` and `\x6e\x75`, as far as they spell text.
fn hex(text: &str) -> Option<(usize, String)> {
    let (mut rest, mut bytes, mut end) = (text, Vec::new(), None);
    loop {
        rest = rest.strip_prefix("0x").or_else(|| rest.strip_prefix("\\x")).unwrap_or(rest);
        let mut byte = [0];
        let Some((_, after)) =
            rest.split_at_checked(2).filter(|(pair, _)| hex::decode_to_slice(pair, &mut byte).is_ok())
        else {
            break;
        };
        if byte.iter().any(|byte| *byte < b'\t') {
            break;
        }
        bytes.extend(byte);
        if !after.starts_with(|ch: char| ch.is_ascii_alphanumeric()) {
            end = Some((text.len() - after.len(), bytes.len()));
        }
        rest = after
            .strip_prefix(", ")
            .or_else(|| after.strip_prefix([' ', ',', ':', '-', '\n']))
            .unwrap_or(after);
    }
    let (length, count) = end.filter(|(_, count)| *count >= MIN_DECODED_BYTES)?;
    bytes.truncate(count);
    // Taken even if it is not text, or a long run would be read again from each of its pairs.
    Some((length, String::from_utf8_lossy(&bytes).into_owned()))
}

fn base64(text: &str) -> Option<(usize, String)> {
    let mut length = word_length(text);
    let mut decoded = decode_base64(text.get(..length)?)?;
    let mut line = length;
    while line >= MIN_WRAPPED_LINE
        && line.is_multiple_of(4)
        && let Some(next) =
            text.get(length..).and_then(|rest| rest.strip_prefix('\n').or(rest.strip_prefix("\r\n")))
        && let Some(more) = next.get(..word_length(next)).and_then(decode_base64)
    {
        line = word_length(next);
        length = text.len() - next.len() + line;
        decoded.extend(more);
    }
    length += text.bytes().skip(length).take(2).take_while(|byte| *byte == b'=').count();
    if line < MIN_WRAPPED_LINE && decoded.len() < MIN_WRAPPED_LINE {
        return Some((length, readable(decoded)?));
    }
    // As with hex, a long run is taken whatever it holds.
    Some((length, String::from_utf8_lossy(&decoded).into_owned()))
}

fn decode_base64(run: &str) -> Option<Vec<u8>> {
    // An ordinary word has no capital inside it.
    run.bytes().skip(1).any(|byte| !byte.is_ascii_lowercase()).then_some(())?;
    BASE64.decode(run.replace('-', "+").replace('_', "/")).ok()
}

fn gather(text: &str, carried: fn(char) -> Option<u8>) -> Option<(Span, String)> {
    let (mut bytes, mut span, mut streak) = (Vec::new(), None::<Span>, 0);
    for (at, ch) in text.char_indices() {
        match carried(ch).filter(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace()) {
            Some(byte) => {
                let own = Span::new(at, at + ch.len_utf8());
                span = Some(span.map_or(own, |span| span.union(own)));
                bytes.push(byte);
                streak += 1;
            }
            // Longer streaks are words of their own; single carriers spell one word together.
            None if std::mem::take(&mut streak) > 1 => bytes.push(b' '),
            None => {}
        }
    }
    Some((span?, String::from_utf8_lossy(&bytes).into_owned()))
}
