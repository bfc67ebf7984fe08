//! Proves plain sentences clean, so that a whole-text check can skip them.
//!
//! Most traffic is plain ASCII in which no phrase has all of its parts. Seeing that needs no
//! offsets, order or evidence. The sieve decides nothing else: whatever it doubts, the scanner reads.

use super::decode::Ciphers;
use super::index::{Engine, traits};
use super::phrases::Grammar;
use super::reader::MIN_HEX_DIGITS;
use super::scorer::Tally;
use crate::engine::Side;
use crate::engine::tables::word;
use crate::text::lexicon::{Key, Lexicon, Node, follower_bit};
use crate::text::tokenizer::{Break, Sink, Word};
use crate::text::{Span, ascii, written};

/// A sentence with more hits, or more unfinished terms at once, is left to the scanner.
const MAX_HITS: usize = 64;
const MAX_WALKS: usize = 4;

/// Clean sentences, up to `end`.
#[derive(Debug, Clone, Copy)]
pub struct Clean {
    pub end: usize,
    pub letters: usize,
}

/// Reads from `start`, which begins a sentence. `scores` runs the scorer, and needs `start` to be 0.
#[inline]
pub fn sift(engine: &Engine, side: Side, text: &[u8], start: usize, scores: bool) -> Clean {
    if !engine.side(side).regexes.is_empty() {
        return Clean { end: start, letters: 0 };
    }
    match engine.model.as_ref().filter(|_| scores) {
        Some(model) => sift_with(engine, side, text, start, Tally::new(model, side)),
        None => sift_with(engine, side, text, start, NoScore),
    }
}

/// It is a type and not an `Option`, so that the rules alone pay nothing for the scorer.
trait Score {
    fn read(&mut self, _key: Key, _topics: u16) {}

    /// Whether the sentence, which spans at most `bytes`, surely flags nothing.
    fn end_sentence(&mut self, _bytes: u32) -> bool {
        true
    }
}

struct NoScore;

impl Score for NoScore {}

impl Score for Tally<'_> {
    #[inline(always)]
    fn read(&mut self, key: Key, topics: u16) {
        Tally::read(self, key, topics);
    }

    #[inline(always)]
    fn end_sentence(&mut self, bytes: u32) -> bool {
        Tally::end_sentence(self, bytes)
    }
}

#[inline(never)]
fn sift_with(engine: &Engine, side: Side, text: &[u8], start: usize, score: impl Score) -> Clean {
    let mut clean = Clean { end: start, letters: 0 };
    let (mut classes, mut walks) = ([0; MAX_HITS], [0; MAX_WALKS]);
    let mut sieve = Sieve::new(engine, side, &mut classes, &mut walks, score);
    let (mut at, mut letters, mut digits) = (start, 0, 0);
    loop {
        let read = ascii::read_words(text, at, &mut sieve);
        (letters, digits) = (letters + read.letters, digits + read.digits);
        let is_at_end = read.end == text.len();
        let ends_line =
            matches!(text.get(read.end..), Some([b'\n', next, ..]) if next.is_ascii_alphanumeric());
        if !(read.ended_sentence || ends_line || is_at_end)
            || read.saw_inner_capital
            || digits >= MIN_HEX_DIGITS as usize
            || sieve.doubts
            || !sieve.score.end_sentence((read.end - at) as u32)
        {
            return clean;
        }
        at = read.end + usize::from(ends_line);
        // Phrases run on over a line end.
        if read.ended_sentence || is_at_end {
            if sieve.may_match() {
                return clean;
            }
            if is_at_end {
                return Clean { end: at, letters };
            }
            if sieve.followers == 0 {
                clean = Clean { end: read.end, letters };
            }
            sieve.begin_sentence();
            digits = 0;
        }
    }
}

struct Sieve<'e, S> {
    engine: &'e Engine,
    side: Side,
    /// Of the sentence's hits. It wraps round, and `hits` tells.
    classes: &'e mut [u32; MAX_HITS],
    hits: usize,
    /// A bit for each hit that anchors a phrase, the newest lowest.
    anchors: u64,
    anchor_trait: u8,
    /// The nodes of the unfinished terms, newest first, and all their followers together.
    walks: &'e mut [u32; MAX_WALKS],
    walk_count: usize,
    followers: u64,
    score: S,
    doubts: bool,
}

impl<'e, S: Score> Sieve<'e, S> {
    #[inline(always)]
    fn new(
        engine: &'e Engine,
        side: Side,
        classes: &'e mut [u32; MAX_HITS],
        walks: &'e mut [u32; MAX_WALKS],
        score: S,
    ) -> Self {
        let mut sieve = Self {
            engine,
            side,
            classes,
            hits: 0,
            anchors: 0,
            anchor_trait: traits::anchors(side),
            walks,
            walk_count: 0,
            followers: 0,
            score,
            doubts: false,
        };
        sieve.begin_sentence();
        sieve
    }

    #[inline(always)]
    fn begin_sentence(&mut self) {
        (self.hits, self.anchors) = (0, 0);
        self.mark(word::START);
        self.mark(word::END);
    }

    #[inline(always)]
    fn mark(&mut self, number: u32) {
        if let Some(node) = self.engine.lexicon.nodes.get(number as usize) {
            self.hit(node);
        }
    }

    #[inline(always)]
    fn hit(&mut self, node: &Node) {
        if let Some(class) = self.classes.get_mut(self.hits % MAX_HITS) {
            *class = node.class;
        }
        self.anchors = self.anchors << 1 | u64::from(node.traits & self.anchor_trait != 0);
        self.hits += 1;
    }

    /// Takes a listed word, and returns the topics of the terms that end with it.
    #[inline(always)]
    fn advance(&mut self, number: u32, node: &Node) -> u16 {
        let mut topics = node.topics;
        if std::mem::replace(&mut self.followers, node.followers) & follower_bit(number) != 0 {
            topics = self.extend_walks(number, topics);
        } else {
            self.walk_count = 1;
        }
        self.walks[0] = number;
        self.hit(node);
        topics
    }

    #[inline(always)]
    fn extend_walks(&mut self, word: u32, mut topics: u16) -> u16 {
        let (walks, count) = (*self.walks, std::mem::replace(&mut self.walk_count, 1));
        for walk in walks.into_iter().take(count) {
            let Some((number, node)) = self.engine.lexicon.search(Key::edge(walk, word)) else { continue };
            self.hit(node);
            // A term of `ignore` hides the shorter ones.
            topics = node.topics | if node.traits & traits::IGNORES == 0 { topics } else { 0 };
            if node.followers != 0 {
                match self.walks.get_mut(self.walk_count) {
                    Some(place) => *place = number,
                    None => self.doubts = true,
                }
                self.walk_count += 1;
                self.followers |= node.followers;
            }
        }
        topics
    }

    #[inline(always)]
    fn may_match(&self) -> bool {
        let Some(classes) = self.classes.get(..self.hits) else { return true };
        self.anchors != 0 && has_candidates(self.engine, self.side, classes, self.anchors)
    }
}

#[inline(never)]
fn has_candidates(engine: &Engine, side: Side, classes: &[u32], mut anchors: u64) -> bool {
    let grammar = Grammar { phrases: &engine.tables.phrases, index: engine.side(side) };
    let anchors = std::iter::from_fn(|| {
        let class = classes.iter().nth_back(anchors.trailing_zeros() as usize)?;
        anchors &= anchors - 1;
        Some(*class)
    });
    let mut any = false;
    grammar.candidates(classes.iter().map(|class| (*class, written::WHOLE_WORD)), anchors, |_| any = true);
    any
}

/// Whether a word that the policy does not list could still be something to it.
#[inline]
fn is_suspect(lexicon: &Lexicon, side: Side, spelling: &[u8], written: u8) -> bool {
    let mut ciphers = Ciphers::default();
    if side == Side::Input {
        ciphers.notice(spelling, written, lexicon);
    }
    ciphers.any() || lexicon.spellings.has_stem(spelling) || lexicon.spellings.correct(spelling).is_some()
}

impl<S: Score> Sink for Sieve<'_, S> {
    #[inline(always)]
    fn lexicon(&self) -> &Lexicon {
        &self.engine.lexicon
    }

    #[inline(always)]
    fn word(&mut self, word: Word<'_>) {
        let lexicon = &self.engine.lexicon;
        let topics = if let Some((number, node)) = lexicon.find(word.key) {
            self.advance(number, node)
        } else {
            self.doubts |= is_suspect(lexicon, self.side, word.spelling, word.written);
            self.followers = 0;
            0
        };
        if word.written & written::NUMBER != 0 {
            self.mark(word::NUMBER);
        }
        self.score.read(word.scored_key(), topics);
    }

    #[inline(always)]
    fn punctuation(&mut self, kind: Break, _: Span) {
        let Some(number) = word::of(kind) else { return };
        if let Some(node) = self.engine.lexicon.nodes.get(number as usize) {
            let topics = self.advance(number, node);
            self.score.read(Key(number.into(), 0), topics);
        }
    }
}
