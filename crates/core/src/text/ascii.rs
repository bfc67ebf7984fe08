//! The fast path: plain ASCII words, numbers and their punctuation, eight bytes at a time.
//!
//! It takes only what the tokenizer would read in the same way, and a property test holds it to
//! that.

use super::lexicon::{Key, Lexicon, singular};
use super::tokenizer::{Break, Sink, Word};
use super::{Span, written};

const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = ONES * 0x80;
const CASE_BITS: u64 = ONES * 0x20;
/// With a contraction, a word still fits in a key.
const MAX_LETTERS: usize = 14;
/// Stands for what lies past the end. No UTF-8 text holds it.
const END: u8 = 0xFF;

/// What the fast path read.
#[derive(Debug, Default)]
pub struct Read {
    pub end: usize,
    pub letters: usize,
    pub digits: usize,
    /// A capital inside a word is a sign of base64.
    pub saw_inner_capital: bool,
    pub ended_sentence: bool,
}

/// The eight bytes from `at`.
#[inline(always)]
fn load(text: &[u8], at: usize) -> u64 {
    if let Some(bytes) = text.get(at..at.wrapping_add(8)).and_then(<[u8]>::first_chunk) {
        return u64::from_le_bytes(*bytes);
    }
    match text.last_chunk() {
        Some(last) => !(!u64::from_le_bytes(*last)).unbounded_shr((at + 8 - text.len()) as u32 * 8),
        None => text.iter().skip(at).rev().fold(u64::MAX, |all, byte| all << 8 | u64::from(*byte)),
    }
}

/// The high bit of each byte that is no letter.
#[inline(always)]
fn non_letters(bytes: u64) -> u64 {
    let lower = (bytes | CASE_BITS) & !HIGH_BITS;
    let from_a = lower + ONES * (0x80 - b'a' as u64);
    let past_z = lower + ONES * (0x7F - b'z' as u64);
    (!from_a | past_z | bytes) & HIGH_BITS
}

/// If a word surely ends before `after`, whatever a disguise could make of it: the punctuation
/// there, and how many bytes to move on.
#[inline(always)]
fn ending(length: usize, after: u64) -> Option<(Option<Break>, usize)> {
    let [first, second, third, ..] = after.to_le_bytes();
    let step = 1 + usize::from(second == b' ');
    Some(match first {
        b' ' | b'-' if length > 1 => (None, 1),
        b' ' if second.is_ascii_alphanumeric() && third.is_ascii_alphanumeric() => (None, 1),
        b',' => (Some(Break::Pause), step),
        b'?' => (Some(Break::Question), step),
        b'.' | b'!' if matches!(second, b' ' | b'\n' | END) => (Some(Break::Stop), step),
        b'\n' | END => (None, 0),
        _ => return None,
    })
}

/// A long word, a contraction or a number.
struct Uncommon {
    spelling: [u8; 16],
    length: usize,
    /// Of the text that it was read from.
    width: usize,
    written: u8,
    ending: (Option<Break>, usize),
}

impl Uncommon {
    #[inline]
    fn read(text: &[u8], at: usize, lexicon: &Lexicon, read: &mut Read) -> Option<Self> {
        let halves = [load(text, at), load(text, at + 8)];
        let join = |[low, high]: [u64; 2]| u128::from(high) << 64 | u128::from(low);
        let others = join([non_letters(halves[0]), non_letters(halves[1])]);
        let letters = others.trailing_zeros() as usize / 8;
        if letters == 0 {
            return Self::number(text, at, lexicon, read);
        }
        (letters <= MAX_LETTERS).then_some(())?;

        let after = load(text, at + letters);
        let apostrophe = match after.to_le_bytes() {
            [b'\'', ..] => 1,
            [0xE2, 0x80, 0x99, ..] => 3, // ’
            _ => 0,
        };
        let (joined, ending) = match (after >> (8 * apostrophe)).to_le_bytes() {
            _ if apostrophe == 0 => (0, ending(letters, after)?),
            [b'l', b'l', b' ', ..] => (0, (None, apostrophe)), // "ll" is a word of its own.
            [b's' | b't' | b'd' | b'm', ..] => (1, ending(2, load(text, at + letters + apostrophe + 1))?),
            [b'r' | b'v', b'e', ..] => (2, ending(3, load(text, at + letters + apostrophe + 2))?),
            _ => return None,
        };
        let (mask, case_bits) = ((others ^ (others - 1)) >> 8, join([CASE_BITS; 2]));
        read.letters += letters + joined;
        read.saw_inner_capital |= !join(halves) & mask & case_bits << 8 != 0;

        let mut spelling = ((join(halves) | case_bits) & mask).to_le_bytes();
        let suffix = (after >> (8 * apostrophe)) as u16 & !(u32::MAX << (8 * joined)) as u16;
        *spelling.get_mut(letters..)?.first_chunk_mut()? = suffix.to_le_bytes();
        let length = singular(spelling.get(..letters + joined)?).len();
        spelling.get_mut(length).into_iter().for_each(|byte| *byte = 0);
        Some(Self {
            spelling,
            length,
            width: if joined == 0 { letters } else { letters + apostrophe + joined },
            written: if length < letters + joined { written::PLURAL } else { 0 },
            ending,
        })
    }

    #[inline]
    fn number(text: &[u8], at: usize, lexicon: &Lexicon, read: &mut Read) -> Option<Self> {
        let rest = text.get(at..)?;
        let length = rest.iter().take(MAX_LETTERS).take_while(|byte| byte.is_ascii_digit()).count();
        let digits = rest.get(..length).filter(|digits| !digits.is_empty())?;
        // One or two digits could be leetspeak.
        (length > 2 || lexicon.has(digits)).then_some(())?;
        let sign = usize::from(rest.get(length) == Some(&b'%'));
        let (kind, step) = ending(length + sign, load(text, at + length + sign))?;
        read.digits += length;
        let mut spelling = [0; 16];
        spelling.iter_mut().zip(digits).for_each(|(place, digit)| *place = *digit);
        Some(Self { spelling, length, width: length, written: written::NUMBER, ending: (kind, step + sign) })
    }
}

/// Reads plain words from `at`, where the tokenizer must be idle, up to the end of a sentence.
#[inline(always)]
pub fn read_words(text: &[u8], mut at: usize, sink: &mut impl Sink) -> Read {
    let mut read = Read::default();
    let (mut letters, mut capitals) = (0, 0);
    while at < text.len() {
        let bytes = load(text, at);
        let others = non_letters(bytes);
        let length = others.trailing_zeros() as usize / 8;
        let is_short = (1..8).contains(&length);
        // A lone letter may be one of several that are spaced out.
        let is_spaced =
            is_short && (bytes >> (8 * length)) as u8 == b' ' && (length > 1 || others as u32 == 0x8000);
        let end = if is_short && !is_spaced { ending(length, load(text, at + length)) } else { None };

        let (punctuation, step) = if is_spaced || end.is_some() {
            let mask = (others ^ (others - 1)) >> 8;
            let word = (bytes | CASE_BITS) & mask;
            let is_plural = word >> (8 * (length - 1)) == u64::from(b's')
                && length > 3
                && (word >> (8 * (length - 2))) as u8 != b's';
            let word = if is_plural { word & mask >> 8 } else { word };
            (letters, capitals) = (letters + length, capitals | !bytes & mask);
            sink.word(Word {
                spelling: word.to_le_bytes().split_at((length - usize::from(is_plural)) % 8).0,
                key: Key(word, 0),
                span: Span::new(at, at + length),
                written: written::WHOLE_WORD | (u8::from(is_plural) * written::PLURAL),
            });
            at += length;
            let Some(end) = end else {
                at += 1;
                continue;
            };
            end
        } else if let Some(word) = Uncommon::read(text, at, sink.lexicon(), &mut read) {
            sink.word(Word {
                spelling: word.spelling.get(..word.length).unwrap_or_default(),
                key: Key(load(&word.spelling, 0), load(&word.spelling, 8)),
                span: Span::new(at, at + word.width),
                written: written::WHOLE_WORD | word.written,
            });
            at += word.width;
            word.ending
        } else {
            break;
        };
        at += step;
        if let Some(kind) = punctuation {
            let mark_end = at - usize::from(text.get(at - 1) == Some(&b' '));
            sink.punctuation(kind, Span::new(mark_end - 1, mark_end));
            if kind != Break::Pause {
                read.ended_sentence = true;
                break;
            }
        }
    }
    let saw_inner_capital = read.saw_inner_capital || capitals & CASE_BITS << 8 != 0;
    Read { end: at, letters: read.letters + letters, saw_inner_capital, ..read }
}
