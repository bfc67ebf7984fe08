//! The tier that follows the rules: the built-in scorer, or a model in its place.

use super::matcher::Scan;
use super::model::Reader;
use super::scorer::{Scored, Scorer};
use super::token::Token;

#[derive(Debug)]
pub enum Learned {
    Scorer(Scorer),
    Model(Box<Reader>),
}

impl Learned {
    /// Takes a sentence, and returns how many tokens it is done with. If the sentence goes on, its next
    /// token starts at `goes_on_from` or later.
    #[inline]
    pub fn read(&mut self, scan: Scan, tokens: &[Token], goes_on_from: Option<u32>) -> usize {
        match self {
            Self::Scorer(scorer) => scorer.read(scan, tokens, goes_on_from),
            Self::Model(reader) => reader.read(tokens, goes_on_from),
        }
    }

    /// The first window that blocks, or else the highest that flags.
    #[inline]
    pub fn best(&self) -> Option<Scored> {
        match self {
            Self::Scorer(scorer) => scorer.best,
            Self::Model(reader) => reader.best,
        }
    }

    /// The first flag since the last call.
    pub fn take_flag(&mut self) -> Option<Scored> {
        match self {
            Self::Scorer(scorer) => scorer.flag.take(),
            Self::Model(reader) => reader.flag.take(),
        }
    }
}
