//! E-mail addresses and phone numbers.

use super::Start;
use super::digits::{Number, group_before, separator};
use crate::text::cursor::Ahead;

fn is_in_mailbox(ch: char) -> bool {
    ch.is_ascii_alphanumeric() || matches!(ch, '.' | '_' | '%' | '+' | '-' | '\'' | 'À'..='ɏ')
}

pub fn email(start: Start) -> Ahead<Option<usize>> {
    let mut cursor = start.cursor;
    let begins = cursor.peek()?.is_some_and(|ch| ch.is_ascii_alphanumeric())
        && !start.previous.is_ascii_alphanumeric();
    if !begins || cursor.take(64, is_in_mailbox)?.is_empty() || !cursor.eat("@")? {
        return Ok(None);
    }
    let written = cursor.take(255, |ch| ch.is_ascii_alphanumeric() || matches!(ch, '.' | '-' | 'À'..='ɏ'))?;
    let host = written.trim_end_matches(['.', '-']);
    let has_top_level = host
        .rsplit_once('.')
        .is_some_and(|(_, top)| top.len() >= 2 && !top.starts_with(|ch: char| ch.is_ascii_digit()));
    Ok(has_top_level.then_some(cursor.at - (written.len() - host.len())))
}

/// A number with a country code, an area code in brackets, a leading zero or American groups.
pub fn phone(start: Start) -> Ahead<Option<usize>> {
    let mut cursor = start.cursor;
    if start.previous.is_ascii_alphanumeric() || start.previous == '-' || group_before(start).is_some() {
        return Ok(None);
    }
    let has_country = cursor.eat("+")?;
    let mut ahead = cursor;
    let mut leading = ahead.take(3, |ch| ch.is_ascii_digit())?.len();
    ahead.eat(" ")?;
    let has_area = ahead.eat("(")? && {
        leading += ahead.take(5, |ch| ch.is_ascii_digit())?.len();
        ahead.eat(")")?
    };
    if has_area {
        ahead.next_if(|ch| separator(ch).is_some())?;
        cursor = ahead;
    }
    let Some(number) = Number::at(Start { cursor, previous: ' ', ..start })? else { return Ok(None) };
    let count = number.digits.len() + if has_area { leading } else { 0 };
    let is_american = [&[3, 3, 4][..], &[1, 3, 3, 4]].iter().find_map(|shape| number.shaped(shape));
    let is_labelled = || {
        start
            .labels()
            .iter()
            .take(4)
            .any(|word| ["phone", "call", "text", "tel", "mobile", "cell"].contains(&word.as_str()))
    };
    let is_dialled = has_country || has_area || number.digits.first() == Some(&0) || is_labelled();
    let last = number.groups.last().filter(|last| last.ends_word && is_dialled && (9..=15).contains(&count));
    Ok(is_american.map(|(_, end)| end).or(last.map(|last| last.end)))
}
