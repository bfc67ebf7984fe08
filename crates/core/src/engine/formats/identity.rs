//! Bank accounts and national numbers.

use super::Start;
use super::digits::{Number, group_before, separator, whole};
use crate::text::cursor::Ahead;
use crate::text::fold::fold;

/// The countries of the IBAN registry, by the length of their numbers.
const IBAN_LENGTHS: [(usize, &str); 18] = [
    (15, "no"),
    (16, "be"),
    (18, "dk fi fk fo gl nl sd"),
    (19, "mk si"),
    (20, "at ba ee kz lt lu mn xk"),
    (21, "ch hr li lv"),
    (22, "bg bh cr de gb ge ie me rs va"),
    (23, "ae gi il iq om so tl"),
    (24, "ad cz es md pk ro sa se sk tn vg"),
    (25, "ly pt st"),
    (26, "is tr"),
    (27, "bi dj fr gr it mc mr sm"),
    (28, "al az by cy do gt hn hu lb ni pl sv"),
    (29, "br eg ps qa ua"),
    (30, "jo kw mu ye"),
    (31, "mt sc"),
    (32, "lc"),
    (33, "ru"),
];

fn plain(ch: char) -> Option<char> {
    fold(ch).next().map(|folded| folded.ch).filter(char::is_ascii_alphanumeric)
}

pub fn iban(start: Start) -> Ahead<Option<usize>> {
    let (mut cursor, mut iban) = (start.cursor, String::new());
    for is_letter in [true, true, false, false] {
        let next = cursor.next()?.and_then(plain).filter(|ch| ch.is_ascii_alphabetic() == is_letter);
        let Some(ch) = next.filter(|_| !start.previous.is_ascii_alphanumeric()) else { return Ok(None) };
        iban.push(ch);
    }
    let is_listed =
        |(_, countries): &&(usize, &str)| countries.split(' ').any(|country| iban.starts_with(country));
    let Some((length, _)) = IBAN_LENGTHS.iter().find(is_listed) else { return Ok(None) };
    while iban.len() < *length {
        cursor.take(2, |ch| separator(ch).is_some())?;
        let Some(ch) = cursor.next()?.and_then(plain) else { return Ok(None) };
        iban.push(ch);
    }
    let values = iban.chars().skip(4).chain(iban.chars().take(4)).filter_map(|ch| ch.to_digit(36));
    let remainder =
        values.fold(0, |remainder, value| (remainder * if value < 10 { 10 } else { 100 } + value) % 97);
    Ok((remainder == 1 && !cursor.peek()?.is_some_and(|ch| ch.is_ascii_digit())).then_some(cursor.at))
}

/// It has no check digit, so nine digits in a row count only after a label.
pub fn ssn(start: Start) -> Ahead<Option<usize>> {
    let Some(number) = Number::at(start)? else { return Ok(None) };
    let is_labelled =
        || start.labels().iter().any(|word| matches!(word.as_str(), "ssn" | "social" | "ss" | "itin"));
    let is_even = matches!(number.groups.as_slice(), [first, second, ..] if first.joint == second.joint);
    let stands_alone = || start.previous != '-' && group_before(start).is_none();
    let grouped = number.shaped(&[3, 2, 4]).filter(|_| is_even && stands_alone());
    let found = grouped.or_else(|| number.shaped(&[9]).filter(|_| is_labelled()));
    let is_issued = |digits: &[u8]| {
        let [area, group, serial] = [0..3, 3..5, 5..9].map(|part| digits.get(part).map_or(0, whole));
        (1..900).contains(&area) && area != 666 && group != 0 && serial != 0
    };
    Ok(found.filter(|(digits, _)| is_issued(digits) || is_labelled()).map(|(_, end)| end))
}

/// A date of birth, a digit for sex and century, and six more. Those issued since October 2020 have
/// no check digit, so the hyphen or a label stands in for it.
pub fn resident_number(start: Start) -> Ahead<Option<usize>> {
    let Some(number) = Number::at(start)? else { return Ok(None) };
    let Some((digits, end)) = number.shaped(&[6, 7]).or_else(|| number.shaped(&[13])) else {
        return Ok(None);
    };
    let [birth, month, day, kind, check] =
        [0..4, 2..4, 4..6, 6..7, 12..13].map(|part| digits.get(part).map_or(0, whole));
    let sum: u32 = digits
        .iter()
        .zip([2, 3, 4, 5, 6, 7, 8, 9, 2, 3, 4, 5])
        .map(|(digit, weight)| u32::from(*digit) * weight)
        .sum();
    // A foreigner's number adds two.
    let is_checked = (11 - sum % 11) % 10 == check || (kind >= 5 && (13 - sum % 11) % 10 == check);
    let is_recent =
        matches!(kind, 3 | 4 | 7 | 8) && (2010..4000).contains(&birth) && number.shaped(&[13]).is_none();
    let is_labelled = || {
        start
            .labels()
            .iter()
            .any(|word| ["주민", "등록번호", "resident", "rrn"].iter().any(|label| word.contains(label)))
    };
    let is_shaped = (1..=12).contains(&month) && (1..=31).contains(&day) && (1..=8).contains(&kind);
    Ok((is_shaped && (is_checked || is_recent || is_labelled())).then_some(end))
}
