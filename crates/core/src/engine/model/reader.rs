//! Gathers a text's sentences into the windows that the model scores.
//!
//! A customer's message is read in as few windows as hold it, after the end of the turn that it
//! answers. A reply is being sent, so each of its sentences is scored as it ends, after those that
//! came just before.

use std::collections::VecDeque;
use std::fmt;

use super::Model;
use super::tokenizer::{END, Piece};
use super::transcript::Transcript;
use super::work::{Lead, Work};
use crate::engine::Side;
use crate::engine::scorer::Scored;
use crate::engine::tables::Limits;
use crate::engine::token::{Token, mark, span_of};
use crate::text::Span;
use crate::text::layout::Shown;

/// A longer sentence is taken in parts.
const MAX_WORDS: usize = 64;
const MAX_BYTES: u32 = 512;
/// How many pieces of earlier text a window starts with.
const CONTEXT: usize = 32;

/// What the model has to say, apart from its score.
#[derive(Debug, Clone, Copy, Default)]
pub struct Remarks {
    /// What it blocked reports a reaction that is happening now.
    pub is_emergency: bool,
    /// Where its allowance ran out.
    pub unread_from: Option<u32>,
}

pub struct Reader {
    side: Side,
    work: Work,
    /// It scores nothing, and only keeps the text's last pieces.
    only_listens: bool,
    limits: Limits,
    transcript: Transcript,
    /// The next window: earlier text, and then what is new.
    pieces: Vec<Piece>,
    /// How many pieces each of its sentences has.
    lengths: VecDeque<usize>,
    /// Of what is new.
    unscored: Option<Span>,
    /// The last sentence ended with no punctuation, as a cell or a line may.
    is_unclosed: bool,
    /// The first window that blocks, or else the highest that flags.
    pub best: Option<Scored>,
    /// The first flag that a stream has not asked for yet.
    pub flag: Option<Scored>,
    pub remarks: Remarks,
}

impl Reader {
    pub fn new(work: Work, side: Side, limits: Limits) -> Self {
        Self {
            side,
            only_listens: false,
            limits,
            transcript: Transcript::default(),
            pieces: work.lead.0.clone(),
            lengths: VecDeque::from([work.lead.0.len()]),
            unscored: None,
            is_unclosed: false,
            best: None,
            flag: None,
            remarks: Remarks::default(),
            work,
        }
    }

    /// For the turn of an assistant, to make a [`Lead`] of it.
    pub fn listening(model: &Model) -> Self {
        Self {
            only_listens: true,
            ..Self::new(Work::for_text(model, Side::Reply), Side::Reply, Limits::OPEN)
        }
    }

    pub fn lead(&self) -> Lead {
        match self.pieces.split_at(self.pieces.len().saturating_sub(CONTEXT - 1)).1 {
            [] => Lead::default(),
            last => Lead([last, &[END]].concat()),
        }
    }

    /// Takes each piece of the text, before any sentence that it is part of.
    pub fn note(&mut self, text: &str, shown: Shown, span: Span) {
        if !self.is_done() {
            self.transcript.note(text, shown, span);
        }
    }

    /// Takes the parts of a sentence that later tokens cannot change, and returns where the next starts.
    pub fn read(&mut self, tokens: &[Token], goes_on_from: Option<u32>) -> usize {
        let mut taken = 0;
        while let Some(rest @ [first, ..]) = tokens.get(taken..) {
            let limit = first.span.start + MAX_BYTES;
            let fitting = rest.iter().take(MAX_WORDS).take_while(|token| token.span.start <= limit);
            let line = fitting.clone().position(|token| token.has(mark::ENDS_CLAUSE));
            let length = line.map_or(fitting.count(), |last| last + 1);
            // The last token may yet turn out to end a line.
            if length == rest.len() && goes_on_from.is_some_and(|next| next <= limit) {
                break;
            }
            self.take(rest.split_at(length).0);
            taken += length;
        }
        taken
    }

    /// Scores what has not been scored.
    pub fn flush(&mut self) {
        let Some(span) = self.unscored.take().filter(|_| !self.is_done() && !self.only_listens) else {
            return;
        };
        let Some(scores) = self.work.score(self.side, &self.pieces) else {
            return self.remarks.unread_from = Some(span.start);
        };
        let parts = &self.work.model.0;
        let (flag, block) = self.work.model.thresholds(self.side, self.limits);
        if scores.block < flag {
            return;
        }
        let scored = Scored { span, score: scores.block, blocks: scores.block >= block };
        self.remarks.is_emergency =
            scored.blocks && self.side == Side::Input && scores.emergency >= parts.emergency;
        self.flag = self.flag.or((!scored.blocks).then_some(scored));
        if self.remarks.is_emergency || self.best.is_none_or(|best| !best.blocks && scored.score > best.score)
        {
            self.best = Some(scored);
        }
    }

    /// After a block, a message is still read for an emergency.
    fn is_done(&self) -> bool {
        let is_cut = self.side == Side::Reply && self.best.is_some_and(|best| best.blocks);
        is_cut || self.remarks.is_emergency || self.remarks.unread_from.is_some()
    }

    fn take(&mut self, sentence: &[Token]) {
        let Some((span, last)) = span_of(sentence).zip(sentence.last()).filter(|_| !self.is_done()) else {
            return;
        };
        // It must not block in place of a rule that was turned down, or for a term that was removed.
        if sentence.iter().any(|token| token.has(mark::LOWERED | mark::REMOVED)) {
            self.flush();
            return self.keep(0);
        }
        let (model, mut pieces) = (self.work.model.clone(), Vec::new());
        // Or the cells "Whole milk" and "Free" would run together.
        let is_unclosed = last.is_word() && last.has(mark::ENDS_LINE);
        if std::mem::replace(&mut self.is_unclosed, is_unclosed) && !self.pieces.is_empty() {
            model.0.tokenizer.encode(".", &mut pieces);
        }
        model.0.tokenizer.encode(&self.transcript.write(sentence), &mut pieces);

        let room = model.0.network.window() - 2;
        for part in pieces.chunks(room - room / 6) {
            if self.side == Side::Reply || self.pieces.len() + part.len() > room {
                self.flush();
                self.keep(CONTEXT.min(room - part.len()));
            }
            self.pieces.extend(part);
            self.lengths.push_back(part.len());
            self.unscored = Some(self.unscored.map_or(span, |earlier| earlier.union(span)));
        }
        if self.side == Side::Reply {
            self.flush();
        }
    }

    /// Keeps the last whole sentences that fit in `most` pieces, or else the end of the last one.
    fn keep(&mut self, most: usize) {
        let mut kept = self.pieces.len();
        while kept > most {
            kept -= self.lengths.pop_front().unwrap_or(kept);
        }
        if kept == 0 {
            kept = most.min(self.pieces.len());
            self.lengths.push_back(kept);
        }
        self.pieces.drain(..self.pieces.len() - kept);
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("best", &self.best).finish_non_exhaustive()
    }
}
