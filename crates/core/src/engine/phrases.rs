//! Matches phrases over the hits of terms, with one thread for each partial match.

use smallvec::SmallVec;

use super::collections::Bits;
use super::side_index::SideIndex;
use super::terms::{Hit, Place};
use crate::engine::tables::{MAX_GAP, MAX_TERM_WORDS, Part, Phrase};
use crate::text::Span;

/// No hit that ends this many words after a thread's end can still concern it.
pub const REACH: u32 = MAX_GAP + MAX_TERM_WORDS as u32 + 1;

#[derive(Debug, Clone, Copy)]
struct Thread {
    phrase: u32,
    /// How many steps have matched. After the last, the thread waits out `barred_after`.
    step: u32,
    next: Place,
    span: Span,
}

/// Whether something at `to` is within the part's gap of something that ended just before `from`.
#[inline]
fn within(part: &Part, from: Place, to: Place) -> bool {
    match to.position.checked_sub(from.position) {
        Some(0) => true,
        Some(gap) => gap <= u32::from(part.gap) && (part.crosses_clauses || from.clause == to.clause),
        None => false,
    }
}

/// The phrases of one side.
#[derive(Clone, Copy)]
pub struct Grammar<'e> {
    pub phrases: &'e [Phrase],
    pub index: &'e SideIndex,
}

pub type Candidates = SmallVec<[u32; 8]>;

impl Grammar<'_> {
    #[inline]
    fn slots(&self, hit: &Hit) -> impl Iterator<Item = u32> {
        let written = hit.written;
        self.index
            .fills
            .get(hit.class)
            .iter()
            .filter(move |fill| fill.needs & !written == 0)
            .map(|fill| fill.id)
    }

    #[inline(always)]
    fn fills(&self, hit: &Hit, slot: u32) -> bool {
        self.index.fills(hit.class, hit.written, slot)
    }

    /// Calls `found` with the only phrases that can match a sentence: those whose slots are all
    /// filled by its `terms`, each a class and how it is written. `anchors` are the classes among
    /// them that anchor a phrase.
    #[inline(always)]
    pub fn candidates(
        &self,
        terms: impl Iterator<Item = (u32, u8)> + Clone,
        anchors: impl Iterator<Item = u32>,
        mut found: impl FnMut(u32),
    ) {
        let partnered = terms.clone().filter_map(|(class, _)| self.index.partnered.get(class as usize));
        let partnered = partnered.fold(Bits::default(), Bits::union);
        let is_filled = |slot| terms.clone().any(|(class, written)| self.index.fills(class, written, slot));
        for class in anchors {
            for (number, lane) in self.index.anchored.get(class) {
                if lane.is_none_or(|lane| {
                    partnered.may_hold(lane.into()) & partnered.may_hold((lane | 1).into())
                }) && let Some(phrase) = self.phrases.get(*number as usize)
                    && phrase.required().all(|slot| slot == phrase.anchor || is_filled(slot))
                {
                    found(*number);
                }
            }
        }
    }

    fn may_start(&self, phrase: &Phrase, hit: &Hit, earlier: &[Hit]) -> bool {
        let precedes = |part: &Part| {
            let near = earlier
                .iter()
                .rev()
                .take_while(|other| other.next.position + u32::from(part.gap) >= hit.first.position);
            near.filter(|other| within(part, other.next, hit.first)).any(|other| self.fills(other, part.slot))
        };
        phrase.needed_before.iter().all(precedes) && !phrase.barred_before.iter().any(precedes)
    }

    fn lies_between(&self, slot: u32, thread: &Thread, hit: &Hit, earlier: &[Hit]) -> bool {
        let since = earlier.iter().rev().take_while(|other| other.next.position > thread.next.position);
        since
            .filter(|other| {
                other.first.position >= thread.next.position && other.next.position <= hit.first.position
            })
            .any(|other| self.fills(other, slot))
    }
}

#[derive(Debug, Default)]
pub struct Phrases {
    threads: Vec<Thread>,
}

impl Phrases {
    pub fn is_idle(&self) -> bool {
        self.threads.is_empty()
    }

    /// Reads one hit. `only` limits which phrases may start.
    pub fn read(
        &mut self,
        grammar: Grammar<'_>,
        hit: &Hit,
        earlier: &[Hit],
        only: Option<&[u32]>,
        found: &mut impl FnMut(u32, Span),
    ) {
        let mut advanced: SmallVec<[Thread; 16]> = SmallVec::new();
        self.threads.retain(|thread| {
            let Some(phrase) = grammar.phrases.get(thread.phrase as usize) else { return false };
            let is_in_reach = hit.next.position <= thread.next.position + REACH;
            let Some(step) = phrase.steps.get(thread.step as usize) else {
                if !is_in_reach {
                    found(phrase.rule, thread.span);
                }
                let bars =
                    |part: &Part| within(part, thread.next, hit.first) && grammar.fills(hit, part.slot);
                return is_in_reach && !phrase.barred_after.iter().any(bars);
            };
            if within(&step.part, thread.next, hit.first)
                && grammar.fills(hit, step.part.slot)
                && !step.barred.is_some_and(|slot| grammar.lies_between(slot, thread, hit, earlier))
            {
                let span = thread.span.union(hit.span);
                advanced.push(Thread { step: thread.step + 1, next: hit.next, span, ..*thread });
            }
            is_in_reach
        });

        let mut start = |number: u32, phrase: &Phrase| {
            if grammar.may_start(phrase, hit, earlier) {
                advanced.push(Thread { phrase: number, step: 1, next: hit.next, span: hit.span });
            }
        };
        let with_phrase = |number: &u32| Some((*number, grammar.phrases.get(*number as usize)?));
        if let Some(candidates) = only {
            for (number, phrase) in candidates.iter().filter_map(with_phrase) {
                if phrase.steps.first().is_some_and(|step| grammar.fills(hit, step.part.slot)) {
                    start(number, phrase);
                }
            }
        } else {
            let starting = grammar.slots(hit).flat_map(|slot| grammar.index.starting.get(slot));
            starting.filter_map(with_phrase).for_each(|(number, phrase)| start(number, phrase));
        }

        // Threads in the same state have the same future, so only the earliest is kept.
        advanced.sort_unstable_by_key(|thread| (thread.phrase, thread.step, thread.span.start));
        advanced.dedup_by_key(|thread| (thread.phrase, thread.step));
        for thread in advanced {
            match grammar.phrases.get(thread.phrase as usize) {
                Some(phrase)
                    if phrase.steps.len() == thread.step as usize && phrase.barred_after.is_empty() =>
                {
                    found(phrase.rule, thread.span);
                }
                _ => self.threads.push(thread),
            }
        }
    }

    /// Ends the threads that no hit starting at one of `upcoming` could concern.
    pub fn expire(
        &mut self,
        grammar: Grammar<'_>,
        upcoming: impl Iterator<Item = Place> + Clone,
        found: &mut impl FnMut(u32, Span),
    ) {
        self.threads.retain(|thread| {
            let Some(phrase) = grammar.phrases.get(thread.phrase as usize) else { return false };
            let is_open = |part: &Part| upcoming.clone().any(|place| within(part, thread.next, place));
            if let Some(step) = phrase.steps.get(thread.step as usize) {
                return is_open(&step.part);
            }
            let is_waiting = phrase.barred_after.iter().any(is_open);
            if !is_waiting {
                found(phrase.rule, thread.span);
            }
            is_waiting
        });
    }

    /// The rule and start of every partial match.
    pub fn partial(&self, grammar: Grammar<'_>) -> impl Iterator<Item = (u32, u32)> {
        self.threads.iter().filter_map(move |thread| {
            Some((grammar.phrases.get(thread.phrase as usize)?.rule, thread.span.start))
        })
    }
}
