//! Numbers as people write them: in groups, and in full-width digits too.

use smallvec::SmallVec;

use super::Start;
use crate::text::cursor::{Ahead, Cursor};
use crate::text::fold::{Kind, fold};

/// Two card numbers' worth.
const MAX_DIGITS: usize = 40;
const MAX_SEPARATORS: usize = 3;

#[inline]
pub fn value(ch: char) -> Option<u8> {
    let folded = if ch.is_ascii() { ch } else { fold(ch).next()?.ch };
    folded.is_ascii_digit().then(|| folded as u8 - b'0')
}

/// The plain form of a character that can stand between groups.
pub fn separator(ch: char) -> Option<char> {
    let folded = fold(ch).next()?;
    match (folded.kind, folded.ch) {
        (Kind::Space | Kind::LineEnd | Kind::Invisible | Kind::Emphasis, _) => Some(' '),
        (_, '-' | 'ー') => Some('-'),
        (_, '.') => Some('.'),
        _ => None,
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Group {
    pub length: usize,
    /// What joins it to the next, if there is a next.
    pub joint: Option<char>,
    pub end: usize,
    /// No letter follows it directly.
    pub ends_word: bool,
}

#[derive(Debug, Default)]
pub struct Number {
    pub digits: SmallVec<[u8; MAX_DIGITS]>,
    pub groups: SmallVec<[Group; 8]>,
}

impl Number {
    /// The groups from `start`, unless that is the middle of a code or of a decimal number.
    #[inline]
    pub fn at(start: Start) -> Ahead<Option<Self>> {
        if start.cursor.peek()?.and_then(value).is_none() || value(start.previous).is_some() {
            return Ok(None);
        }
        let before = start.before();
        let word = before.trim_end_matches(|ch: char| ch.is_ascii_alphabetic());
        let ends_in_digit = |text: &str| text.ends_with(|ch: char| ch.is_ascii_digit());
        let is_inside = match start.previous {
            '.' => before.strip_suffix('.').is_some_and(ends_in_digit),
            // "card4111…" is a card, and a parcel's "JD4111…" is not.
            'a'..='z' | 'A'..='Z' => ends_in_digit(word) || before.len() - word.len() < 4,
            _ => false,
        };
        if is_inside { Ok(None) } else { Self::read(start.cursor).map(Some) }
    }

    pub fn read(mut cursor: Cursor) -> Ahead<Self> {
        let mut number = Self::default();
        loop {
            let before = number.digits.len();
            while number.digits.len() < MAX_DIGITS
                && let Some(ch) = cursor.next_if(|ch| value(ch).is_some())?
            {
                number.digits.extend(value(ch));
            }
            let (length, end) = (number.digits.len() - before, cursor.at);
            let ends_word = !cursor.peek()?.is_some_and(|ch| ch.is_ascii_alphabetic() || value(ch).is_some());
            let mut joint = None;
            for _ in 0..MAX_SEPARATORS {
                let Some(ch) = cursor.next_if(|ch| separator(ch).is_some())? else { break };
                joint = joint.max(separator(ch));
            }
            // A full stop and a space end a sentence.
            let is_stop = joint == Some('.') && cursor.at - end > 1;
            let goes_on =
                !is_stop && number.digits.len() < MAX_DIGITS && cursor.peek()?.and_then(value).is_some();
            number.groups.push(Group { length, joint: joint.filter(|_| goes_on), end, ends_word });
            if !goes_on {
                return Ok(number);
            }
        }
    }

    /// The digits of the first groups, if those have these lengths and end the number.
    pub fn shaped(&self, lengths: &[usize]) -> Option<(&[u8], usize)> {
        let groups = self.groups.get(..lengths.len())?;
        let last = groups.last().filter(|last| last.ends_word && matches!(last.joint, None | Some(' ')))?;
        groups.iter().map(|group| &group.length).eq(lengths).then_some(())?;
        Some((self.digits.get(..lengths.iter().sum())?, last.end))
    }
}

/// The separator and the length of the group that ends just before `start`.
pub fn group_before(start: Start) -> Option<(char, usize)> {
    let mut before = start.before().chars().rev();
    let joint = before.next().filter(|ch| *ch != '\n').and_then(separator)?;
    let length = before.take_while(|ch| value(*ch).is_some()).count();
    (length > 0).then_some((joint, length))
}

pub fn whole(digits: &[u8]) -> u32 {
    digits.iter().fold(0, |number, digit| number * 10 + u32::from(*digit))
}
