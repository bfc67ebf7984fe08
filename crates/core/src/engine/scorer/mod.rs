//! The learned tier: a linear model over hashed features, in integers only.
//!
//! Each word gets a weight from its features, and a window's score is the sum of its words'.
//! `docs/model-card.md` has the data, the method and the limits.

mod features;
mod model;
mod tally;
mod windows;

use std::collections::VecDeque;

use self::features::{Basis, Context};
pub use self::model::{Grade, Model};
pub use self::tally::Tally;
use self::windows::Windows;
use crate::engine::Side;
use crate::text::Span;
use crate::text::lexicon::Key;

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
    windows: Windows,
    /// In the order of their ends, until it is known that the operator has not excused them.
    waiting: VecDeque<Scored>,
    /// The first window that blocks, or else the highest that flags.
    pub best: Option<Scored>,
    #[cfg(feature = "training")]
    pub trace: Option<Vec<Traced>>,
}

fn offer(waiting: &mut VecDeque<Scored>, grade: Grade) -> impl FnMut(Span, i32) {
    move |span, sum| {
        let score = sum + grade.bias;
        if score >= grade.flag {
            waiting.push_back(Scored { span, score, blocks: score >= grade.block });
        }
    }
}

impl Scorer {
    #[inline(always)]
    pub fn new(model: &Model, side: Side) -> Self {
        let grade = model.grade(side);
        Self {
            side,
            grade,
            context: Context::default(),
            windows: Windows::new(side, grade),
            waiting: VecDeque::new(),
            best: None,
            #[cfg(feature = "training")]
            trace: None,
        }
    }

    /// Reads a word or a punctuation mark. `topics` are those of the terms that end with it.
    #[inline]
    pub fn read(&mut self, model: &Model, key: Key, span: Span, topics: u16) {
        let (mut own, mut led) = (0, 0);
        self.context.read(key, topics, |feature, basis| {
            let bucket = Model::bucket(self.side, feature);
            *(if basis == Basis::Lead { &mut led } else { &mut own }) += model.weight(bucket);
            #[cfg(feature = "training")]
            if let Some(trace) = &mut self.trace {
                trace.push(Traced { offset: span.start, bucket, is_of_sets: basis != Basis::Words });
            }
        });
        self.windows.led += led;
        self.windows.push(own, span, &mut offer(&mut self.waiting, self.grade));
    }

    /// Tells it that no more words start before `offset`.
    pub fn reach(&mut self, offset: u32) {
        self.windows.reach(offset, &mut offer(&mut self.waiting, self.grade));
    }

    #[inline]
    pub fn end_sentence(&mut self, offset: u32) {
        self.windows.end_sentence(offset, &mut offer(&mut self.waiting, self.grade));
        self.context.end_sentence();
    }

    #[inline]
    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Settles the windows that end by `offset`, and returns the earliest start of one that blocks.
    pub fn settle(&mut self, offset: u32, is_excused: impl Fn(Span) -> bool) -> Option<u32> {
        while let Some(window) = self.waiting.front().copied().filter(|window| window.span.end <= offset) {
            self.waiting.pop_front();
            if self.best.is_none_or(|best| !best.blocks && window.score > best.score)
                && !is_excused(window.span)
            {
                self.best = Some(window);
            }
        }
        self.best.filter(|best| best.blocks).map(|best| best.span.start)
    }

    /// Where the earliest window that could still block starts, or a little before.
    pub fn undecided_from(&self) -> Option<u32> {
        // Windows are in the order of their ends, so only those near the front can start first.
        let near = |first: &Scored| {
            let end = first.span.end + windows::MAX_BYTES;
            self.waiting
                .iter()
                .take_while(move |window| window.span.end <= end)
                .map(|window| window.span.start)
        };
        self.waiting.front().into_iter().flat_map(near).chain(self.windows.open_from()).min()
    }
}
