//! Collects matches, once no exception can cover them.

use crate::text::Span;

/// More of one rule's matches would tell a reader nothing new.
const MAX_PER_RULE: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Phrase(u32),
    Regex(u32),
}

impl Source {
    pub fn rule(self) -> Option<u32> {
        match self {
            Self::Phrase(rule) | Self::Regex(rule) => Some(rule),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub source: Source,
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// Matches that an exception could still turn out to cover.
    pub pending: Vec<Finding>,
    /// By source, then start. What is kept does not depend on the order of arrival.
    pub confirmed: Vec<Finding>,
}

impl Findings {
    pub fn add(&mut self, source: Source, span: Span) {
        match self.pending.last_mut() {
            // A greedy regex reports every end that it passes.
            Some(last) if last.source == source && last.span.start == span.start => {
                last.span = last.span.union(span)
            }
            _ => self.pending.push(Finding { source, span }),
        }
    }

    /// Decides the matches that start before `open_from`, where an exception could still start.
    pub fn decide(&mut self, exceptions: &[Span], open_from: u32, mut on_confirmed: impl FnMut(Finding)) {
        let mut pending = std::mem::take(&mut self.pending);
        pending.retain(|finding| {
            let mut covering =
                exceptions.iter().rev().take_while(|exception| exception.end >= finding.span.end);
            if covering.any(|exception| exception.contains(finding.span)) {
                return false;
            }
            if finding.span.start < open_from {
                self.confirm(*finding);
                on_confirmed(*finding);
            }
            finding.span.start >= open_from
        });
        self.pending = pending;
    }

    pub fn confirm(&mut self, Finding { source, mut span }: Finding) {
        let first = self.confirmed.partition_point(|other| other.source < source);
        let mut end = self.confirmed.partition_point(|other| other.source <= source);
        let is_regex = matches!(source, Source::Regex(_));
        for index in (first..end).rev() {
            let joins = |other: &&Finding| {
                if is_regex { other.span.start == span.start } else { other.span.overlaps(span) }
            };
            if let Some(other) = self.confirmed.get(index).filter(joins) {
                span = span.union(other.span);
                self.confirmed.remove(index);
                end -= 1;
            }
        }
        let finding = Finding { source, span };
        self.confirmed.insert(self.confirmed.partition_point(|other| *other < finding), finding);
        if end - first == if is_regex { 1 } else { MAX_PER_RULE } {
            self.confirmed.remove(end);
        }
    }
}
