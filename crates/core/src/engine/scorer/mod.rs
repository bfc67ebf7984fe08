//! The learned tier: a linear model over hashed features, in integers only.
//!
//! `docs/model-card.md` has the data, the method and the limits.

mod features;
mod weights;
mod windows;

use self::features::{Basis, Context, SUBJECTS};
use self::weights::Grade;
pub use self::weights::Weights;
use super::matcher::Scan;
use super::tables::Side;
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

/// One feature of one word, as the trainer sees it.
#[cfg(feature = "training")]
#[derive(Debug, Clone, Copy)]
pub struct Traced {
    pub offset: u32,
    pub bucket: u32,
    pub is_of_sets: bool,
}

#[derive(Debug)]
pub struct Scorer {
    side: Side,
    grade: Grade,
    context: Context,
    previous: Option<(i32, Span)>,
    /// The first window that blocks, or else the highest that flags.
    pub best: Option<Scored>,
    /// The first flag that a stream has not asked for yet.
    pub flag: Option<Scored>,
    #[cfg(feature = "training")]
    pub trace: Option<Vec<Traced>>,
}

impl Scorer {
    #[inline]
    pub fn new(weights: &Weights, side: Side) -> Self {
        Self {
            side,
            grade: weights.grade(side),
            context: Context::default(),
            previous: None,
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
        let Some(weights) = &scan.engine.weights else { return tokens.len() };
        windows::each(tokens, goes_on_from, |window| self.score(weights, window))
    }

    #[inline]
    fn score(&mut self, weights: &Weights, window: &[Token]) {
        let Some(span) = span_of(window).filter(|_| !self.best.is_some_and(|best| best.blocks)) else {
            return;
        };
        let (mut sum, mut led, mut marks, mut topics) = (0, 0, 0, 0);
        for token in window.iter().filter(|token| !token.has(mark::EXCEPTED)) {
            (marks, topics) = (marks | token.marks, topics | token.topics);
            // One number is like another.
            let key = if token.written & written::NUMBER == 0 { token.key } else { Key(b'#'.into(), 0) };
            self.context.read(key, token.topics, |feature, basis| {
                let bucket = Weights::bucket(self.side, feature);
                *(if basis == Basis::Lead { &mut led } else { &mut sum }) += weights.weight(bucket);
                #[cfg(feature = "training")]
                if let Some(trace) = &mut self.trace {
                    trace.push(Traced {
                        offset: token.span.start,
                        bucket,
                        is_of_sets: basis != Basis::Words,
                    });
                }
            });
        }
        self.context.end_sentence();
        // It must not block in place of a rule that was turned down, or for a term that was removed.
        if marks & mark::LOWERED != 0 || (marks & mark::REMOVED != 0 && topics & SUBJECTS == 0) {
            return self.previous = None;
        }
        self.offer(span, sum + led.max(0));
        // A customer's question often leans on the sentence before. A reply's has been sent.
        if let Some((earlier, before)) =
            self.previous.replace((sum, span)).filter(|_| self.side == Side::Input)
            && (earlier, before.end - before.start) != (sum, span.end - span.start)
            && before.end <= span.start
        {
            self.offer(before.union(span), earlier + sum + led);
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
