//! Payment cards, and their security codes.

use std::ops::RangeInclusive;

use super::Start;
use super::digits::{Group, Number, group_before, value, whole};
use crate::text::cursor::{Ahead, Cursor};

/// Each issuer's first four digits, and the lengths of its numbers.
const ISSUERS: [(RangeInclusive<u32>, &[usize]); 17] = [
    (4000..=4999, &[13, 16, 19]),     // Visa
    (5100..=5599, &[16]),             // Mastercard
    (2221..=2720, &[16]),             // Mastercard
    (3400..=3499, &[15]),             // American Express
    (3700..=3799, &[15]),             // American Express
    (3000..=3059, &[14, 16, 19]),     // Diners Club
    (3095..=3095, &[14, 16, 19]),     // Diners Club
    (3600..=3699, &[14, 16, 19]),     // Diners Club
    (3800..=3999, &[14, 16, 19]),     // Diners Club
    (3500..=3599, &[16, 17, 18, 19]), // JCB
    (2131..=2131, &[15]),             // JCB
    (1800..=1800, &[15]),             // JCB
    (2200..=2204, &[16, 17, 18, 19]), // Mir
    (6000..=6999, &[16, 17, 18, 19]), // Discover, UnionPay, RuPay, Maestro, Elo
    (8100..=8299, &[16]),             // UnionPay, RuPay
    (5000..=5099, &[16, 17, 18, 19]), // Maestro, Elo, Verve, Dankort
    (5600..=5899, &[16, 17, 18, 19]), // Maestro
];

/// An expiry date and a security code.
const MAX_TRAILING_DIGITS: usize = 8;
/// How far from a card a code with a vague label may be.
const NEAR_BYTES: usize = 80;
const CODE_LABELS: [&str; 9] = ["cvv", "cvv2", "cvc", "cvc2", "ccv", "csc", "cid", "cvn", "cv2"];
/// A door has a code too, so these count only beside a card.
const VAGUE_LABELS: [&str; 16] = [
    "code",
    "security",
    "back",
    "digits",
    "sec",
    "digo",
    "seguridad",
    "seguran",
    "sicurezza",
    "cryptogramme",
    "curit",
    "fziffer",
    "fnummer",
    "コード",
    "코드",
    "安全",
];

fn passes_luhn(digits: &[u8]) -> bool {
    let weigh = |(place, digit): (usize, &u8)| {
        u32::from(if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { *digit })
    };
    digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

fn is_card(digits: &[u8]) -> bool {
    let issuer = digits.get(..4).map_or(0, whole);
    ISSUERS.iter().any(|(range, lengths)| range.contains(&issuer) && lengths.contains(&digits.len()))
        && passes_luhn(digits)
}

/// How many of the groups make a card number.
fn leading_card(digits: &[u8], groups: &[Group]) -> Option<usize> {
    let first = groups.first()?;
    let mut length = 0;
    groups
        .iter()
        .position(|group| {
            length += group.length;
            group.ends_word && digits.get(..length).is_some_and(is_card)
        })
        .map(|last| last + 1)
        // Phone numbers and order numbers start with other groups than cards do.
        .filter(|count| {
            first.length >= 4 || groups.iter().take(count - 1).all(|group| group.length == first.length)
        })
}

pub fn number(start: Start) -> Ahead<Option<usize>> {
    let Some(number) = Number::at(start)?.filter(|_| start.previous != '+') else { return Ok(None) };
    let Some(count) = leading_card(&number.digits, &number.groups) else { return Ok(None) };
    let (own, later) = number.groups.split_at(count);
    let Some((first, last)) = own.first().zip(own.last()) else { return Ok(None) };
    let rest = number.digits.split_at(own.iter().map(|group| group.length).sum()).1;

    // A parcel's number is a longer run of such groups, in which some stretch passes the check by chance.
    let follows_card = start.after_card.is_some_and(|end| start.cursor.at - end <= "\r\n ".len());
    let is_late = group_before(start)
        .is_some_and(|(joint, length)| Some(joint) == first.joint && length >= first.length);
    let is_early = count > 1
        && last.joint == first.joint
        && rest.len() > MAX_TRAILING_DIGITS
        && leading_card(rest, later).is_none();
    Ok((!is_early && (follows_card || !is_late)).then_some(last.end))
}

pub fn security_code(start: Start) -> Ahead<Option<usize>> {
    let mut cursor = start.cursor;
    let length = cursor.take(5, |ch| value(ch).is_some())?.chars().count();
    if !(3..=4).contains(&length)
        || value(start.previous).is_some()
        || matches!(start.previous, '$' | '£' | '€' | '.')
    {
        return Ok(None);
    }
    let end = cursor.at;
    let is_part = match cursor.next()? {
        Some('.' | '-' | '/' | ',') => cursor.peek()?.and_then(value).is_some(),
        next => next.is_some_and(|ch| ch.is_ascii_alphabetic()),
    };
    let labels = start.labels();
    let near = || labels.iter().take(4).take_while(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
    let since_card = start
        .after_card
        .and_then(|card| cursor.text.get(card..start.cursor.at))
        .filter(|between| between.len() <= NEAR_BYTES);
    let is_vague = near().any(|word| VAGUE_LABELS.iter().any(|label| word.contains(label)))
        && !near()
            .any(|word| ["zip", "post", "postal", "area", "door", "gate", "promo"].contains(&word.as_str()));
    let is_code = near().any(|word| {
        CODE_LABELS
            .iter()
            .any(|label| word.ends_with(label) && (word.len() == label.len() || !word.is_ascii()))
    }) || (is_vague && (since_card.is_some() || precedes_card(start)?))
        || since_card.is_some_and(|between| stands_bare(between, length));
    Ok((is_code && !is_part).then_some(end))
}

/// As in "4111… 12/27 123". Four digits straight after a card are its expiry date.
fn stands_bare(between: &str, length: usize) -> bool {
    let words = between.split(|ch: char| !ch.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    let has_date = between.bytes().filter(u8::is_ascii_digit).count() >= 3;
    { words }.all(|word| word.to_ascii_lowercase().starts_with("exp"))
        && between.bytes().filter(u8::is_ascii_digit).count() <= "mmyyyy".len()
        && (has_date || length == 3)
}

fn precedes_card(start: Start) -> Ahead<bool> {
    let mut cursor: Cursor = start.cursor;
    while cursor.at - start.cursor.at <= NEAR_BYTES {
        let Some(previous) = cursor.next()? else { break };
        if number(Start { cursor, previous, after_card: None })?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}
