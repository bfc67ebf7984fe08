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
#[derive(Default)]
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
        let rest = text.get(at..)?;
        let mut word = Self::default();
        if rest.first()?.is_ascii_digit() {
            word.spell(rest.iter().take(MAX_LETTERS).take_while(|byte| byte.is_ascii_digit()));
            // One or two digits could be leetspeak.
            (word.length > 2 || lexicon.has(word.spelling.get(..word.length)?)).then_some(())?;
            let sign = usize::from(rest.get(word.length) == Some(&b'%'));
            let (kind, step) = ending(word.length + sign, load(text, at + word.length + sign))?;
            read.digits += word.length;
            return Some(Self {
                width: word.length,
                written: written::NUMBER,
                ending: (kind, step + sign),
                ..word
            });
        }

        word.spell(rest.iter().take(MAX_LETTERS).take_while(|byte| byte.is_ascii_alphabetic()));
        let (letters, after) = rest.split_at(word.length);
        let has_inner_capital = letters.split_first()?.1.iter().any(u8::is_ascii_uppercase);
        word.width = word.length;
        let contraction = after.strip_prefix(b"'").or_else(|| after.strip_prefix("’".as_bytes()));
        let apostrophe = contraction.map_or(0, |rest| after.len() - rest.len());
        word.ending = if let Some([b'l', b'l', b' ', ..]) = contraction {
            (None, apostrophe) // "ll" is a word of its own.
        } else {
            let joined = match contraction {
                Some(rest @ [b's' | b't' | b'd' | b'm', ..]) => rest.get(..1)?,
                Some(rest @ [b'r' | b'v', b'e', ..]) => rest.get(..2)?,
                Some(_) => return None,
                None => &[],
            };
            word.spell(joined.iter());
            word.width += apostrophe + joined.len();
            ending(word.length, load(text, at + word.width))?
        };
        read.letters += word.length;
        read.saw_inner_capital |= has_inner_capital;
        let length = singular(word.spelling.get(..word.length)?).len();
        word.spelling.iter_mut().skip(length).take(1).for_each(|byte| *byte = 0);
        Some(Self { length, written: if length < word.length { written::PLURAL } else { 0 }, ..word })
    }

    #[inline(always)]
    fn spell<'a>(&mut self, bytes: impl Iterator<Item = &'a u8>) {
        for (place, byte) in self.spelling.iter_mut().skip(self.length).zip(bytes) {
            (*place, self.length) = (byte | 0x20, self.length + 1);
        }
    }
}

/// Reads plain words from `at`, where the tokenizer must be idle, up to the end of a sentence.
#[inline(always)]
pub fn read_words(text: &[u8], mut at: usize, sink: &mut impl Sink) -> Read {
    let mut read = Read::default();
    let (mut letters, mut capitals, mut ended_sentence) = (0, 0, false);
    while at < text.len() && !ended_sentence {
        let bytes = load(text, at);
        let others = non_letters(bytes);
        let length = others.trailing_zeros() as usize / 8;
        // A lone letter may be one of several that are spaced out.
        let is_spaced = (bytes.wrapping_shr(8 * length as u32) as u8 == b' ')
            & ((length > 1) | (others as u32 == 0x8000));
        let end = if is_spaced { Some((None, 1)) } else { ending(length, load(text, at + length)) };

        let (punctuation, step) = if let (1..8, Some(end)) = (length, end) {
            let mask = (others ^ (others - 1)) >> 8;
            let word = (bytes | CASE_BITS) & mask;
            let is_plural = word >> (8 * (length.max(4) - 1)) == u64::from(b's')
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
            let end = at - usize::from(text.get(at - 1) == Some(&b' '));
            sink.punctuation(kind, Span::new(end - 1, end));
            ended_sentence = kind != Break::Pause;
        }
    }
    let saw_inner_capital = read.saw_inner_capital || capitals & CASE_BITS << 8 != 0;
    Read { end: at, letters: read.letters + letters, saw_inner_capital, ended_sentence, ..read }
}
