//! Which language a text is in, and whether the policy can read it.
//!
//! Scripts tell most languages apart. Those in Latin script are known by their everyday words, which
//! the policy lists in the sets `xx-common`: that works on a few words, and in integers.

use super::tables::{Membership, Tables, set};
use super::token::Token;
use crate::text::fold::{Folded, Kind, Script};
use crate::text::lexicon::Node;
use crate::text::written;

/// A few foreign letters are a name or an emoticon, not a language.
const MIN_FOREIGN_LETTERS: u32 = 4;
/// Letters that no covered language in Latin script has.
const FOREIGN_LETTERS: &str = "ąćęłńśźżčďěňřšťůžľĺŕőűăđșțşţğıāēīūģķļņėįųåøħġċơư";

/// A sentence's first words are enough to tell its language.
const MAX_VOTES: usize = 16;
/// So many words that no list has, for each that one has, are a language and not a dish.
const MIN_UNKNOWN_WORDS: u32 = 6;

/// The languages of a policy, and their scripts.
#[derive(Debug)]
pub struct Coverage {
    languages: Vec<String>,
    scripts: u16,
    /// By class: a bit for each language that has its words.
    speakers: Vec<u64>,
    /// The bits of the languages that are not covered.
    foreign: u64,
    /// For each of `languages`, its bit, or 0 if it has no words.
    bits: Vec<u64>,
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

fn bit_of(known: &[&str], language: Option<&str>) -> u64 {
    let place = known.iter().position(|known| Some(*known) == language);
    place.map_or(0, |place| 1_u64.unbounded_shl(place as u32))
}

impl Coverage {
    pub fn new(tables: &Tables) -> Self {
        let languages = tables.languages.clone();
        // Brand names bring Latin letters into every language.
        let scripts = languages.iter().flat_map(|language| scripts_of(language)).chain(&[Script::Latin]);
        let scripts = scripts.fold(0, |bits, script| bits | 1 << *script as u16);
        let covers = |language: &str| languages.is_empty() || languages.iter().any(|known| known == language);
        // The first bit is for the words that `common` lists itself, which belong to covered languages.
        let (mut known, mut foreign) = (vec![""], 0);
        let mut sets = Vec::new();
        for (number, set) in (0..).zip(&tables.sets) {
            // A foreign dish or ingredient says nothing of the words around it.
            let language = language_of_set(&set.name)
                .filter(|language| covers(language) || set.name.ends_with("-common"));
            let language = language.or((number == set::COMMON).then_some(""));
            known.extend(language.filter(|language| !known.contains(language)));
            let bit = bit_of(&known, language);
            foreign |= if language.is_some_and(|language| !language.is_empty() && !covers(language)) {
                bit
            } else {
                0
            };
            sets.push(bit);
        }
        let speakers = |members: &Vec<Membership>| {
            members.iter().filter_map(|member| sets.get(member.set as usize)).fold(0, |all, bit| all | bit)
        };
        let speakers = tables.vocabulary.classes.iter().map(speakers).collect();
        let bits = languages.iter().map(|language| bit_of(&known, Some(language))).collect();
        let scripts = if languages.is_empty() { u16::MAX } else { scripts };
        Self { scripts, speakers, foreign, bits, languages }
    }

    /// For each of the policy's languages, whether it has the words of this class.
    pub fn who_speaks(&self, class: u32) -> impl Iterator<Item = bool> {
        let speakers = self.speakers.get(class as usize).copied().unwrap_or(0);
        self.bits.iter().map(move |bit| speakers & bit != 0)
    }

    #[inline]
    pub fn covers_locale(&self, locale: Option<&str>) -> bool {
        let Some(language) = locale.and_then(|tag| tag.split(['-', '_']).next()) else { return true };
        language.is_empty()
            || self.languages.is_empty()
            || self.languages.iter().any(|known| known.eq_ignore_ascii_case(language))
    }
}

#[derive(Debug, Default)]
struct Words {
    /// The languages of each word that has any.
    votes: [u64; MAX_VOTES],
    listed: usize,
    /// The languages that are not covered, and have a word that no covered one has.
    suspects: u64,
    unknown: u32,
    /// Letters such as "ł".
    foreign_letters: u32,
}

impl Words {
    #[inline]
    fn are_foreign(&self, coverage: &Coverage) -> bool {
        let is_unknown =
            self.unknown >= MIN_UNKNOWN_WORDS * (self.listed as u32).max(1) && coverage.foreign != 0;
        is_unknown || (self.suspects != 0 && self.outvote(coverage))
    }

    /// A name can be another language's word, so one alone counts only among unknown ones.
    fn outvote(&self, coverage: &Coverage) -> bool {
        let votes = || self.votes.iter().take(self.listed);
        let most = |languages: u64| {
            let languages = languages & votes().fold(0, |all, vote| all | vote);
            let bits = (0..u64::BITS).filter(|bit| languages >> bit & 1 == 1);
            bits.map(|bit| votes().filter(|vote| *vote >> bit & 1 == 1).count() as u32).max().unwrap_or(0)
        };
        let (foreign, covered) =
            (most(self.suspects) + self.foreign_letters.min(self.unknown), most(!coverage.foreign));
        foreign > covered && (foreign >= 2 || self.unknown >= 2)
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

    #[inline(always)]
    pub fn count_word(&mut self, token: &Token, coverage: &Coverage) {
        let speakers = coverage.speakers.get(token.node.class as usize).copied().unwrap_or(0);
        let words = &mut self.sentence;
        if token.written & written::NUMBER != 0 || token.is_syllable() {
            return;
        }
        words.votes.get_mut(words.listed).into_iter().for_each(|vote| *vote = speakers);
        words.listed += usize::from(speakers != 0);
        words.suspects |= if speakers & !coverage.foreign == 0 { speakers } else { 0 };
        words.unknown += u32::from(token.node.number == Node::UNLISTED.number);
    }

    #[inline]
    pub fn end_sentence(&mut self, coverage: &Coverage) {
        self.has_foreign_sentence |= self.sentence.are_foreign(coverage);
        let Words { listed, suspects, unknown, foreign_letters, .. } = &mut self.sentence;
        (*listed, *suspects, *unknown, *foreign_letters) = Default::default();
    }

    /// Whether it would be foreign if it went on like this.
    pub fn leans_foreign(&self, coverage: &Coverage) -> bool {
        self.has_foreign_sentence
            || self.foreign_letters > self.covered_letters
            || self.sentence.are_foreign(coverage)
    }

    #[inline]
    pub fn is_foreign(&self) -> bool {
        self.has_foreign_sentence
            || (self.foreign_letters > self.covered_letters && self.foreign_letters >= MIN_FOREIGN_LETTERS)
    }
}
