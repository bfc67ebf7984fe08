//! Steps the operator's regexes one character at a time, tracking where each match would start.

use super::collections::Lists;
use crate::engine::tables::{Instruction, Look, Regex};
use crate::text::Span;
use crate::text::fold::{Kind, fold};

/// The ASCII characters, then one list for all the others.
const FIRST_CHARS: u32 = 129;

/// One side's regexes, by view.
#[derive(Debug)]
pub struct RegexIndex {
    pub folded: View,
    pub original: View,
}

#[derive(Debug)]
pub struct View {
    /// The regexes that can start with each character.
    by_first_char: Lists<u32>,
    /// Where each regex's instructions begin, if all were laid end to end.
    offsets: Vec<usize>,
    size: usize,
}

impl RegexIndex {
    pub fn new(regexes: &[Regex], runs: impl Fn(u32) -> bool) -> Self {
        let view = |is_folded| {
            let (mut pairs, mut offsets, mut size) = (Vec::new(), Vec::new(), 0);
            for (number, regex) in (0..).zip(regexes) {
                offsets.push(size);
                if regex.is_folded == is_folded && runs(regex.rule) {
                    size += regex.program.len();
                    pairs.extend(first_chars(regex).map(|first| (first, number)));
                }
            }
            View { by_first_char: Lists::group(FIRST_CHARS as usize, &pairs), offsets, size }
        };
        Self { folded: view(true), original: view(false) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.folded.size + self.original.size == 0
    }
}

fn entry(regex: &Regex) -> u32 {
    regex.program.len().saturating_sub(1) as u32
}

fn first_chars(regex: &Regex) -> impl Iterator<Item = u32> {
    let (mut pending, mut is_seen) = (vec![entry(regex)], vec![false; regex.program.len()]);
    let mut readers = Vec::new();
    while let Some(at) = pending.pop() {
        if is_seen.get_mut(at as usize).is_none_or(|seen| std::mem::replace(seen, true)) {
            continue;
        }
        match regex.program.get(at as usize) {
            Some(Instruction::Split(left, right)) => pending.extend([left, right]),
            Some(Instruction::Look { next, .. }) => pending.push(*next),
            other => readers.extend(other.copied()),
        }
    }
    let starts = move |first: &u32| match char::from_u32(*first).filter(char::is_ascii) {
        Some(ch) => readers.iter().any(|reader| regex.step(*reader, ch).is_some()),
        None => readers.iter().any(|reader| !matches!(reader, Instruction::Char { ch, .. } if ch.is_ascii())),
    };
    (0..FIRST_CHARS).filter(starts)
}

/// Word edges lie wherever this changes.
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
        Look::TextStart => before.is_none(),
        Look::TextEnd => after.is_none(),
        Look::LineStart => matches!(before, None | Some('\n')),
        Look::LineEnd => matches!(after, None | Some('\n' | '\r')),
        Look::WordEdge => word_class(before) != word_class(after),
        Look::NotWordEdge => word_class(before) == word_class(after),
    }
}

#[derive(Debug, Clone, Copy)]
struct Thread {
    regex: u32,
    at: u32,
    start: u32,
}

/// The state of all the regexes of one view.
#[derive(Debug, Default)]
pub struct Run {
    /// Earliest start first, so that the first thread to reach an instruction is the one to keep.
    threads: Vec<Thread>,
    spare: Vec<Thread>,
    pending: Vec<u32>,
    /// For each instruction, the last step that reached it.
    reached: Vec<u32>,
    step: u32,
    previous: Option<char>,
    previous_end: u32,
}

impl Run {
    /// Reads a character, or `None` at the end. A match is reported one character late, when
    /// what follows it is known.
    pub fn feed(
        &mut self,
        regexes: &[Regex],
        view: &View,
        next: Option<(char, Span)>,
        found: &mut impl FnMut(u32, Span),
    ) {
        if let Some((ch, span)) = next {
            let starting = view.by_first_char.get((ch as u32).min(FIRST_CHARS - 1));
            let thread = |number: &u32| {
                Some(Thread { regex: *number, at: entry(regexes.get(*number as usize)?), start: span.start })
            };
            self.threads.extend(starting.iter().filter_map(thread));
        }
        let ch = next.map(|(ch, _)| ch);
        if !self.threads.is_empty() {
            self.reached.resize(view.size, 0);
            self.step += 1;
            let mut current = std::mem::replace(&mut self.threads, std::mem::take(&mut self.spare));
            for thread in current.drain(..) {
                if let Some((regex, offset)) =
                    regexes.get(thread.regex as usize).zip(view.offsets.get(thread.regex as usize))
                {
                    self.follow(thread, regex, *offset, ch, found);
                }
            }
            self.spare = current;
        }
        (self.previous, self.previous_end) = (ch, next.map_or(0, |(_, span)| span.end));
    }

    fn follow(
        &mut self,
        thread: Thread,
        regex: &Regex,
        offset: usize,
        ch: Option<char>,
        found: &mut impl FnMut(u32, Span),
    ) {
        self.pending.push(thread.at);
        while let Some(at) = self.pending.pop() {
            let Some((instruction, reached)) =
                regex.program.get(at as usize).zip(self.reached.get_mut(offset + at as usize))
            else {
                continue;
            };
            if std::mem::replace(reached, self.step) == self.step {
                continue;
            }
            match *instruction {
                Instruction::Match => {
                    found(regex.rule, Span { start: thread.start, end: self.previous_end.max(thread.start) })
                }
                Instruction::Split(left, right) => self.pending.extend([left, right]),
                Instruction::Look { look, next } => {
                    self.pending.extend(holds(look, self.previous, ch).then_some(next))
                }
                reader => self
                    .threads
                    .extend(ch.and_then(|ch| regex.step(reader, ch)).map(|at| Thread { at, ..thread })),
            }
        }
    }

    /// The rule and start of every partial match, earliest first.
    pub fn partial(&self, regexes: &[Regex]) -> impl Iterator<Item = (u32, u32)> {
        self.threads
            .iter()
            .filter_map(|thread| Some((regexes.get(thread.regex as usize)?.rule, thread.start)))
    }
}
