//! Which examples an operator's changes could overturn. Running the others would only slow a start.

use std::collections::BTreeSet;

use super::compile::document::Document;
use super::compile::term::{self, Term};
use crate::text::fold::fold;

/// With more terms than this, looking for them costs as much as running every example.
const MAX_WORDS: usize = 50;
/// Plurals and misspellings keep about this much of a word's start.
const HEAD_CHARS: usize = 3;

pub struct Reach<'d> {
    /// The rules and cues that the document writes.
    ids: BTreeSet<&'d str>,
    /// The start of each word that it adds or removes, or `None` if any example may be affected.
    heads: Option<Vec<String>>,
}

impl<'d> Reach<'d> {
    pub fn of(document: &'d Document) -> Self {
        let ids =
            document.rule.iter().map(|rule| &rule.id).chain(document.widen.keys()).chain(document.cue.keys());
        Self { ids: ids.map(|id| id.get_ref().as_str()).collect(), heads: heads(document) }
    }

    pub fn covers(&self, id: &str, example: &str) -> bool {
        let Some(heads) = self.heads.as_ref().filter(|_| !self.ids.contains(id)) else { return true };
        let folded: String =
            example.chars().filter(|_| !heads.is_empty()).flat_map(fold).map(|folded| folded.ch).collect();
        heads.iter().any(|head| folded.contains(head.as_str()))
    }
}

fn heads(document: &Document) -> Option<Vec<String>> {
    let mut words = Vec::new();
    for source in document.terms.values().chain(document.remove.values()).flatten() {
        for term in term::parse(source.get_ref()).ok()? {
            let Term::Words { words: term, .. } = term else { return None };
            words.extend(term.into_iter().max_by_key(String::len));
        }
        (words.len() <= MAX_WORDS).then_some(())?;
    }
    for name in document.exception.iter().map(|exception| &exception.text).take(MAX_WORDS + 1) {
        words.extend(term::words_of(name.get_ref()).ok()?.into_iter().max_by_key(String::len));
    }
    (words.len() <= MAX_WORDS)
        .then(|| words.iter().map(|word| word.chars().take(HEAD_CHARS).collect()).collect())
}
