//! Steps the regexes one character at a time, tracking where each match would start.

use regex_automata::nfa::thompson::{NFA, State};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;

use super::super::findings::{Finding, Findings, Origin};
use super::Regex;
use crate::text::Span;
use crate::text::fold::{Kind, fold};
use crate::text::layout::Shown;

/// One side's regexes, by the view that they read.
#[derive(Debug)]
pub struct Regexes {
    folded: View,
    original: View,
}

#[derive(Debug)]
struct View {
    /// Each with where its states begin, if all were laid end to end.
    regexes: Vec<(Regex, usize)>,
    states: usize,
    /// The regexes that can start with each byte.
    by_first_byte: Vec<Vec<u32>>,
}

impl Regexes {
    pub fn new(regexes: impl Iterator<Item = Regex>) -> Self {
        let (folded, original) = regexes.partition(|regex| regex.is_folded);
        Self { folded: View::new(folded), original: View::new(original) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.folded.states + self.original.states == 0
    }
}

impl View {
    fn new(regexes: Vec<Regex>) -> Self {
        let mut view = Self { regexes: Vec::new(), states: 0, by_first_byte: vec![Vec::new(); 256] };
        for (number, regex) in (0..).zip(regexes) {
            let mut readers = Vec::new();
            let mut is_seen = vec![false; regex.nfa.states().len()];
            let is_new = |at: StateID| {
                is_seen.get_mut(at.as_usize()).is_some_and(|seen| !std::mem::replace(seen, true))
            };
            reach(
                &regex.nfa,
                &mut vec![regex.nfa.start_anchored()],
                is_new,
                |_| true,
                |state| readers.push(state),
            );
            for (byte, starting) in (0..=u8::MAX).zip(&mut view.by_first_byte) {
                starting.extend(readers.iter().any(|state| step(state, byte).is_some()).then_some(number));
            }
            let offset = view.states;
            view.states += regex.nfa.states().len();
            view.regexes.push((regex, offset));
        }
        view
    }
}

/// Visits the states that read or match, among those that `pending` lead to without reading.
#[inline]
fn reach<'n>(
    nfa: &'n NFA,
    pending: &mut Vec<StateID>,
    mut is_new: impl FnMut(StateID) -> bool,
    holds: impl Fn(Look) -> bool,
    mut visit: impl FnMut(&'n State),
) {
    while let Some(at) = pending.pop() {
        match nfa.state(at) {
            _ if !is_new(at) => {}
            State::Union { alternates } => pending.extend(alternates),
            State::BinaryUnion { alt1, alt2 } => pending.extend([alt1, alt2]),
            State::Capture { next, .. } => pending.push(*next),
            State::Look { look, next } => pending.extend(holds(*look).then_some(next)),
            state => visit(state),
        }
    }
}

#[inline]
fn step(state: &State, byte: u8) -> Option<StateID> {
    match state {
        State::ByteRange { trans } => trans.matches_byte(byte).then_some(trans.next),
        State::Sparse(transitions) => transitions.matches_byte(byte),
        State::Dense(transitions) => transitions.matches_byte(byte),
        _ => None,
    }
}

/// The later bytes of a character, whose endings the compiler shares through plain unions.
fn step_on(nfa: &NFA, at: StateID, bytes: &[u8]) -> Option<StateID> {
    let Some((byte, later)) = bytes.split_first() else { return Some(at) };
    match nfa.state(at) {
        State::Union { alternates } => alternates.iter().find_map(|at| step_on(nfa, *at, bytes)),
        State::BinaryUnion { alt1, alt2 } => {
            step_on(nfa, *alt1, bytes).or_else(|| step_on(nfa, *alt2, bytes))
        }
        state => step_on(nfa, step(state, *byte)?, later),
    }
}

/// Word edges lie wherever this changes, so also between Latin letters and Han, kana or Hangul.
fn word_class(ch: Option<char>) -> u8 {
    match ch.and_then(|ch| fold(ch).next()) {
        Some(folded) if folded.kind == Kind::Syllable => 2,
        Some(folded) if matches!(folded.ch, '@' | '$') => 0,
        Some(folded) => {
            u8::from(matches!(folded.kind, Kind::Letter | Kind::Digit | Kind::Mark) || folded.ch == '_')
        }
        None => 0,
    }
}

fn holds(look: Look, before: Option<char>, after: Option<char>) -> bool {
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF | Look::StartCRLF => matches!(before, None | Some('\n')),
        Look::EndLF | Look::EndCRLF => matches!(after, None | Some('\n' | '\r')),
        Look::WordAsciiNegate | Look::WordUnicodeNegate => word_class(before) == word_class(after),
        _ => word_class(before) != word_class(after),
    }
}

/// The state of one scan's regexes.
#[derive(Debug, Default)]
pub struct Runs {
    folded: Run,
    original: Run,
}

impl Runs {
    pub fn read(&mut self, regexes: &Regexes, text: &str, shown: Shown, span: Span, findings: &mut Findings) {
        let written = text.get(span.range()).unwrap_or_default();
        let chars = || {
            written.char_indices().map(|(at, ch)| {
                (ch, Span::new(span.start as usize + at, span.start as usize + at + ch.len_utf8()))
            })
        };
        if regexes.original.states > 0 {
            chars().for_each(|next| self.original.feed(&regexes.original, Some(next), findings));
        }
        let mut feed = |ch: char, span| self.folded.feed(&regexes.folded, Some((ch, span)), findings);
        let mut feed_folded = |(ch, span)| {
            fold(ch).filter(|folded| folded.is_visible()).for_each(|folded| feed(folded.ch, span))
        };
        match shown {
            _ if regexes.folded.states == 0 => {}
            Shown::Letters(_) => chars().for_each(|(ch, span)| feed(ch.to_ascii_lowercase(), span)),
            Shown::Char(ch) | Shown::Accented(ch) if !written.is_empty() => feed_folded((ch, span)),
            Shown::Tag => {}
            _ => chars().for_each(feed_folded),
        }
    }

    pub fn finish(&mut self, regexes: &Regexes, findings: &mut Findings) {
        self.folded.feed(&regexes.folded, None, findings);
        self.original.feed(&regexes.original, None, findings);
    }

    /// Where the earliest partial match starts.
    pub fn open_from(&self) -> Option<u32> {
        self.folded
            .threads
            .first()
            .into_iter()
            .chain(self.original.threads.first())
            .map(|thread| thread.start)
            .min()
    }
}

#[derive(Debug, Clone, Copy)]
struct Thread {
    regex: u32,
    at: StateID,
    start: u32,
}

#[derive(Debug, Default)]
struct Run {
    /// Earliest start first, so that the first thread to reach a state is the one to keep.
    threads: Vec<Thread>,
    spare: Vec<Thread>,
    pending: Vec<StateID>,
    /// For each state, the last step that reached it.
    reached: Vec<u32>,
    step: u32,
    previous: Option<(char, Span)>,
}

impl Run {
    /// Reads a character, or `None` at the end. A match is reported one character late, when
    /// what follows it is known.
    #[inline]
    fn feed(&mut self, view: &View, next: Option<(char, Span)>, findings: &mut Findings) {
        let mut buffer = [0; 4];
        let bytes = next.map(|(ch, _)| ch.encode_utf8(&mut buffer).as_bytes()).unwrap_or_default();
        let starting = bytes
            .first()
            .and_then(|byte| view.by_first_byte.get(usize::from(*byte)))
            .map(Vec::as_slice)
            .unwrap_or_default();
        if !(starting.is_empty() && self.threads.is_empty()) {
            let start = next.map_or(0, |(_, span)| span.start);
            let thread = |number: &u32| {
                Some(Thread {
                    regex: *number,
                    at: view.regexes.get(*number as usize)?.0.nfa.start_anchored(),
                    start,
                })
            };
            self.threads.extend(starting.iter().filter_map(thread));
            self.advance(view, next.map(|(ch, _)| ch), bytes, findings);
        }
        self.previous = next;
    }

    fn advance(&mut self, view: &View, ch: Option<char>, bytes: &[u8], findings: &mut Findings) {
        if self.reached.is_empty() {
            self.reached = vec![0; view.states];
        }
        self.step += 1;
        std::mem::swap(&mut self.threads, &mut self.spare);
        let (before, end) = self.previous.map_or((None, 0), |(ch, span)| (Some(ch), span.end));
        for thread in self.spare.drain(..) {
            let Some((regex, offset)) = view.regexes.get(thread.regex as usize) else { continue };
            let is_new = |at: StateID| {
                self.reached
                    .get_mut(offset + at.as_usize())
                    .is_some_and(|step| std::mem::replace(step, self.step) != self.step)
            };
            self.pending.push(thread.at);
            reach(
                &regex.nfa,
                &mut self.pending,
                is_new,
                |look| holds(look, before, ch),
                |state| {
                    if let State::Match { .. } = state {
                        findings.add(Finding {
                            rule: regex.rule,
                            span: Span { start: thread.start, end: end.max(thread.start) },
                            origin: Origin::Regex,
                        });
                    } else if let Some((first, later)) = bytes.split_first() {
                        let at = step(state, *first).and_then(|at| step_on(&regex.nfa, at, later));
                        self.threads.extend(at.map(|at| Thread { at, ..thread }));
                    }
                },
            );
        }
    }
}
