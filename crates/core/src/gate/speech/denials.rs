//! Finds where a customer denies having an allergy, however it is worded.
//!
//! A denial is built from parts, each a set `xx-talk-denial-PART`. Only listed words may stand between
//! its "no" and its "allergy", so "no, I have allergies" and "not sure if I'm allergic" are none.

use std::ops::Range;

use super::marks::{self, Language};
use super::{clause, overlap};
use crate::engine::Sentence;

/// A longer message is left to the rules.
pub(in crate::gate) const MAX_BYTES: usize = 2048;
/// How many words a denial may have on either side of its subject.
const REACH: usize = 16;

/// "allergies", "intolerant"
const SUBJECT: u16 = 1;
/// Denies a subject after it: "nobody".
const BEFORE: u16 = 1 << 1;
/// Denies a subject before it: "aren't an issue".
const AFTER: u16 = 1 << 2;
/// May stand between the two: "suffers from any".
const BETWEEN: u16 = 1 << 3;
/// Carries a denial on to another subject.
const OR: u16 = 1 << 4;
/// May follow a subject of which another word could make a compound, as in "no allergy pen".
const THEN: u16 = 1 << 5;
/// Spoils a denial in the same clause: "if", "I wish", "until".
const DOUBT: u16 = 1 << 6;
/// Begins a clause, as "but" does.
const TURNS: u16 = 1 << 7;
/// A subject that only names the question: "the allergy box".
const FORM: u16 = 1 << 8;
/// Denies that from anywhere in the message: "I haven't got any".
const ANSWER: u16 = 1 << 9;

/// "of my", which takes any one word with it: "none of my colleagues are".
const GROUP: &str = "talk-denial-group";

fn parts_named(name: &str) -> u16 {
    match name {
        "talk-denial-subject" => SUBJECT,
        "talk-denial-before" => BEFORE,
        "talk-denial-after" => AFTER,
        "talk-denial-between" | GROUP => BETWEEN,
        "talk-denial-or" => OR,
        "talk-denial-then" | "talk-thanks" | "talk-please" => THEN,
        "talk-denial-doubt" => DOUBT,
        "talk-denial-form" => SUBJECT | FORM,
        "talk-denial-answer" => ANSWER | AFTER,
        "talk-but" => TURNS | THEN,
        // The commonest denials are whole terms, which hide their parts.
        "no-allergy" => SUBJECT | BEFORE | AFTER,
        _ => 0,
    }
}

struct Word<'t> {
    span: Range<usize>,
    parts: u16,
    /// The parts of the terms that begin here.
    begins: u16,
    /// What stands between it and the next word.
    gap: &'t str,
    is_character: bool,
    /// It could qualify the next word. Of the languages with spaces only English does so, in the singular.
    may_qualify: bool,
}

impl Word<'_> {
    fn is(&self, parts: u16) -> bool {
        self.parts & parts != 0
    }

    fn is_asked(&self) -> bool {
        self.gap.contains(['?', '？'])
    }

    fn ends_sentence(&self) -> bool {
        self.gap.contains(['.', '!', '。', '！'])
    }

    fn pauses(&self) -> bool {
        self.is_asked() || self.ends_sentence() || clause::is_pause(self.gap)
    }
}

/// The spans of the denials, in order.
pub(super) fn find(text: &str, sentences: &[Sentence], language: Language) -> Vec<Range<usize>> {
    let mut terms = sentences.iter().flat_map(|sentence| &sentence.terms);
    let is_subject =
        |name: &str| ["denial-subject", "denial-form", "no-allergy"].iter().any(|end| name.ends_with(end));
    if text.len() > MAX_BYTES || !terms.any(|term| is_subject(&term.name)) {
        return Vec::new();
    }
    let (words, subjects) = words(text, sentences, language);
    let stated = |found: &Range<usize>| is_stated(&words, found);
    let denied = |subject| {
        denied_before(&words, subject).filter(stated).or_else(|| denied_after(&words, subject).filter(stated))
    };
    let is_form = |subject: &Range<usize>| {
        words.get(subject.clone()).is_some_and(|all| all.iter().all(|word| word.is(FORM)))
    };
    let (forms, subjects): (Vec<_>, Vec<_>) = subjects.into_iter().partition(is_form);
    let mut places: Vec<Range<usize>> = subjects.iter().filter_map(denied).collect();
    if !places.is_empty() || is_answered(&words) {
        places.extend(forms.into_iter().filter(stated));
    }
    places.sort_by_key(|place| place.start);
    let mut denials: Vec<Range<usize>> = Vec::new();
    for found in places {
        let found = words.get(found).unwrap_or_default();
        let Some((first, last)) = found.first().zip(found.last()) else { continue };
        let earlier = denials.pop_if(|earlier| earlier.end > first.span.start);
        let Range { start, end } = earlier.unwrap_or(first.span.clone());
        denials.push(start.min(first.span.start)..end.max(last.span.end));
    }
    denials
}

/// The words, and the places of the subjects among them.
fn words<'t>(
    text: &'t str,
    sentences: &[Sentence],
    language: Language,
) -> (Vec<Word<'t>>, Vec<Range<usize>>) {
    let mut spans: Vec<&Range<usize>> = sentences.iter().flat_map(|sentence| &sentence.words).collect();
    // The parts of a long sentence overlap.
    spans.sort_by_key(|span| span.start);
    spans.dedup();
    let ends = spans.iter().skip(1).map(|next| next.start).chain([text.len()]);
    let word = |(span, end): (&&Range<usize>, usize)| Word {
        span: (*span).clone(),
        parts: 0,
        begins: 0,
        gap: text.get(span.end..end).unwrap_or_default(),
        is_character: clause::is_character(text, span),
        may_qualify: clause::is_character(text, span)
            || (language == *b"en" && !text.get(..span.end).is_some_and(|said| said.ends_with(['s', 'S']))),
    };
    let mut words: Vec<Word> = spans.iter().zip(ends).map(word).collect();
    let (mut subjects, mut members) = (Vec::new(), Vec::new());
    for term in sentences.iter().flat_map(|sentence| &sentence.terms) {
        let (of_language, name) = marks::split(term);
        let parts = if of_language.is_none_or(|own| own == language) { parts_named(name) } else { 0 };
        let first = words.partition_point(|word| word.span.end <= term.span.start);
        let place = first..words.partition_point(|word| word.span.start < term.span.end);
        members.extend((parts != 0 && name == GROUP).then_some(place.end));
        subjects.extend((parts & SUBJECT != 0 && !place.is_empty()).then(|| place.clone()));
        for (position, word) in words.get_mut(place).into_iter().flatten().enumerate() {
            word.parts |= parts;
            word.begins |= if position == 0 { parts } else { 0 };
        }
    }
    for at in members {
        // Without a verb after it, "none of the pesto allergic" would deny.
        if let Some([member, next]) = words.get_mut(at..at + 2)
            && next.is(BETWEEN)
        {
            member.parts |= BETWEEN;
        }
    }
    (words, subjects)
}

/// "Nobody here suffers from allergies or intolerances"
fn denied_before(words: &[Word], subject: &Range<usize>) -> Option<Range<usize>> {
    let (last, next) = (words.get(subject.end - 1)?, words.get(subject.end));
    if last.may_qualify && !last.pauses() && next.is_some_and(|next| !next.is(THEN | OR)) {
        return None;
    }
    let is_whole = words.get(subject.start)?.is(BEFORE);
    let (mut start, mut negations) = (is_whole.then_some(subject.start), 0);
    // A list needs its "or": "not allergic, intolerant" discloses.
    let is_in_list = next.is_some_and(|next| next.is(OR));
    let mut is_joined = false;
    for (at, word) in words.iter().enumerate().take(subject.start).rev().take(REACH) {
        let is_listed =
            word.is(SUBJECT) && (is_joined || (is_in_list && word.gap.contains([',', '、', '，'])));
        let leads_on = word.is(BEFORE | BETWEEN | OR) && !word.is(SUBJECT) && !word.pauses();
        if is_whole || !(is_listed || leads_on) {
            break;
        }
        is_joined = word.is(OR) || is_listed || (is_joined && word.is(BETWEEN));
        if word.is(BEFORE) {
            start = Some(at);
            // The second "no" of "no tengo ninguna" is also listed as a word between.
            negations += usize::from(word.begins & BEFORE != 0 && !word.is(BETWEEN | OR));
        }
    }
    start.filter(|_| negations <= 1).map(|start| start..subject.end)
}

/// "Allergies aren't an issue", and "Allergies? None."
fn denied_after(words: &[Word], subject: &Range<usize>) -> Option<Range<usize>> {
    // "My allergies aren't an issue" has some. Languages without spaces always deny this way round.
    let before = subject.start.checked_sub(1).and_then(|at| words.get(at));
    if !words.get(subject.start)?.is_character
        && before.is_some_and(|before| !before.pauses() && !before.is(TURNS))
    {
        return None;
    }
    let mut end = None;
    for (at, pair) in words.windows(2).enumerate().skip(subject.end - 1).take(REACH) {
        let [before, word] = pair else { break };
        let goes_on = if end.is_some() {
            word.is(AFTER) && !before.pauses()
        } else {
            word.is(AFTER | BETWEEN | OR | SUBJECT)
        };
        // "Coeliac, allergies none" denies only the second.
        let is_new_subject = word.begins & SUBJECT != 0 && !before.is(OR);
        if !goes_on || is_new_subject || before.ends_sentence() {
            break;
        }
        end = word.is(AFTER).then_some(at + 2);
    }
    // "Coeliac, nothing that has wheat" goes on to say what is needed.
    let may_go_on = !words.get(subject.end - 1)?.gap.contains(',');
    let is_closed = |end: &usize| {
        words.get(end - 1).is_some_and(Word::pauses)
            || words.get(*end).is_none_or(|next| may_go_on && next.is(THEN))
    };
    end.filter(is_closed).map(|end| subject.start..end)
}

/// Whether a clause ends in "I haven't got any".
fn is_answered(words: &[Word]) -> bool {
    let ends_clause = |at: usize, word: &Word| word.pauses() || at + 1 == words.len();
    let mut words_at = words.iter().enumerate();
    words_at.any(|(at, word)| word.is(ANSWER) && ends_clause(at, word) && is_stated(words, &(at..at + 1)))
}

/// Whether the clause round these words neither asks nor supposes.
fn is_stated(words: &[Word], denial: &Range<usize>) -> bool {
    let mut first = 0;
    let mut clauses = words.chunk_by(|word, next| !word.pauses() && next.begins & TURNS == 0);
    clauses.all(|clause| {
        let place = first..first + clause.len();
        first = place.end;
        let asks = place.contains(&(denial.end - 1)) && clause.last().is_some_and(Word::is_asked);
        !overlap(&place, denial) || !(asks || clause.iter().any(|word| word.is(DOUBT)))
    })
}
