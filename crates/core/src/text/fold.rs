//! Folds one character at a time, from a generated table.
//!
//! The standard library's Unicode data follows the compiler, so it is never asked.
//! `fold.bin` is written by `cargo run -p paritygate --example fold_table`. It holds a `u16` block
//! number for every 128 code points, then blocks of `u32` entries:
//!
//! | bits  | meaning |
//! |-------|---------|
//! | 0–20  | the folded character, or 0 if it is unchanged |
//! | 21–24 | the [`Kind`] of the folded character |
//! | 25–28 | the [`Script`] of the original |
//! | 29    | an accent was dropped |
//! | 30    | it folds to several: bits 3–20 index their entries, bits 0–2 count them |

pub static TABLE: &[u8] = include_bytes!("fold.bin");

/// The one invisible character that ordinary text has inside words.
pub const SOFT_HYPHEN: char = '\u{ad}';

const BLOCK: usize = 128;
const INDEX_BYTES: usize = (char::MAX as usize + 1) / BLOCK * 2;
const PAYLOAD: u32 = (1 << 21) - 1;
const ACCENTED: u32 = 1 << 29;
const EXPANDS: u32 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Symbol,
    Letter,
    /// A digit, or one of the signs that stand for letters in leetspeak.
    Digit,
    /// Han, kana or Hangul, where every character is a word of its own.
    Syllable,
    Space,
    LineEnd,
    Apostrophe,
    Pause,
    Stop,
    /// Markdown that a reader does not see.
    Emphasis,
    Mark,
    Invisible,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Script {
    /// Also whatever is not a letter.
    Latin,
    Han,
    Hiragana,
    Katakana,
    Hangul,
    Cyrillic,
    Greek,
    Arabic,
    Hebrew,
    Thai,
    Devanagari,
    Other,
}

#[derive(Debug, Clone, Copy)]
pub struct Folded {
    pub ch: char,
    pub kind: Kind,
    pub script: Script,
    pub accented: bool,
}

impl Folded {
    #[inline]
    fn new(entry: u32, original: char) -> Self {
        use {Kind::*, Script::*};
        const KINDS: [Kind; 12] = [
            Symbol, Letter, Digit, Syllable, Space, LineEnd, Apostrophe, Pause, Stop, Emphasis, Mark,
            Invisible,
        ];
        const SCRIPTS: [Script; 11] =
            [Latin, Han, Hiragana, Katakana, Hangul, Cyrillic, Greek, Arabic, Hebrew, Thai, Devanagari];
        Self {
            ch: char::from_u32(entry & PAYLOAD).filter(|ch| *ch != '\0').unwrap_or(original),
            kind: KINDS.get((entry >> 21 & 15) as usize).copied().unwrap_or(Symbol),
            script: SCRIPTS.get((entry >> 25 & 15) as usize).copied().unwrap_or(Other),
            accented: entry & ACCENTED != 0,
        }
    }

    /// Whether the folded view keeps it.
    pub fn is_visible(self) -> bool {
        !matches!(self.kind, Kind::Mark | Kind::Invisible)
    }
}

#[inline]
fn read<const N: usize>(offset: usize) -> [u8; N] {
    TABLE.get(offset..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}

#[inline]
fn entry(index: usize) -> u32 {
    u32::from_le_bytes(read(INDEX_BYTES + index * 4))
}

/// The one to four characters that `ch` folds to.
#[inline]
pub fn fold(ch: char) -> impl Iterator<Item = Folded> {
    let code = ch as usize;
    let index = usize::from(u16::from_le_bytes(read(code / BLOCK * 2))) * BLOCK + code % BLOCK;
    let own = entry(index);
    let (first, count) = match own & EXPANDS {
        0 => (index, 1),
        _ => (((own & PAYLOAD) >> 3) as usize, (own & 7) as usize),
    };
    (first..first + count).map(move |index| Folded::new(entry(index), ch))
}

/// Joins a kana and its voicing mark, or Hangul jamo, as text in decomposed form spells them.
pub fn compose(base: char, next: char) -> Option<char> {
    let (base, next) = (base as u32, next as u32);
    // Katakana repeat the layout of hiragana, 0x60 higher.
    let hiragana = if (0x30A1..=0x30F6).contains(&base) { base - 0x60 } else { base };
    let is_one_of = |row: &str| row.chars().any(|kana| kana as u32 == hiragana);
    char::from_u32(match next {
        0x3099 if is_one_of("う") => base + 0x4E,
        0x3099 if is_one_of("かきくけこさしすせそたちつてとはひふへほ") => base + 1,
        0x309A if is_one_of("はひふへほ") => base + 2,
        0x1161..=0x1175 if (0x1100..=0x1112).contains(&base) => {
            0xAC00 + ((base - 0x1100) * 21 + next - 0x1161) * 28
        }
        0x11A8..=0x11C2 if (0xAC00..=0xD7A3).contains(&base) && (base - 0xAC00) % 28 == 0 => {
            base + next - 0x11A7
        }
        _ => return None,
    })
}
