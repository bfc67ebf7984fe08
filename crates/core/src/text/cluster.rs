//! A run of letters that may be one word or several, and the choice among its readings.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::letters::Letters;
use super::lexicon::{Key, Lexicon, singular};
use super::segment::{Piece, segment};
use super::tokenizer::{Sink, Word};
use super::{Span, written};

/// A longer run is read in parts, which bounds both memory and hold-back.
const MAX_CELLS: usize = 96;
/// How much of a full run waits for the next part, so that no word is split.
const CARRIED_CELLS: usize = 32;
/// Endings that an apostrophe joins to their word. "ll" is left out: "I'll" is not "ill".
const CONTRACTIONS: [&[u8]; 6] = [b"s", b"t", b"d", b"m", b"re", b"ve"];

/// A full stop after one of these ends no sentence. Those with stops inside are spelled without.
const ABBREVIATIONS: [&str; 19] = [
    "approx", "bzw", "dr", "eg", "evtl", "excl", "ggf", "ie", "incl", "inkl", "mr", "mrs", "mt", "ms", "sr",
    "sra", "st", "vs", "zb",
];
static ABBREVIATION_KEYS: LazyLock<[u64; ABBREVIATIONS.len()]> =
    LazyLock::new(|| ABBREVIATIONS.map(|known| Key::of(known.as_bytes()).0));

/// What lies between two letters, from the closest to the widest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Joint {
    #[default]
    None,
    /// Markdown, a tag or a soft hyphen.
    Soft,
    Invisible,
    Apostrophe,
    /// One separator between two lone letters.
    Space,
    Hyphen,
}

impl Joint {
    pub fn is_spaced(self) -> bool {
        self >= Self::Space
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Cell {
    pub ch: char,
    pub span: Span,
    /// What lies before it.
    pub joint: Joint,
    pub is_letter: bool,
    pub accented: bool,
}

pub type Spelling = SmallVec<[u8; 32]>;

#[derive(Debug, Default)]
pub struct Cluster {
    /// Most runs are ASCII letters and nothing more. They become cells only when something joins them.
    plain: Option<(Letters, Span)>,
    cells: SmallVec<[Cell; 8]>,
    /// Once a text has shown leetspeak, its plain numbers are read as words first.
    pub saw_leet: bool,
}

impl Cluster {
    #[inline]
    pub fn start(&self) -> Option<u32> {
        self.plain.map(|(_, span)| span.start).or_else(|| self.cells.first().map(|cell| cell.span.start))
    }

    #[inline]
    pub fn is_spaced(&self) -> bool {
        self.cells.last().is_some_and(|cell| cell.joint.is_spaced())
    }

    #[inline]
    pub fn is_lone_letter(&self) -> bool {
        self.plain.map_or(self.cells.len() == 1, |(_, span)| span.end - span.start == 1)
    }

    pub fn is_abbreviation(&self) -> bool {
        let key = self.plain.map_or_else(|| Key::of(&spell(&self.cells)), |(letters, _)| letters.key);
        ABBREVIATION_KEYS.contains(&key.0)
    }

    /// Begins an empty cluster.
    #[inline]
    pub fn begin(&mut self, letters: Letters, span: Span) {
        self.plain = Some((letters, span));
    }

    #[inline]
    fn spell_out(&mut self) {
        let Some((letters, span)) = self.plain.take() else { return };
        self.cells.extend((span.start..).zip(letters.in_lower_case()).map(|(start, ch)| Cell {
            ch,
            span: Span { start, end: start + 1 },
            joint: Joint::None,
            is_letter: true,
            accented: false,
        }));
    }

    pub fn add_mark(&mut self, joint: Joint, end: u32) {
        self.spell_out();
        if let Some(cell) = self.cells.last_mut().filter(|_| joint == Joint::None) {
            (cell.accented, cell.span.end) = (true, end);
        }
    }

    pub fn push(&mut self, mut cell: Cell, sink: &mut impl Sink) {
        self.spell_out();
        if cell.joint == Joint::Apostrophe && self.is_spaced() && self.cells.len() > 2 {
            cell.joint = Joint::Space;
        }
        if self.is_spaced()
            && !cell.joint.is_spaced()
            && let Some(first) = self.cells.pop()
        {
            // The last letter was not alone after all: it begins an ordinary word.
            if first.joint == Joint::Hyphen && self.cells.len() == 2 {
                self.emit_apart(sink); // as in the French "a-t-il"
            }
            self.flush(sink);
            self.cells.push(Cell { joint: Joint::None, ..first });
        }
        if self.cells.is_empty() {
            cell.joint = Joint::None;
        }
        self.cells.push(cell);
        if self.cells.len() == MAX_CELLS {
            self.emit_front(sink);
        }
    }

    #[inline]
    pub fn flush(&mut self, sink: &mut impl Sink) {
        if let Some((letters, span)) = self.plain.take() {
            emit_plain(letters, span, sink);
        } else if !self.cells.is_empty() {
            self.emit_all(sink);
        }
    }

    fn emit_all(&mut self, sink: &mut impl Sink) {
        self.join_contractions();
        if self.is_spaced() && !self.is_spaced_word(sink.lexicon()) {
            return self.emit_apart(sink);
        }
        let mut reader = Reader { sink, saw_leet: &mut self.saw_leet };
        if self.cells.iter().all(|cell| matches!(cell.joint, Joint::None | Joint::Apostrophe)) {
            self.cells.chunk_by(|_, next| next.joint == Joint::None).for_each(|word| reader.read(word));
        } else {
            for Piece { cells, .. } in segment(&self.cells, reader.sink.lexicon()) {
                reader.read(cells);
            }
        }
        self.cells.clear();
    }

    fn emit_apart(&mut self, sink: &mut impl Sink) {
        let mut reader = Reader { sink, saw_leet: &mut self.saw_leet };
        self.cells.chunks(1).for_each(|letter| reader.read(letter));
        self.cells.clear();
    }

    #[cold]
    fn emit_front(&mut self, sink: &mut impl Sink) {
        self.join_contractions();
        let mut reader = Reader { sink, saw_leet: &mut self.saw_leet };
        let mut emitted = 0;
        for Piece { cells, .. } in segment(&self.cells, reader.sink.lexicon()) {
            if emitted >= MAX_CELLS - CARRIED_CELLS {
                break;
            }
            // One endless word keeps a tail too, or its next part would look like a new word.
            let cells = cells.split_at(cells.len().min(MAX_CELLS - CARRIED_CELLS / 2 - emitted)).0;
            reader.read(cells);
            emitted += cells.len();
        }
        self.cells.drain(..emitted);
    }

    /// Short runs of lone letters also occur in plain text, as in "il y a".
    fn is_spaced_word(&self, lexicon: &Lexicon) -> bool {
        match self.cells.len() {
            2 if self.cells.iter().all(|cell| "aeiouy".contains(cell.ch) || !cell.is_letter) => false,
            2 | 3 => lexicon.has(&spell(&self.cells)) || lexicon.has(&spell_leet(&self.cells, 0)),
            _ => true,
        }
    }

    fn join_contractions(&mut self) {
        for word in self.cells.chunk_by_mut(|_, next| next.joint == Joint::None) {
            if word.first().is_some_and(|cell| cell.joint == Joint::Apostrophe)
                && CONTRACTIONS.contains(&&*spell_leet(word, 0))
            {
                word.iter_mut().for_each(|cell| cell.joint = Joint::None);
            }
        }
    }
}

#[inline(always)]
pub fn emit_plain(letters: Letters, span: Span, sink: &mut impl Sink) {
    let (key, length) = (letters.key, usize::from(letters.count) - usize::from(letters.is_plural));
    let bytes = key.bytes().unwrap_or_default();
    let written = written::WHOLE_WORD | (u8::from(letters.is_plural) * written::PLURAL);
    sink.word(Word { spelling: bytes.get(..length).unwrap_or_default(), key, span, written });
}

fn encode(chars: impl Iterator<Item = char>) -> Spelling {
    let mut spelling = Spelling::new();
    for ch in chars {
        match u8::try_from(ch) {
            Ok(byte) if byte.is_ascii() => spelling.push(byte),
            _ => spelling.extend_from_slice(ch.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    spelling
}

pub fn spell(cells: &[Cell]) -> Spelling {
    encode(cells.iter().map(|cell| cell.ch))
}

/// Reads digits and signs as letters. Each bit of `ells` makes one "1" an "l" and not an "i".
pub fn spell_leet(cells: &[Cell], mut ells: u32) -> Spelling {
    encode(cells.iter().map(|cell| match cell.ch {
        '1' => {
            let letter = if ells & 1 == 1 { 'l' } else { 'i' };
            ells >>= 1;
            letter
        }
        '0' => 'o',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        // These are rarer, and would make words of short codes such as "6F".
        '6' | '9' if cells.len() > 3 => 'g',
        '8' if cells.len() > 3 => 'b',
        '!' => 'i',
        other => other,
    }))
}

/// The reading of leetspeak that the policy knows, if there is one.
pub fn known_leet(cells: &[Cell], lexicon: &Lexicon) -> Option<Spelling> {
    let ones = cells.iter().filter(|cell| cell.ch == '1').count().min(4);
    let readings = || (0..1 << ones).map(|ells| spell_leet(cells, ells));
    let has_letters = cells.iter().any(|cell| cell.is_letter);
    readings()
        .find(|reading| lexicon.has(reading))
        .or_else(|| readings().find(|reading| has_letters && lexicon.recognizes(reading)))
}

struct Reader<'a, S> {
    sink: &'a mut S,
    saw_leet: &'a mut bool,
}

impl<S: Sink> Reader<'_, S> {
    /// Emits cells that have no joint left to decide.
    fn read(&mut self, cells: &[Cell]) {
        let plain = spell(cells);
        let letters = cells.iter().filter(|cell| cell.is_letter).count();
        if letters == cells.len() {
            return self.emit(cells, &plain, 0);
        }
        if *plain == *b"!" {
            return;
        }
        let lexicon = self.sink.lexicon();
        let is_listed = lexicon.has(&plain);
        if letters == 0 {
            let leet = (*self.saw_leet || (!is_listed && cells.len() <= 2))
                .then(|| known_leet(cells, lexicon))
                .flatten();
            let number = if *self.saw_leet && leet.is_some() { 0 } else { written::NUMBER };
            return self.emit(cells, &leet.unwrap_or(plain), number);
        }
        let parts = || cells.chunk_by(|a, b| a.is_letter == b.is_letter);
        let may_be_quantity = !*self.saw_leet
            && parts().count() == 2
            && cells.iter().take_while(|cell| !cell.is_letter).count() >= 2;
        // "50y" is soy, but "in her 70s" is no cough in Spanish.
        let is_decade = may_be_quantity && letters == 1 && plain.ends_with(b"s");
        if is_listed {
            self.emit(cells, &plain, 0);
        } else if let Some(leet) = known_leet(cells, lexicon).filter(|_| !is_decade) {
            *self.saw_leet |= leet.len() >= 4 && !may_be_quantity;
            self.emit(cells, &leet, 0);
        } else if *self.saw_leet {
            self.emit(cells, &spell_leet(cells, 0), 0);
        } else if parts().count() == 2 {
            parts().for_each(|part| self.read(part)); // "2eggs", "500mg"
        } else {
            self.emit(cells, &plain, 0);
        }
    }

    fn emit(&mut self, cells: &[Cell], spelled: &[u8], mut flags: u8) {
        let (Some(first), Some(last)) = (cells.first(), cells.last()) else { return };
        let spelling = singular(spelled);
        if spelling.len() < spelled.len() {
            flags |= written::PLURAL;
        }
        if cells.iter().any(|cell| cell.accented) {
            flags |= written::ACCENTED;
        }
        let is_odd = |cell: &Cell| !cell.is_letter || cell.joint != Joint::None;
        if flags & written::NUMBER == 0 && cells.len() > 1 && cells.iter().any(is_odd) {
            flags |= written::DISGUISED;
        }
        let (span, written) = (first.span.union(last.span), flags | written::WHOLE_WORD);
        self.sink.word(Word { spelling, key: Key::of(spelling), span, written });
    }
}
