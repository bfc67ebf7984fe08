//! Whether a policy can read a text at all.

use crate::text::fold::{Folded, Kind, Script};

/// A few foreign letters are a name or an emoticon, not a language.
const MIN_FOREIGN_LETTERS: u32 = 4;

/// The languages of a policy, and their scripts.
#[derive(Debug)]
pub struct Coverage {
    languages: Vec<String>,
    scripts: u16,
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

impl Coverage {
    pub fn new(languages: &[String]) -> Self {
        // Brand names bring Latin letters into every language.
        let scripts = languages.iter().flat_map(|language| scripts_of(language)).chain(&[Script::Latin]);
        let scripts = scripts.fold(0, |bits, script| bits | 1 << *script as u16);
        Self { languages: languages.to_vec(), scripts: if languages.is_empty() { u16::MAX } else { scripts } }
    }

    #[inline]
    pub fn covers_locale(&self, locale: Option<&str>) -> bool {
        let Some(language) = locale.and_then(|tag| tag.split(['-', '_']).next()) else { return true };
        language.is_empty()
            || self.languages.is_empty()
            || self.languages.iter().any(|known| known.eq_ignore_ascii_case(language))
    }
}

/// Counts letters, by whether the policy covers their script.
#[derive(Debug, Default, Clone, Copy)]
pub struct Letters {
    pub covered: u32,
    foreign: u32,
}

impl Letters {
    #[inline]
    pub fn count(&mut self, folded: Folded, coverage: &Coverage) {
        let weight = match folded.kind {
            Kind::Letter => 1,
            Kind::Syllable => 2,
            _ => return,
        };
        match coverage.scripts >> folded.script as u16 & 1 {
            1 => self.covered += weight,
            _ => self.foreign += weight,
        }
    }

    pub fn lean_foreign(self) -> bool {
        self.foreign > self.covered
    }

    pub fn are_foreign(self) -> bool {
        self.lean_foreign() && self.foreign >= MIN_FOREIGN_LETTERS
    }
}
