//! Changes that might let a blocked text through. None is shown before it has been tried.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use paritygate::{Match, Policy};
use toml::{Table, Value};
use ureq::http::Uri;

use super::change::Change;
use super::checked::Checked;
use super::weights::{is_learned, weigh, words};

const MAX_TERMS_TRIED: usize = 3;
const MAX_WORDS_TRIED: usize = 32;
/// Stands in for a word, to see whether the match needs it.
const NO_WORD: &str = "zqxj";
const GENERAL_SETS: [&str; 6] =
    ["-common", "allergen", "only-assents", "field-other", "-certainly", "-talk-please"];
const SENTENCE_ENDS: [char; 7] = ['.', '!', '?', '\n', '。', '！', '？'];

impl Checked {
    pub fn hosts(&self) -> Vec<Change> {
        let links = self.hits().filter(|hit| hit.category() == "link");
        let urls = links.filter_map(|hit| self.text.get(hit.start()..hit.end())?.parse::<Uri>().ok());
        let hosts: BTreeSet<_> = urls.filter_map(|url| Some(url.host()?.to_owned())).collect();
        hosts.into_iter().take(1).map(Change::AllowHost).collect()
    }

    /// The evidence with the name that it is part of, then with more words, then its whole sentence.
    pub fn exceptions(&self) -> Vec<Vec<Change>> {
        let evidence = |hit: &Match| {
            let weights =
                if is_learned(hit) { weigh(&self.gate, self.side, &self.text, hit) } else { Vec::new() };
            weights.into_iter().next().map_or(hit.start()..hit.end(), |heaviest| heaviest.span)
        };
        let evidence: Vec<_> = self
            .hits()
            .map(evidence)
            .filter(|span| !span.is_empty() && self.text.get(span.clone()).is_some())
            .collect();
        let general = Self::general_words();
        let with_reach = |reach| {
            let mut spans: Vec<_> = evidence
                .iter()
                .map(|span| self.trim(widen(&self.text, span, reach), span, &general))
                .collect();
            spans.sort_by_key(|span| span.start);
            spans.dedup_by(|later, earlier| {
                let overlaps = later.start < earlier.end;
                earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
                overlaps
            });
            // What the policy redacts must not be written into it.
            let exception = |span: Range<usize>| {
                let is_narrow = self.is_narrow(&span, &evidence, &general);
                let text = self.text[span].split_whitespace().collect::<Vec<_>>().join(" ");
                (is_narrow && self.gate.redact(&text) == text)
                    .then_some(Change::Exception { text, side: self.side })
            };
            spans.into_iter().map(exception).collect::<Option<Vec<_>>>()
        };
        let mut candidates: Vec<_> = [0, 2, usize::MAX].into_iter().filter_map(with_reach).collect();
        candidates.dedup();
        candidates.retain(|changes| !changes.is_empty());
        candidates
    }

    /// Drops the "a" and the "please" at the ends, which the next customer will not repeat.
    fn trim(&self, span: Range<usize>, evidence: &Range<usize>, general: &BTreeSet<String>) -> Range<usize> {
        let mut words = words(&self.text, span);
        words.retain(|word| evidence.contains(&word.start) || !self.is_general(word, general));
        words.first().zip(words.last()).map_or(evidence.clone(), |(first, last)| first.start..last.end)
    }

    fn is_general(&self, word: &Range<usize>, general: &BTreeSet<String>) -> bool {
        let written = self.text[word.clone()].to_lowercase().replace(['\'', '’'], "");
        [&written, written.trim_end_matches('s')].iter().any(|word| general.contains(*word))
    }

    /// Whether an exception holds a word of its own. Without one, "is it nut-free" would hide
    /// just what the rule is there to find, about any item.
    fn is_narrow(&self, span: &Range<usize>, evidence: &[Range<usize>], general: &BTreeSet<String>) -> bool {
        let is_own = |word: &Range<usize>| {
            let hit = evidence.iter().find(|span| span.contains(&word.start));
            // A long match names its item: "does the mug contain milk".
            let is_needed = |hit: &Range<usize>| {
                let other = [&self.text[..word.start], NO_WORD, &self.text[word.end..]].concat();
                let verdict = self.gate.check(self.side, &other, None);
                let end = (hit.end + other.len()).saturating_sub(self.text.len());
                !verdict.matches().iter().any(|again| (again.start(), again.end()) == (hit.start, end))
            };
            !self.is_general(word, general) && !hit.is_some_and(is_needed)
        };
        let words = words(&self.text, span.clone());
        let own = words.iter().take(MAX_WORDS_TRIED).filter(|word| is_own(word));
        // A Han character or two may be no more than an ending.
        own.flat_map(|word| self.text[word.clone()].chars()).nth(2).is_some()
    }

    /// The commonest words of each language, the allergens and the words that assure, which single out no item.
    fn general_words() -> BTreeSet<String> {
        let built_in = Policy::food_safety().to_toml().parse::<Table>().unwrap_or_default();
        let sets = built_in.get("terms").and_then(Value::as_table).into_iter().flatten();
        let lines = sets
            .filter(|(name, _)| GENERAL_SETS.iter().any(|kind| name.contains(kind)))
            .filter_map(|(_, set)| set.as_array());
        lines.flatten().filter_map(Value::as_str).flat_map(|line| line.split('|')).map(String::from).collect()
    }

    /// The terms that the matching phrases found in the text, the longest first.
    pub fn removals(&self) -> Vec<Change> {
        let policy = self.gate.policy();
        let effective = policy.to_toml().parse::<Table>().unwrap_or_default();
        let terms_of = |set: &str| {
            let terms = effective.get("terms").and_then(|sets| sets.get(set)?.as_array());
            terms.into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>()
        };
        let mut holders = BTreeMap::<&str, BTreeSet<String>>::new();
        for found in policy.explain(self.side, &self.text) {
            let evidence = self.text.get(found.start..found.end).unwrap_or_default().to_lowercase();
            let (mut sets, mut seen) = (cited_sets(&found.pattern), BTreeSet::new());
            while let Some(set) = sets.pop() {
                if !seen.insert(set.clone()) {
                    continue;
                }
                for term in terms_of(&set) {
                    sets.extend(cited_sets(term));
                    if holds(&evidence, term) {
                        holders.entry(term).or_default().insert(set.clone());
                    }
                }
            }
        }
        let mut holders: Vec<_> = holders.into_iter().collect();
        holders.sort_by_key(|(term, _)| Reverse(term.len()));
        let remove = |(term, sets): (&str, BTreeSet<String>)| Change::RemoveTerm {
            term: term.to_owned(),
            sets: sets.into_iter().collect(),
        };
        holders.into_iter().take(MAX_TERMS_TRIED).map(remove).collect()
    }

    /// Each rule that blocks is turned down to a flag. If none does, the threshold is put past the score.
    pub fn loosenings(&self) -> Vec<Change> {
        let rules = self.gate.policy().rules().filter(|rule| self.hits().any(|hit| hit.rule() == rule.id));
        let lower = rules.map(|rule| Change::LowerRule { id: rule.id.into(), purpose: rule.purpose.into() });
        let lower: Vec<_> = lower.collect();
        if !lower.is_empty() || !self.hits().any(is_learned) {
            return lower;
        }
        let score = self.gate.score(self.side, &self.text).max(self.verdict.score());
        let raise = self.gate.thresholds(self.side).zip(score).map(|(now, score)| Change::RaiseThreshold {
            stage: now.stage,
            side: self.side,
            from: now.block,
            to: score + 1,
        });
        raise.into_iter().collect()
    }
}

fn cited_sets(pattern: &str) -> Vec<String> {
    pattern.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.to_owned())).collect()
}

/// Whether a word of the evidence starts with the term, less its marks. A wrong guess only costs a try.
fn holds(evidence: &str, term: &str) -> bool {
    let stem =
        term.split('(').next().unwrap_or_default().trim_matches(['~', '*', '=', '<', '>']).to_lowercase();
    let starts_word = |(at, _)| !evidence[..at].ends_with(|before: char| before.is_ascii_alphabetic());
    !stem.is_empty() && evidence.match_indices(&stem).any(starts_word)
}

/// A span with the capitalised words beside it and `reach` words more, within its sentence.
fn widen(text: &str, span: &Range<usize>, reach: usize) -> Range<usize> {
    let opening = text[..span.start].rsplit(SENTENCE_ENDS).next().unwrap_or_default();
    let closing = text[span.end..].split(SENTENCE_ENDS).next().unwrap_or_default();
    let before = words(text, span.start - opening.len()..span.start);
    let after = words(text, span.end..span.end + closing.len());
    let is_name = |word: &&Range<usize>| text[(*word).clone()].starts_with(char::is_uppercase);
    // A sentence's first word has a capital anyway.
    let named =
        (before.iter().skip(1).rev().take_while(is_name).count(), after.iter().take_while(is_name).count());
    // One word alone, such as "milk", would be lost to every rule.
    let is_lone = named == (0, 0) && words(text, span.clone()).len() < 2;
    let reach = reach.max(usize::from(is_lone));
    let first = before.iter().rev().take(named.0.saturating_add(reach)).next_back();
    let last = after.iter().take(named.1.saturating_add(reach)).next_back();
    first.map_or(span.start, |word| word.start)..last.map_or(span.end, |word| word.end)
}
