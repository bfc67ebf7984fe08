//! The vocabulary of allergen sheets, from `words.toml`, and text read as a run of its words.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

/// The longest entry, in words or Han, kana and Hangul characters.
const MAX_ENTRY: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    Allergen(Allergen),
    Contains,
    May,
    Free,
    Filler,
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Allergen {
    pub ids: Vec<String>,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Whole,
    Kind,
    NationalKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Contains,
    May,
    Absent,
    Cross,
    Ring,
}

/// In order of precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Heading {
    Notes,
    Other,
    Alias,
    List,
    Code,
    Description,
    Name,
    Number,
}

#[derive(Deserialize)]
struct Source {
    allergen: BTreeMap<String, Vec<String>>,
    kind: BTreeMap<String, Vec<String>>,
    national_kind: BTreeMap<String, Vec<String>>,
    enough: HashMap<String, usize>,
    word: HashMap<String, Vec<String>>,
    mark: BTreeMap<Mark, Vec<String>>,
    heading: BTreeMap<Heading, Vec<String>>,
    row: HashMap<String, Vec<String>>,
}

#[derive(Clone, Default)]
pub struct Words {
    words: HashMap<String, Word>,
    marks: HashMap<String, Mark>,
    headings: HashMap<String, Heading>,
    rows: HashMap<String, String>,
    unsure: HashMap<String, ()>,
    enough: HashMap<String, usize>,
}

impl Words {
    pub fn built_in() -> Result<Self> {
        let source: Source = toml::from_str(include_str!("words.toml")).context("the built-in words")?;
        let mut all = Self { enough: source.enough, ..Self::default() };
        let meanings = [
            ("filler", Word::Filler),
            ("contains", Word::Contains),
            ("may", Word::May),
            ("free", Word::Free),
        ];
        for (name, word) in meanings {
            all.words.extend(entries(&source.word[name]).map(|entry| (key(entry), word.clone())));
        }
        all.unsure.extend(entries(&source.word["unsure"]).map(|entry| (key(entry), ())));
        let scopes = [
            (source.allergen, Scope::Whole),
            (source.kind, Scope::Kind),
            (source.national_kind, Scope::NationalKind),
        ];
        for (table, scope) in scopes {
            for (ids, lines) in table {
                let word =
                    Word::Allergen(Allergen { ids: ids.split(' ').map(String::from).collect(), scope });
                all.words.extend(entries(&lines).map(|entry| (key(entry), word.clone())));
            }
        }
        for (mark, lines) in &source.mark {
            all.marks.extend(entries(lines).map(|entry| (mark_key(entry), *mark)));
        }
        for (heading, lines) in &source.heading {
            all.headings.extend(entries(lines).map(|entry| (key(entry), *heading)));
        }
        for (name, lines) in &source.row {
            all.rows.extend(entries(lines).map(|entry| (split(entry).join(" "), name.clone())));
        }
        Ok(all)
    }

    pub fn define_mark(&mut self, text: &str, mark: Mark) {
        self.marks.insert(mark_key(text), mark);
    }

    pub fn define_allergen(&mut self, text: &str, allergen: Allergen) {
        self.words.insert(key(text), Word::Allergen(allergen));
    }

    pub fn read(&self, text: &str) -> Vec<Word> {
        let found = longest_entries(&singular(text), &self.words);
        found.into_iter().map(|word| word.unwrap_or_else(Word::Unknown)).collect()
    }

    pub fn allergens(&self, text: &str) -> Vec<Allergen> {
        let allergen = |word| if let Word::Allergen(allergen) = word { Some(allergen) } else { None };
        self.read(text).into_iter().filter_map(allergen).collect()
    }

    /// What a whole cell means, if it is a mark and names no allergen.
    pub fn mark(&self, cell: &str) -> Option<Mark> {
        if let Some(mark) = self.marks.get(&mark_key(cell)) {
            return Some(*mark);
        }
        let mut words = self.read(cell);
        words.retain(|word| *word != Word::Filler);
        let has = |word| words.contains(&word);
        if words.iter().any(|word| matches!(word, Word::Allergen(_) | Word::Unknown(_))) || cell.contains('?')
        {
            None
        } else if has(Word::Free) {
            words.iter().all(|word| *word == Word::Free).then_some(Mark::Absent)
        } else if has(Word::May) {
            Some(Mark::May)
        } else {
            has(Word::Contains).then_some(Mark::Contains)
        }
    }

    /// The kind of column that a heading's words suggest, and whether it has no other words.
    pub fn heading(&self, text: &str) -> Option<(Heading, bool)> {
        let found = longest_entries(&singular(text), &self.headings);
        let heading = found.iter().flatten().min()?;
        Some((*heading, found.iter().all(Result::is_ok)))
    }

    /// Whether a note says "ask the chef", "changes daily" or the like.
    pub fn is_unsure(&self, note: &str) -> bool {
        longest_entries(&singular(note), &self.unsure).iter().any(Result::is_ok)
    }

    pub fn opens_legend(&self, text: &str) -> bool {
        let label = text.split([':', '：']).next().unwrap_or_default();
        self.rows.get(&split(label).join(" ")).is_some_and(|kind| kind == "legend")
    }

    pub fn names_section(&self, text: &str) -> bool {
        let found = longest_entries(&split(text), &self.rows);
        found.iter().all(Result::is_ok) && found.iter().flatten().any(|kind| kind == "section")
    }

    /// Whether columns for this many kinds of an allergen record the whole of it.
    pub fn are_enough(&self, id: &str, kinds: usize) -> bool {
        self.enough.get(id).is_some_and(|enough| kinds >= *enough)
    }
}

fn entries(lines: &[String]) -> impl Iterator<Item = &str> {
    lines.iter().flat_map(|line| line.split('|'))
}

/// Covers `words` with entries from left to right. A word that begins none is an `Err`.
fn longest_entries<T: Clone>(words: &[String], table: &HashMap<String, T>) -> Vec<Result<T, String>> {
    let (mut found, mut rest) = (Vec::new(), words);
    while let Some(first) = rest.first() {
        let mut lengths = (1..=rest.len().min(MAX_ENTRY)).rev();
        let entry = lengths.find_map(|length| Some((length, table.get(&rest[..length].join(" "))?)));
        found.push(entry.map(|(_, value)| value.clone()).ok_or_else(|| first.clone()));
        rest = &rest[entry.map_or(1, |(length, _)| length)..];
    }
    found
}

/// Lower case, without accents or invisible characters.
pub fn fold(text: &str) -> String {
    let is_unseen = |ch: &char| matches!(ch, '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}');
    let plain: String = text.nfkd().filter(|ch| !is_unseen(ch)).nfc().collect();
    plain.to_lowercase().replace('œ', "oe").replace('ß', "ss")
}

/// Words, without punctuation. A symbol, and a character of a script without spaces, is a word by itself.
fn split(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for ch in fold(text).replace("'s", "").replace("’s", "").chars() {
        match ch {
            '#' | '?' => spaced.extend([' ', ch, ' ']),
            '\u{2010}'..='\u{206f}' | '\u{3000}'..='\u{3003}' | '\u{3008}'..='\u{3011}' | '・' => {
                spaced.push(' ')
            }
            '\u{2100}'.. => spaced.extend([' ', ch, ' ']),
            _ if ch.is_alphanumeric() => spaced.push(ch),
            _ => spaced.push(' '),
        }
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn singular(text: &str) -> Vec<String> {
    let mut words = split(text);
    for word in words.iter_mut().filter(|word| word.len() > 3 && word.ends_with('s')) {
        word.pop();
    }
    words
}

fn key(text: &str) -> String {
    singular(text).join(" ")
}

fn mark_key(text: &str) -> String {
    // Wingdings shows this letter as a tick, and folding would make it a "u".
    if text == "ü" { text.to_owned() } else { fold(text).trim().to_owned() }
}
