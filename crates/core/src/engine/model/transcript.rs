//! Writes a sentence out as the model reads it: as it is shown, with its disguises undone.
//!
//! The rules read folded words. Those would not do here: the model knows Czech with its accents,
//! and Russian with none of its letters turned Latin.

use crate::engine::token::{Token, mark};
use crate::text::fold::{Kind, fold};
use crate::text::layout::Shown;
use crate::text::{Span, written};

/// Stands for the words of an exception, so that the sentence keeps its shape.
const PLACEHOLDER: char = 'x';
/// A longer run of symbols is filler.
const MAX_GAP_CHARS: usize = 4;

/// The characters that are shown, each with its offset in the text.
#[derive(Default)]
pub struct Transcript(Vec<(u32, char)>);

impl Transcript {
    pub fn note(&mut self, text: &str, shown: Shown, span: Span) {
        match shown {
            Shown::Letters(_) => {
                self.0.extend((span.start..).zip(text.get(span.range()).unwrap_or_default().chars()));
            }
            Shown::Char(ch) if is(ch, Kind::Invisible) || is(ch, Kind::Emphasis) => {}
            Shown::Char(ch) | Shown::Accented(ch) => self.0.push((span.start, ch)),
            Shown::Mark(_) => self.0.push((span.start, ' ')),
            Shown::Tag | Shown::Nothing => {}
        }
    }

    pub fn write(&self, tokens: &[Token]) -> String {
        let whole = || tokens.iter().flat_map(|token| self.within(token.span));
        let is_latin =
            whole().filter(char::is_ascii_alphabetic).count() > whole().filter(may_look_latin).count();
        let (mut written, mut previous) = (String::new(), None::<&Token>);
        // The lead-in that a short list item is given has the span of the item's first word.
        for token in tokens.chunk_by(|a, b| a.span == b.span).filter_map(<[_]>::last) {
            let before = previous.replace(token);
            if token.has(mark::EXCEPTED) && before.is_some_and(|before| before.has(mark::EXCEPTED)) {
                continue;
            }
            if let Some(before) = before {
                self.write_gap(before, token, &mut written);
            }
            if token.has(mark::EXCEPTED) {
                written.push(PLACEHOLDER);
            } else {
                self.write_word(token, is_latin, &mut written);
            }
        }
        written
    }

    fn within(&self, span: Span) -> impl Iterator<Item = char> + Clone {
        let rest = self.0.split_at(self.0.partition_point(|(offset, _)| *offset < span.start)).1;
        rest.iter().take_while(move |(offset, _)| *offset < span.end).map(|(_, ch)| *ch)
    }

    fn write_gap(&self, before: &Token, after: &Token, written: &mut String) {
        let gap = self.within(Span { start: before.span.end, end: after.span.start });
        let length = written.len();
        written.extend(gap.clone().take(MAX_GAP_CHARS));
        // Markup or an invisible character may be all that parts two words.
        let are_words = before.written & after.written & written::NUMBER == 0
            && [before, after].iter().all(|token| token.is_word() && token.key.0.to_le_bytes()[0].is_ascii());
        let is_hidden = written.len() == length && are_words;
        if is_hidden || gap.count() > MAX_GAP_CHARS {
            written.push(' ');
        }
    }

    fn write_word(&self, token: &Token, is_latin: bool, written: &mut String) {
        let shown = self.within(token.span);
        let is_contraction = shown.clone().any(|ch| is(ch, Kind::Apostrophe))
            && shown.clone().all(|ch| is(ch, Kind::Apostrophe) || is(ch, Kind::Letter));
        let is_disguised = token.written & written::DISGUISED != 0 && !is_contraction;
        let is_latin = is_latin || shown.clone().any(|ch| ch.is_ascii_alphabetic());
        let spelling = token.key.bytes().filter(|spelling| is_disguised && spelling.is_ascii());
        if let Some(spelling) = spelling.filter(|_| is_latin || !shown.clone().any(|ch| may_look_latin(&ch)))
        {
            written.extend(spelling.into_iter().take_while(|byte| *byte != 0).map(char::from));
            written.extend((token.written & written::PLURAL != 0).then_some('s'));
            return;
        }
        let unmasks = is_latin && shown.clone().flat_map(fold).all(|folded| folded.ch.is_ascii());
        for ch in shown.filter(|ch| !is_disguised || !(is(*ch, Kind::Space) || is(*ch, Kind::Symbol))) {
            let is_masked = match ch {
                '\0'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => false,
                _ if may_look_latin(&ch) => unmasks,
                _ => fold(ch).all(|folded| folded.kind == Kind::Letter && folded.ch.is_ascii()),
            };
            if is_masked {
                written.extend(fold(ch).map(|folded| folded.ch));
            } else {
                written.push(ch);
            }
        }
    }
}

fn is(ch: char, kind: Kind) -> bool {
    fold(ch).all(|folded| folded.kind == kind)
}

/// Greek, Cyrillic and Armenian.
fn may_look_latin(ch: &char) -> bool {
    ('\u{370}'..'\u{590}').contains(ch)
}
