//! Picks, of all the terms in a sentence, those that count in its language.

use std::cmp::Reverse;
use std::ops::Range;

use super::cue::{self, Cues};
use super::overlap;
use crate::engine::{Mention, Sentence, Side};
use crate::gate::holds;

/// How many bytes of evidence it takes to leave the language that was spoken before.
const LOYALTY: usize = 3;

/// Two lowercase letters.
pub(crate) type Language = [u8; 2];

pub(super) struct Mark<'s> {
    pub span: Range<usize>,
    pub cues: Cues,
    /// For an allergen, the set that lists it.
    pub allergen: Option<&'s str>,
}

/// `es-talk-yes` is Spanish's `talk-yes`.
pub(super) fn split(mention: &Mention) -> (Option<Language>, &str) {
    match mention.name.as_bytes() {
        [first, second, b'-', ..] => (Some([*first, *second]), mention.name.get(3..).unwrap_or_default()),
        _ => (None, &mention.name),
    }
}

/// A sentence's terms, and its phrases that are cues of talk.
fn mentions(sentence: &Sentence) -> impl Iterator<Item = &Mention> {
    sentence.terms.iter().chain(sentence.cues.iter().filter(|cue| split(cue).1.starts_with("talk-")))
}

/// The language whose sets cover most of the sentences. "Die", "son" and "no" are words of several.
pub(super) fn language(sentences: &[Sentence], before: Language) -> Language {
    let mut votes = vec![(before, LOYALTY, 0)];
    let mut mentions: Vec<&Mention> = sentences.iter().flat_map(mentions).collect();
    mentions.sort_by_key(|mention| mention.span.start);
    for mention in mentions {
        let (Some(language), Range { start, end }) = (split(mention).0, mention.span.clone()) else {
            continue;
        };
        match votes.iter_mut().find(|(known, ..)| *known == language) {
            Some((_, bytes, reached)) => {
                *bytes += end.saturating_sub(start.max(*reached));
                *reached = end.max(*reached);
            }
            None => votes.push((language, end - start, end)),
        }
    }
    votes.iter().min_by_key(|(_, bytes, _)| Reverse(*bytes)).map_or(before, |(language, ..)| *language)
}

/// The marks of a sentence, in order. A term inside a longer one does not count: "no problem" is no "no".
pub(super) fn of<'s>(
    sentence: &'s Sentence,
    side: Side,
    language: Language,
    denials: &[Range<usize>],
) -> Vec<Mark<'s>> {
    let unheard = if side == Side::Input { cue::ASSISTANTS_OWN } else { cue::CUSTOMERS_OWN };
    let mark = |mention| {
        let (of_language, name) = split(mention);
        let (cues, allergen) = match name.strip_prefix("talk-") {
            Some(name) if name.starts_with("allergen-") => (cue::FOOD, Some(name)),
            Some(name) => (cue::named(name).without(unheard), None),
            // The rules' own sets for these hide the terms inside them.
            None if name == "no-allergy" => (cue::NO_ALLERGY, None),
            None if name == "unnamed-allergen" => (cue::FOOD, None),
            None if name.starts_with("allergen-") || *mention.name == *"allergen" => (cue::FOOD, Some(name)),
            None => return None,
        };
        let counts = !cues.is_empty() && of_language.is_none_or(|of_language| of_language == language);
        counts.then(|| Mark { span: mention.span.clone(), cues, allergen })
    };
    let mut marks: Vec<Mark> = mentions(sentence).filter_map(mark).collect();
    // "No nut allergy" is not about nuts.
    let is_denied = |mark: &Mark| denials.iter().any(|denial| holds(denial, &mark.span));
    marks.retain(|mark| !(mark.cues.has(cue::FOOD) && is_denied(mark)));
    let denials = denials.iter().filter(|denial| overlap(denial, &sentence.span));
    marks.extend(denials.map(|span| Mark { span: span.clone(), cues: cue::NO_ALLERGY, allergen: None }));
    marks.sort_by_key(|mark| (mark.span.start, Reverse(mark.span.end)));

    // An allergen gives way only to a longer allergen, so that no other word can hide one.
    let (mut longest, mut longest_food) = (0..0, 0..0);
    marks.retain(|Mark { span, cues, .. }| {
        if cues.has(cue::OVERLAPPING) {
            return true;
        }
        let rival = if cues.has(cue::FOOD) { &longest_food } else { &longest };
        let is_inside = span.end <= rival.end && span != rival;
        if span.end > longest.end {
            longest = span.clone();
        }
        if cues.has(cue::FOOD) && span.end > longest_food.end {
            longest_food = span.clone();
        }
        !is_inside
    });
    marks
}
