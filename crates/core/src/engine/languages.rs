//! Which language a text is in, and whether the policy can read it.
//!
//! Scripts tell most languages apart. Those in Latin script are known by their everyday words, which
//! the policy lists in the sets `xx-common`: that works on a few words, and in integers.

use super::tables::{Tables, set};
use super::token::Token;
use crate::text::fold::{Folded, Kind, Script};
use crate::text::lexicon::Node;
use crate::text::written;

/// A few foreign letters are a name or an emoticon, not a language.
const MIN_FOREIGN_LETTERS: u32 = 4;
/// Letters that no covered language in Latin script has.
const FOREIGN_LETTERS: &str = "ąćęłńśźżčďěňřšťůžľĺŕőűăđșțşţğıāēīūģķļņėįųåøħġċơư";

/// What a word says of the language around it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Evidence {
    #[default]
    None,
    Covered,
    Foreign,
}

/// The languages of a policy, and their scripts.
#[derive(Debug)]
pub struct Coverage {
    languages: Vec<String>,
    scripts: u16,
    /// By class.
    evidence: Vec<Evidence>,
}

fn scripts_of(language: &str) -> &'static [Script] {
    match language {
        "zh" | "yue" => &[Script::Han],
        "ja" => &[Script::Han, Script::Hiragana, Script::Katakana],
        "ko" => &[Script::Hangul],
        "ru" | "uk" | "bg" | "sr" | "be" | "mk" | "kk" | "mn" => &[Script::Cyrillic],
        "el" => &[Script::Greek],
        "ar" | "fa" | "ur" | "ps" => &[Script::Arabic],
        "he" | "yi" => &[Script::Hebrew],
        "th" => &[Script::Thai],
        "hi" | "mr" | "ne" => &[Script::Devanagari],
        "bn" | "ta" | "te" | "gu" | "pa" | "kn" | "ml" | "si" | "hy" | "ka" | "am" | "km" | "lo" | "my" => {
            &[Script::Other]
        }
        _ => &[],
    }
}

/// The language that a set's name begins with, as in `pt-common`.
pub fn language_of_set(name: &str) -> Option<&str> {
    name.split_once('-').map(|(language, _)| language).filter(|language| language.len() == 2)
}

impl Coverage {
    pub fn new(tables: &Tables) -> Self {
        let languages = tables.languages.clone();
        // Brand names bring Latin letters into every language.
        let scripts = languages.iter().flat_map(|language| scripts_of(language)).chain(&[Script::Latin]);
        let scripts = scripts.fold(0, |bits, script| bits | 1 << *script as u16);
        let covers = |language: &str| languages.is_empty() || languages.iter().any(|known| known == language);
        let of_set = |(number, set): (u32, &super::tables::Set)| match language_of_set(&set.name) {
            Some(language) if !covers(language) => Evidence::Foreign,
            Some(_) => Evidence::Covered,
            None if number == set::COMMON => Evidence::Covered,
            None => Evidence::None,
        };
        let sets: Vec<Evidence> = (0..).zip(&tables.sets).map(of_set).collect();
        let evidence = tables.vocabulary.classes.iter().map(|members| {
            let has = |wanted| members.iter().any(|member| sets.get(member.set as usize) == Some(&wanted));
            match (has(Evidence::Covered), has(Evidence::Foreign)) {
                (true, false) => Evidence::Covered,
                (false, true) => Evidence::Foreign,
                _ => Evidence::None,
            }
        });
        Self {
            scripts: if languages.is_empty() { u16::MAX } else { scripts },
            evidence: evidence.collect(),
            languages,
        }
    }

    #[inline]
    pub fn covers_locale(&self, locale: Option<&str>) -> bool {
        let Some(language) = locale.and_then(|tag| tag.split(['-', '_']).next()) else { return true };
        language.is_empty()
            || self.languages.is_empty()
            || self.languages.iter().any(|known| known.eq_ignore_ascii_case(language))
    }
}

#[derive(Debug, Default, Clone, Copy)]
struct Words {
    covered: u32,
    foreign: u32,
    unknown: u32,
    /// Letters such as "ł".
    foreign_letters: u32,
}

impl Words {
    /// A dish's name has odd words too, so one alone proves nothing.
    fn are_foreign(self) -> bool {
        let signs = self.foreign + self.foreign_letters.min(self.unknown);
        (signs >= 2 && signs > self.covered) || (signs == 1 && self.covered == 0 && self.unknown >= 2)
    }
}

/// Counts a text's letters by script, and each sentence's words by language.
#[derive(Debug, Default)]
pub struct Tally {
    covered_letters: u32,
    foreign_letters: u32,
    sentence: Words,
    has_foreign_sentence: bool,
}

impl Tally {
    #[inline]
    pub fn count_ascii(&mut self, letters: usize) {
        self.covered_letters += letters as u32;
    }

    #[inline]
    pub fn count(&mut self, ch: char, folded: Folded, coverage: &Coverage) {
        let weight = match folded.kind {
            Kind::Letter => 1,
            Kind::Syllable => 2,
            _ => return,
        };
        match coverage.scripts >> folded.script as u16 & 1 {
            1 => self.covered_letters += weight,
            _ => self.foreign_letters += weight,
        }
        let is_vietnamese = ('Ạ'..='ỹ').contains(&ch);
        if coverage.scripts != u16::MAX
            && (is_vietnamese || (('å'..='ț').contains(&ch) && FOREIGN_LETTERS.contains(ch)))
        {
            self.sentence.foreign_letters += 1;
        }
    }

    #[inline]
    pub fn count_word(&mut self, token: &Token, coverage: &Coverage) {
        let evidence = coverage.evidence.get(token.node.class as usize).copied().unwrap_or_default();
        self.sentence.covered += u32::from(evidence == Evidence::Covered);
        self.sentence.foreign += u32::from(evidence == Evidence::Foreign);
        self.sentence.unknown +=
            u32::from(token.node.number == Node::UNLISTED.number && token.written & written::NUMBER == 0);
    }

    #[inline]
    pub fn end_sentence(&mut self) {
        self.has_foreign_sentence |= std::mem::take(&mut self.sentence).are_foreign();
    }

    /// Whether it would be foreign if it went on like this.
    pub fn leans_foreign(&self) -> bool {
        self.has_foreign_sentence
            || self.foreign_letters > self.covered_letters
            || self.sentence.are_foreign()
    }

    #[inline]
    pub fn is_foreign(&self) -> bool {
        self.has_foreign_sentence
            || (self.foreign_letters > self.covered_letters && self.foreign_letters >= MIN_FOREIGN_LETTERS)
    }
}
