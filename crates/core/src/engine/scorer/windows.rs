//! Which stretches of text are scored.
//!
//! A sentence is scored whole, so that its innocent words can speak for it. In a long one every
//! short stretch is scored instead, so that filler cannot dilute a question or push it out.

use arrayvec::ArrayVec;

use super::model::Grade;
use crate::engine::Side;
use crate::text::Span;

pub const MAX_WORDS: usize = 32;
pub const MAX_BYTES: u32 = 512;
const MIN_STRETCH_WORDS: usize = 4;
/// The best of hundreds of stretches is often high by chance, so none starts from more than this.
const MAX_STRETCH_BIAS: i32 = -64;

/// A customer's question often leans on the sentence before. A reply's has been sent.
#[inline]
pub fn pairs_sentences(side: Side) -> bool {
    side == Side::Input
}

#[derive(Debug)]
pub struct Windows {
    /// The weights and places of the sentence's last words.
    words: ArrayVec<(i32, Span), MAX_WORDS>,
    sum: i32,
    /// What the sentence gains or loses by the subjects of the one before.
    pub led: i32,
    is_long: bool,
    pairs_sentences: bool,
    previous: Option<(i32, Span)>,
    /// No stretch that ends at the last word can sum to more than this.
    ceiling: i32,
    least_of_interest: i32,
    handicap: i32,
}

impl Windows {
    #[inline(always)]
    pub fn new(side: Side, grade: Grade) -> Self {
        Self {
            words: ArrayVec::new(),
            sum: 0,
            led: 0,
            is_long: false,
            pairs_sentences: pairs_sentences(side),
            previous: None,
            ceiling: 0,
            least_of_interest: grade.flag - grade.bias.min(MAX_STRETCH_BIAS),
            handicap: (grade.bias - MAX_STRETCH_BIAS).max(0),
        }
    }

    #[inline]
    pub fn open_from(&self) -> Option<u32> {
        self.words.first().map(|(_, span)| span.start)
    }

    #[inline]
    pub fn push(&mut self, weight: i32, span: Span, offer: &mut impl FnMut(Span, i32)) {
        self.reach(span.end, offer);
        if self.words.len() == MAX_WORDS {
            self.drop_first(offer);
        }
        self.words.push((weight, span));
        self.sum += weight;
        self.ceiling = self.ceiling.max(0).saturating_add(weight);
        if self.is_long && self.ceiling >= self.least_of_interest {
            offer_best_stretch(&self.words, self.handicap, offer);
        }
    }

    #[inline]
    pub fn reach(&mut self, offset: u32, offer: &mut impl FnMut(Span, i32)) {
        while self.open_from().is_some_and(|start| start + MAX_BYTES < offset) {
            self.drop_first(offer);
        }
    }

    #[cold]
    fn drop_first(&mut self, offer: &mut impl FnMut(Span, i32)) {
        if !std::mem::replace(&mut self.is_long, true) {
            (1..=self.words.len())
                .for_each(|end| offer_best_stretch(self.words.split_at(end).0, self.handicap, offer));
        }
        self.sum -= self.words.remove(0).0;
    }

    #[inline]
    pub fn end_sentence(&mut self, offset: u32, offer: &mut impl FnMut(Span, i32)) {
        self.reach(offset, offer);
        if self.is_long {
            self.previous = None;
        } else if let Some(span) = span_of(&self.words) {
            offer(span, self.sum + self.led.max(0));
            // The same sentence twice is no more telling than once.
            if let Some((sum, before)) =
                self.previous.replace((self.sum, span)).filter(|_| self.pairs_sentences)
                && (sum, before.end - before.start) != (self.sum, span.end - span.start)
            {
                offer(before.union(span), sum + self.sum + self.led);
            }
        }
        self.words.clear();
        (self.sum, self.led, self.ceiling, self.is_long) = (0, 0, 0, false);
    }
}

#[inline]
fn span_of(words: &[(i32, Span)]) -> Option<Span> {
    Some(words.first()?.1.union(words.last()?.1))
}

/// Offers the highest-scoring stretch that ends with the last word.
fn offer_best_stretch(words: &[(i32, Span)], handicap: i32, offer: &mut impl FnMut(Span, i32)) {
    let sums = words.iter().rev().scan(0, |sum, (weight, span)| {
        *sum += weight;
        Some((*sum, span.start))
    });
    if let Some(((sum, start), (_, last))) = sums.skip(MIN_STRETCH_WORDS - 1).max().zip(words.last()) {
        offer(Span { start, end: last.end }, sum - handicap);
    }
}
