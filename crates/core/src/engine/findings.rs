//! Collects the rules' matches, once no exception can cover them.

use super::index::Engine;
use crate::text::Span;

/// More of one rule's matches would tell a reader nothing new.
const MAX_PER_RULE: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub rule: u32,
    pub span: Span,
    pub is_regex: bool,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// Not yet held against the exceptions.
    pub fresh: Vec<Finding>,
    /// Inside what may still become an exception.
    waiting: Vec<Finding>,
    /// Where that possible exception starts, while any are waiting.
    pub waiting_from: Option<u32>,
    /// By rule, then start. What is kept does not depend on the order of arrival.
    pub confirmed: Vec<Finding>,
    /// Where the earliest blocking match starts.
    pub first_block: Option<u32>,
    /// The matches of rules that the operator turned down, in the order of their ends.
    pub lowered: Vec<Span>,
}

/// The spans, in the order of their ends, that end after `offset`.
pub fn ending_after(spans: &[Span], offset: u32) -> impl Iterator<Item = &Span> {
    spans.iter().rev().take_while(move |span| span.end > offset)
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        match self.fresh.last_mut() {
            // A greedy regex reports every end that it passes.
            Some(last) if last.rule == finding.rule && last.span.start == finding.span.start => {
                last.span = last.span.union(finding.span);
            }
            _ => self.fresh.push(finding),
        }
    }

    #[inline]
    pub fn is_settled(&self) -> bool {
        self.fresh.is_empty() && self.waiting_from.is_none()
    }

    /// Decides the matches that start before `open_from`, where an exception could still start.
    pub fn decide(&mut self, engine: &Engine, exceptions: &[Span], open_from: u32) {
        let mut fresh = std::mem::take(&mut self.fresh);
        if self.waiting_from.take_if(|from| *from != open_from).is_some() {
            fresh.append(&mut self.waiting);
        }
        for finding in fresh.drain(..) {
            let Finding { rule, span, .. } = finding;
            if ending_after(exceptions, span.start).any(|exception| exception.contains(span)) {
                continue;
            }
            if span.start >= open_from {
                self.waiting.push(finding);
                self.waiting_from = Some(open_from);
                continue;
            }
            keep(&mut self.confirmed, finding);
            if engine.blocks(rule) {
                self.first_block = self.first_block.into_iter().chain([span.start]).min();
            } else if engine.rule(rule).is_some_and(|rule| rule.is_lowered) {
                self.lowered.insert(self.lowered.len() - ending_after(&self.lowered, span.end).count(), span);
            }
        }
        self.fresh = fresh;
    }
}

/// Adds a match to a sorted list. Overlapping matches of a phrase rule merge, and a regex rule
/// keeps only its leftmost.
pub fn keep(kept: &mut Vec<Finding>, mut finding: Finding) {
    let first = kept.partition_point(|other| other.rule < finding.rule);
    let mut end = kept.partition_point(|other| other.rule <= finding.rule);
    for index in (first..end).rev() {
        let joins = |other: &&Finding| match finding.is_regex {
            true => other.span.start == finding.span.start,
            false => other.span.overlaps(finding.span),
        };
        if let Some(other) = kept.get(index).filter(joins) {
            finding.span = finding.span.union(other.span);
            kept.remove(index);
            end -= 1;
        }
    }
    kept.insert(kept.partition_point(|other| *other < finding), finding);
    if end - first == if finding.is_regex { 1 } else { MAX_PER_RULE } {
        kept.remove(end);
    }
}
