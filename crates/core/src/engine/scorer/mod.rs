//! The learned tier: a linear model over hashed features, in integers only.
//!
//! `docs/model-card.md` has the data, the method and the limits.

mod features;
mod weights;
mod windows;

use std::sync::LazyLock;

use self::features::{Basis, Context, SUBJECTS};
pub use self::weights::Weights;
use self::weights::{Grade, Table};
use super::matcher::Scan;
use super::tables::{Limits, Side};
use super::token::{Token, mark, span_of};
use crate::text::lexicon::Key;
use crate::text::{Span, written};

/// A window that scored high enough to flag or block.
#[derive(Debug, Clone, Copy)]
pub struct Scored {
    pub span: Span,
    pub score: i32,
    pub blocks: bool,
}

/// One window, as the trainer sees it.
#[cfg(feature = "training")]
#[derive(Debug, Default, serde::Serialize)]
pub struct Traced {
    /// The weights of its features are multiplied by this, over 256.
    scale: i32,
    /// The buckets of its features, for each [`Basis`].
    buckets: [Vec<u32>; 3],
}

#[derive(Debug)]
pub struct Scorer {
    side: Side,
    grade: Grade,
    /// The subjects of the sentence before.
    lead: u16,
    /// The first window that blocks, or else the highest that flags.
    pub best: Option<Scored>,
    /// The first flag that a stream has not asked for yet.
    pub flag: Option<Scored>,
    #[cfg(feature = "training")]
    pub trace: Option<Vec<Traced>>,
}

impl Scorer {
    #[inline]
    pub fn new(weights: &Weights, side: Side, limits: Limits) -> Self {
        let own = weights.grade(side);
        let (flag, block) = limits.over(own.flag, own.block);
        Self {
            side,
            grade: Grade { flag, block, ..own },
            lead: 0,
            best: None,
            flag: None,
            #[cfg(feature = "training")]
            trace: None,
        }
    }

    /// Scores the windows of a sentence, and returns how many tokens it is done with. If the sentence
    /// goes on, its next token starts at `goes_on_from` or later.
    #[inline]
    pub fn read(&mut self, scan: Scan, tokens: &[Token], goes_on_from: Option<u32>) -> usize {
        let table = scan.engine.weights.as_ref().and_then(|weights| weights.table(self.side));
        let Some(table) = table else { return tokens.len() };
        windows::each(tokens, goes_on_from, |window| self.score(table, window))
    }

    #[inline]
    fn score(&mut self, table: &Table, window: &[Token]) {
        let Some(span) = span_of(window).filter(|_| !self.best.is_some_and(|best| best.blocks)) else {
            return;
        };
        let (mut sum, mut led, mut marks, mut topics) = (0, 0, 0, 0);
        let mut context = Context::after(self.lead);
        #[cfg(feature = "training")]
        let mut traced = Traced::default();
        for token in window.iter().filter(|token| !token.has(mark::EXCEPTED)) {
            (marks, topics) = (marks | token.marks, topics | token.topics);
            // One number is like another.
            let key = if token.written & written::NUMBER == 0 { token.key } else { Key(b'#'.into(), 0) };
            context.read(key, token.topics, |feature, basis| {
                let bucket = Weights::bucket(feature);
                let weight = table.get(bucket as usize).map_or(0, |weight| i32::from(*weight));
                match basis {
                    Basis::Lead => led += weight,
                    Basis::Words | Basis::Topics => sum += weight,
                }
                #[cfg(feature = "training")]
                if self.trace.is_some() {
                    traced
                        .buckets
                        .get_mut(basis as usize)
                        .into_iter()
                        .for_each(|buckets| buckets.push(bucket));
                }
            });
        }
        self.lead = context.next_lead();
        let scale = scale(context.words);
        #[cfg(feature = "training")]
        if let Some(trace) = &mut self.trace {
            trace.push(Traced { scale, ..traced });
        }
        // It must not block in place of a rule that was turned down, or for a term that was removed.
        if marks & mark::LOWERED == 0 && (marks & mark::REMOVED == 0 || topics & SUBJECTS != 0) {
            self.offer(span, (sum + led.max(0)) * scale / 256);
        }
    }

    fn offer(&mut self, span: Span, sum: i32) {
        let score = sum + self.grade.bias;
        if score >= self.grade.flag {
            let scored = Scored { span, score, blocks: score >= self.grade.block };
            self.flag = self.flag.or((!scored.blocks).then_some(scored));
            if self.best.is_none_or(|best| !best.blocks && score > best.score) {
                self.best = Some(scored);
            }
        }
    }
}

/// Chance adds to a sum as the square root of its length, so that is divided out. It is 256 for a
/// usual sentence.
#[inline]
fn scale(words: u32) -> i32 {
    const USUAL_WORDS: usize = 12;
    /// A very short sentence would otherwise hang on one word.
    const PADDING: usize = 4;
    static SCALES: LazyLock<[i32; windows::MAX_TOKENS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|words| (256 * 256 * (USUAL_WORDS + PADDING) / (words + PADDING)).isqrt() as i32)
    });
    SCALES.get(words as usize).copied().unwrap_or(0)
}
