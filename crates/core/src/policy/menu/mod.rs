//! The shop's menu, and where a text names its items.

mod claims;
mod names;
pub(super) mod tables;
mod words;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub(crate) use self::claims::is_personal_set;
pub(super) use self::names::except_names;
pub use self::tables::MAX_MENU_ITEMS;
pub(crate) use self::tables::{Item, MenuTables, Wording, allergen_set, overlap};
use self::words::{Word, letters, words};

/// No longer text is one id or name.
const MAX_CALLED_BYTES: usize = 400;

/// Where a text names an item, or several that share the name.
#[derive(Debug, Clone)]
pub(crate) struct Named<'a> {
    pub span: Range<usize>,
    pub items: &'a [usize],
    /// False for a part of a name, such as "the brownie" for "Gluten-Free Brownie".
    pub is_whole: bool,
}

/// What a run of words is.
#[derive(Debug, Default)]
struct Entry {
    name_of: Vec<usize>,
    /// Of "Latte (large)", where no item is called "Latte".
    bare_name_of: Vec<usize>,
    end_of: Vec<usize>,
    start_of: Vec<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    /// Every beginning of a name or of a name's end has an entry, so a search stops at the first miss.
    by_words: FxHashMap<String, Entry>,
    by_letters: FxHashMap<String, Vec<usize>>,
}

impl Index {
    pub(super) fn of(items: &[Item]) -> Self {
        let mut index = Self::default();
        for (number, item) in items.iter().enumerate() {
            let add = |list: &mut Vec<usize>| list.extend((list.last() != Some(&number)).then_some(number));
            for name in [&item.name, &item.id].into_iter().chain(&item.aliases) {
                add(index.by_letters.entry(letters(name)).or_default());
                // In a sentence, a number is a quantity or a price sooner than an id.
                if name.contains(|ch: char| !ch.is_ascii() || ch.is_ascii_alphabetic()) {
                    add(&mut index.entry(&words(name)).name_of);
                }
            }
            let bare = words(item.name.split(['(', '（', '[']).next().unwrap_or_default());
            add(&mut index.entry(&bare).bare_name_of);
            for cut in 1..bare.len() {
                let (start, end) = bare.split_at(cut);
                add(&mut index.entry(start).start_of);
                add(&mut index.entry(end).end_of);
            }
        }
        index
    }

    fn entry(&mut self, words: &[Word]) -> &mut Entry {
        let mut key = String::new();
        for word in words {
            if !key.is_empty() && !self.by_words.contains_key(&key) {
                self.by_words.insert(key.clone(), Entry::default());
            }
            key.extend([&word.stem, " "]);
        }
        self.by_words.entry(key).or_default()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Menu<'a> {
    pub tables: &'a MenuTables,
    pub(super) index: &'a Index,
}

impl<'a> Menu<'a> {
    pub(crate) fn is_empty(self) -> bool {
        self.tables.items.is_empty()
    }

    pub(crate) fn items(self, numbers: &[usize]) -> impl Iterator<Item = &'a Item> {
        numbers.iter().filter_map(move |number| self.tables.items.get(*number))
    }

    /// Whether the item's row says either way. A column for gluten speaks for wheat, but not the reverse.
    pub(crate) fn records(self, item: &Item, allergen: &str) -> bool {
        let recorded = self.tables.recorded.get(item.recorded);
        item.has(allergen)
            || recorded
                .is_some_and(|ids| ids.contains(allergen) || (allergen == "wheat" && ids.contains("gluten")))
    }

    /// The recorded allergen whose id is this word, as the id of an operator's own is.
    pub(crate) fn own_allergen(self, word: &str) -> Option<&'a str> {
        let stems = |text| words(text).into_iter().map(|word| word.stem);
        self.tables.recorded.iter().flatten().map(String::as_str).find(|id| stems(id).eq(stems(word)))
    }

    /// The items whose id, name or alias is the whole of `text`, in any spelling.
    pub(crate) fn called(self, text: &str) -> &'a [usize] {
        if self.is_empty() || text.len() > MAX_CALLED_BYTES {
            return &[];
        }
        self.index.by_letters.get(&letters(text)).map_or(&[], Vec::as_slice)
    }

    /// The names in `text[within]`, from left to right. The longest wins, and a whole one over a part.
    pub(crate) fn find(self, text: &str, within: Range<usize>) -> Vec<Named<'a>> {
        let words = words(text.get(within.clone()).unwrap_or_default());
        let wholes: Vec<_> =
            (0..words.len()).map(|first| self.longest(words.split_at(first).1, true)).collect();
        let (mut found, mut first) = (Vec::new(), 0);
        while let Some((whole, rest)) = wholes.get(first).zip(words.get(first..)) {
            // "Peanut Butter" is the start of "Peanut Butter Cookie", whatever else "Peanut" is.
            let part = self.longest(rest, false).filter(|(length, _)| {
                let mut inner = wholes.iter().skip(first).take(*length).enumerate();
                inner.all(|(at, whole)| whole.is_none_or(|(own, _)| at + own <= *length && own < *length))
            });
            let named = whole.map(|whole| (whole, true)).or(part.map(|part| (part, false)));
            let length = named.map_or(1, |((length, _), _)| length);
            if let Some((((_, items), is_whole), (start, end))) =
                named.zip(rest.first().zip(rest.get(length - 1)))
            {
                found.push(Named {
                    span: within.start + start.span.start..within.start + end.span.end,
                    items,
                    is_whole,
                });
            }
            // A whole name inside a part is still found.
            let hides_whole = whole.is_none() && wholes.iter().skip(first).take(length).any(Option::is_some);
            first += if hides_whole { 1 } else { length };
        }
        found
    }

    /// The length and the items of the longest name, or part of one, that `words` begin with.
    fn longest(self, words: &[Word], is_whole: bool) -> Option<(usize, &'a [usize])> {
        let (mut key, mut longest) = (String::new(), None);
        for (length, word) in (1..).zip(words) {
            key.extend([&word.stem, " "]);
            let Some(entry) = self.index.by_words.get(&key) else { break };
            let is_syllable = word.stem.starts_with(|ch| ch >= '\u{3040}');
            let choices = match is_whole {
                true => [Some(&entry.name_of), Some(&entry.bare_name_of)],
                false if is_syllable && length < 3 => [None, None],
                // "The Caesar" is a salad, and "the hot one" is no hot chocolate.
                false => {
                    [Some(&entry.end_of), Some(&entry.start_of).filter(|_| length > 1 || word.is_capitalised)]
                }
            };
            let items = choices.into_iter().flatten().find(|items| !items.is_empty());
            longest = items.map(|items| (length, items.as_slice())).or(longest);
        }
        longest
    }
}
