//! Adds up short sentences, for the sieve, which asks only whether any window could flag.

use super::features::{Basis, Context};
use super::model::Model;
use super::windows::{MAX_BYTES, MAX_WORDS, pairs_sentences};
use crate::engine::Side;
use crate::text::lexicon::Key;

pub struct Tally<'e> {
    model: &'e Model,
    side: Side,
    context: Context,
    sum: i32,
    led: i32,
    words: usize,
    /// What the sentence before adds to this one, if that is more than nothing.
    carried: i32,
}

impl<'e> Tally<'e> {
    #[inline(always)]
    pub fn new(model: &'e Model, side: Side) -> Self {
        Self { model, side, context: Context::default(), sum: 0, led: 0, words: 0, carried: 0 }
    }

    #[inline(always)]
    pub fn read(&mut self, key: Key, topics: u16) {
        let (model, side, mut own) = (self.model, self.side, 0);
        self.context.read(key, topics, |feature, basis| {
            *(if basis == Basis::Lead { &mut self.led } else { &mut own }) +=
                model.weight(Model::bucket(side, feature));
        });
        self.sum += own;
        self.words += 1;
    }

    /// Whether the sentence, which spans at most `bytes`, surely flags nothing.
    #[inline(always)]
    pub fn end_sentence(&mut self, bytes: u32) -> bool {
        if self.words == 0 {
            return true;
        }
        let grade = self.model.grade(self.side);
        let is_short = self.words <= MAX_WORDS && bytes <= MAX_BYTES;
        let is_low = self.sum + self.led.max(0) + self.carried + grade.bias < grade.flag;
        self.carried = if pairs_sentences(self.side) { self.sum.max(0) } else { 0 };
        (self.sum, self.led, self.words) = (0, 0, 0);
        self.context.end_sentence();
        is_short && is_low
    }
}
