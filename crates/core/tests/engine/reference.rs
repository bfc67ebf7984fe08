//! The engine against a slow, obviously right matcher built on the `regex` crate.

use std::ops::Range;

use paritygate::Release;
use proptest::prelude::*;
use regex::Regex;

use crate::support::{gate_of, rule, scrub, seeded};

const WORDS: &[&str] = &["red", "green", "blue", "tea", "cup"];

#[derive(Debug, Clone)]
struct Part {
    terms: Vec<String>,
    gap: usize,
    crosses: bool,
}

#[derive(Debug, Clone)]
struct Phrase {
    needed: Option<Part>,
    barred_before: Option<Part>,
    steps: Vec<(Part, Option<Part>)>,
    barred_after: Option<Part>,
}

impl Part {
    fn group(&self) -> String {
        format!("({}|unused)", self.terms.join("|"))
    }

    fn gap(&self) -> String {
        format!("{}{}", if self.crosses { "~~" } else { "~" }, self.gap)
    }

    /// Every occurrence of every term, overlaps included.
    fn hits(&self, text: &str) -> Vec<Range<usize>> {
        let occurrences = |term: &String| {
            let regex = Regex::new(&format!(r"(?-u)\b{term}\b")).unwrap();
            (0..text.len())
                .filter_map(move |at| regex.find_at(text, at).filter(|found| found.start() == at))
                .map(|found| found.range())
        };
        self.terms.iter().flat_map(occurrences).collect()
    }

    fn bridges(&self, text: &str, left: &Range<usize>, right: &Range<usize>) -> bool {
        let Some(between) = text.get(left.end..right.start) else { return false };
        let tokens = between.split_whitespace().count();
        tokens <= self.gap && !between.contains('.') && (self.crosses || !between.contains(','))
    }
}

impl Phrase {
    fn source(&self) -> String {
        let mut items = Vec::new();
        items.extend(self.needed.iter().map(|part| format!("+{} {}", part.group(), part.gap())));
        items.extend(self.barred_before.iter().map(|part| format!("!{} {}", part.group(), part.gap())));
        for (index, (part, barred)) in self.steps.iter().enumerate() {
            if index > 0 {
                items.push(part.gap());
                items.extend(barred.iter().map(|barred| format!("!{}", barred.group())));
            }
            items.push(part.group());
        }
        items.extend(self.barred_after.iter().map(|part| format!("{} !{}", part.gap(), part.group())));
        items.join(" ")
    }

    /// Tries every combination of hits.
    fn first_start(&self, text: &str) -> Option<usize> {
        let precedes = |part: &Part, hit: &Range<usize>| {
            part.hits(text).iter().any(|other| part.bridges(text, other, hit))
        };
        let mut chains: Vec<(usize, Range<usize>)> =
            self.steps[0].0.hits(text).into_iter().map(|hit| (hit.start, hit)).collect();
        chains.retain(|(_, hit)| self.needed.iter().all(|part| precedes(part, hit)));
        chains.retain(|(_, hit)| !self.barred_before.iter().any(|part| precedes(part, hit)));
        for (part, barred) in &self.steps[1..] {
            let (hits, bars) =
                (part.hits(text), barred.iter().flat_map(|barred| barred.hits(text)).collect::<Vec<_>>());
            let follows = |last: &Range<usize>, hit: &Range<usize>| {
                part.bridges(text, last, hit)
                    && !bars.iter().any(|bar| last.end <= bar.start && bar.end <= hit.start)
            };
            let extend = |(start, last): &(usize, Range<usize>)| {
                hits.iter()
                    .filter(|hit| follows(last, hit))
                    .map(|hit| (*start, hit.clone()))
                    .collect::<Vec<_>>()
            };
            chains = chains.iter().flat_map(extend).collect();
        }
        if let Some(part) = &self.barred_after {
            let bars = part.hits(text);
            chains.retain(|(_, last)| !bars.iter().any(|bar| part.bridges(text, last, bar)));
        }
        chains.iter().map(|(start, _)| *start).min()
    }
}

fn part() -> impl Strategy<Value = Part> {
    let word = || prop::sample::select(WORDS);
    let term = prop_oneof![3 => word().prop_map(String::from), 1 => prop::collection::vec(word(), 2..4).prop_map(|words| words.join(" "))];
    (prop::collection::vec(term, 1..3), 0..4_usize, any::<bool>()).prop_map(|(terms, gap, crosses)| Part {
        terms,
        gap,
        crosses,
    })
}

fn phrase() -> impl Strategy<Value = Phrase> {
    let guard = || prop::option::weighted(0.3, part());
    (guard(), guard(), prop::collection::vec((part(), guard()), 1..4), guard()).prop_map(
        |(needed, barred_before, steps, barred_after)| Phrase { needed, barred_before, steps, barred_after },
    )
}

fn sentence() -> impl Strategy<Value = String> {
    let token =
        prop_oneof![12 => prop::sample::select(WORDS), 1 => Just("other"), 2 => Just(","), 1 => Just(".")];
    prop::collection::vec(token, 0..16).prop_map(|tokens| tokens.join(" "))
}

fn pattern() -> impl Strategy<Value = String> {
    let atoms =
        ["a", "b", "ab", " ", ".", r"\w", r"\s", "[ab]", "[^a]", r"\b", r"\B", "^", "$", "(?m:$)", "é"];
    prop::sample::select(atoms.to_vec()).prop_map(String::from).prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| parts.concat()),
            1 => prop::collection::vec(inner.clone(), 2..4).prop_map(|parts| format!("({})", parts.join("|"))),
            2 => (inner, prop::sample::select(vec!["*", "+", "?", "{0,3}", "{2}", "+?"])).prop_map(|(part, repeat)| format!("({part}){repeat}")),
        ]
    })
}

/// The first match of a whole text, which must also be where an eager stream is cut.
fn engine_start(gate: &paritygate::Gate, text: &str) -> Option<usize> {
    let start = gate.check_reply(text, None).matches().first().map(paritygate::Match::start);
    let (output, verdict) = scrub(gate, Release::Eager, &[text]);
    assert_eq!(verdict.response().map(|response| output.len() - response.len()), start, "{text:?}");
    start
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn phrases_match_as_brute_force_does(phrase in phrase(), texts in prop::collection::vec(sentence(), 8)) {
        let gate = gate_of(&rule("under-test", &format!("phrase = {:?}", phrase.source())));
        for text in &texts {
            prop_assert_eq!(engine_start(&gate, text), phrase.first_start(text), "{} on {:?}", phrase.source(), text);
        }
    }

    #[test]
    fn the_windows_of_a_long_sentence_hide_no_match(phrase in phrase(), text in sentence(), place in 0..16_usize) {
        let gate = gate_of(&rule("under-test", &format!("phrase = {:?}", phrase.source())));
        // A stream stops after 400 bytes, and a whole text after 4,000.
        for bytes in [400, 4000] {
            let filler = "other ".repeat(bytes / 6 - place);
            let long = format!("{filler}{text}");
            let expected = phrase.first_start(&text).map(|start| filler.len() + start);
            prop_assert_eq!(engine_start(&gate, &long), expected, "{} on {:?}", phrase.source(), text);
            prop_assert_eq!(scrub(&gate, Release::Sentence, &[&long]).1.blocked(), expected.is_some());
        }
    }

    #[test]
    fn regexes_match_as_the_regex_crate_does(pattern in pattern(), texts in prop::collection::vec("[abcé \n]{0,14}", 12)) {
        let pattern = format!("{pattern}[ab]");
        let gate = gate_of(&rule("under-test", &format!("regex = '{pattern}'\nview = \"original\"")));
        let reference = Regex::new(&pattern).unwrap();
        for text in &texts {
            prop_assert_eq!(engine_start(&gate, text), reference.find(text).map(|found| found.start()), "{} on {:?}", pattern, text);
        }
    }
}
