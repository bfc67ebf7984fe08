//! Collects the rules' matches, once no exception can cover them.

use super::index::Engine;
use super::tables::Action;
use crate::text::Span;

/// More of one rule's matches would tell a reader nothing new.
const MAX_PER_RULE: usize = 8;
/// No exception is longer, unless it is padded with disguises.
const MAX_EXCEPTED_BYTES: u32 = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub rule: u32,
    pub span: Span,
    pub origin: Origin,
}

/// What matched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// By its number in the tables.
    Phrase(u32),
    Regex,
    Format,
}

#[derive(Debug, Default)]
pub struct Findings {
    /// By rule, then start. What is kept does not depend on the order of arrival.
    pub confirmed: Vec<Finding>,
    /// Where the earliest blocking match starts.
    pub first_block: Option<u32>,
    /// The flags that a stream has not asked for yet.
    pub flags: Vec<Finding>,
    /// Every match of a rule that redacts, until it is taken.
    pub redactions: Vec<Finding>,
    /// The matches of regexes and formats wait here until the exceptions around them are known.
    waiting: Vec<Finding>,
    waiting_from: Option<u32>,
    exceptions: Vec<Span>,
}

impl Findings {
    pub fn confirm(&mut self, engine: &Engine, finding: Finding) {
        match engine.rule(finding.rule).map(|rule| rule.action) {
            Some(Action::Block) => {
                self.first_block = self.first_block.into_iter().chain([finding.span.start]).min()
            }
            Some(Action::Flag) if self.flags.len() < MAX_PER_RULE => self.flags.push(finding),
            Some(Action::Redact) => self.redactions.push(finding),
            _ => {}
        }
        keep(&mut self.confirmed, finding);
    }

    /// Whether more matches of a rule would change nothing.
    #[inline]
    pub fn has_enough(&self, engine: &Engine, rule: u32) -> bool {
        let first = self.confirmed.partition_point(|found| found.rule < rule);
        self.confirmed.get(first + MAX_PER_RULE - 1).is_some_and(|found| found.rule == rule)
            && engine.blocks(rule)
    }

    pub fn except(&mut self, span: Span) {
        self.exceptions.push(span);
    }

    /// Takes the match of a regex or a format.
    pub fn add(&mut self, finding: Finding) {
        let Finding { rule, span, .. } = finding;
        self.waiting_from = self.waiting_from.into_iter().chain([span.start]).min();
        match self.waiting.last_mut() {
            // A greedy regex reports every end that it passes.
            Some(last) if last.rule == rule && last.span.start == span.start => {
                last.span = last.span.union(span)
            }
            _ => self.waiting.push(finding),
        }
    }

    #[inline]
    pub fn waiting_from(&self) -> Option<u32> {
        self.waiting_from
    }

    /// Decides the waiting matches that start before `offset`, up to which the exceptions are known.
    pub fn decide(&mut self, engine: &Engine, offset: u32) {
        if self.waiting_from.is_none_or(|from| from >= offset) {
            return;
        }
        let (due, waiting): (Vec<_>, Vec<_>) =
            self.waiting.drain(..).partition(|found| found.span.start < offset);
        (self.waiting_from, self.waiting) = (waiting.iter().map(|found| found.span.start).min(), waiting);
        for finding in due {
            let span = finding.span;
            let earlier =
                self.exceptions.iter().take(self.exceptions.partition_point(|name| name.start <= span.start));
            let mut near = earlier
                .rev()
                .take_while(|name| name.start + MAX_EXCEPTED_BYTES >= span.end)
                .take(MAX_PER_RULE);
            if !near.any(|name| name.contains(span)) {
                self.confirm(engine, finding);
            }
        }
    }
}

/// Adds a match to a sorted list. Overlapping matches of a phrase rule merge, and a regex rule
/// keeps only its leftmost.
pub fn keep(kept: &mut Vec<Finding>, mut finding: Finding) {
    let first = kept.partition_point(|other| other.rule < finding.rule);
    let mut end = kept.partition_point(|other| other.rule <= finding.rule);
    for index in (first..end).rev() {
        let joins = |other: &&Finding| match finding.origin == Origin::Regex {
            true => other.span.start == finding.span.start,
            false => other.span.overlaps(finding.span),
        };
        if let Some(other) = kept.get(index).filter(joins) {
            (finding.span, finding.origin) =
                (finding.span.union(other.span), finding.origin.min(other.origin));
            kept.remove(index);
            end -= 1;
        }
    }
    kept.insert(kept.partition_point(|other| *other < finding), finding);
    if end - first == if finding.origin == Origin::Regex { 1 } else { MAX_PER_RULE } {
        kept.remove(end);
    }
}
