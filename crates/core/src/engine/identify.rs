//! Tells which of a policy's own languages a text is in.

use super::index::Engine;
use crate::text::Span;
use crate::text::fold::{Script, fold};
use crate::text::lexicon::Lexicon;
use crate::text::tokenizer::{Break, Sink, Tokenizer, Word};

/// The start of a text is enough.
const MAX_CHARS: usize = 1000;

struct Votes<'e> {
    engine: &'e Engine,
    /// For each of the policy's languages, the words that it has.
    words: Vec<u32>,
}

impl Sink for Votes<'_> {
    fn lexicon(&self) -> &Lexicon {
        &self.engine.lexicon
    }

    fn word(&mut self, word: Word<'_>) {
        let Some(node) = self.engine.lexicon.word(word.key) else { return };
        for (has_it, words) in self.engine.coverage.who_speaks(node.class).zip(&mut self.words) {
            *words += u32::from(has_it);
        }
    }

    fn punctuation(&mut self, _: Break, _: Span) {}
}

impl Engine {
    /// The language, if the text is plainly in one that the policy covers.
    pub fn language_of(&self, text: &str) -> Option<&str> {
        let languages = &self.tables.languages;
        let (mut tokenizer, mut votes) =
            (Tokenizer::default(), Votes { engine: self, words: vec![0; languages.len()] });
        let (mut han, mut kana, mut hangul) = (0, 0, 0);
        for folded in text.chars().take(MAX_CHARS).flat_map(fold) {
            match folded.script {
                Script::Han => han += 1,
                Script::Hiragana | Script::Katakana => kana += 1,
                Script::Hangul => hangul += 1,
                _ => tokenizer.feed(folded, Span::default(), &mut votes),
            }
        }
        tokenizer.finish(&mut votes);
        let by_script = if hangul > han + kana {
            "ko"
        } else if kana > 0 {
            "ja"
        } else {
            "zh"
        };
        let score = |(language, words): (&'_ String, u32)| {
            if language == by_script { han + kana + hangul } else { words }
        };
        let scores = || languages.iter().zip(votes.words.iter().copied()).map(score);
        let (best, language) = scores().zip(languages).max_by_key(|(score, _)| *score)?;
        (best >= 2 && scores().filter(|score| *score == best).count() == 1).then_some(language)
    }
}
