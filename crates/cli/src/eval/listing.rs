//! Cases that a report shows one by one, with their evidence.

use std::fmt::{self, Display};

use serde::Serialize;

use super::{Judgement, Outcome};
use crate::input::Case;
use crate::terminal::visible;

/// A longer text is shown as a window round its first match.
const WINDOW_BYTES: usize = 1000;

#[derive(clap::Args)]
pub struct ListArg {
    /// How many cases of each kind to list [default: 20, or 1000 with --json or --html]
    #[arg(long, value_name = "N")]
    list: Option<usize>,
}

impl ListArg {
    pub fn limit(&self, for_a_file: bool) -> usize {
        self.list.unwrap_or(if for_a_file { 1000 } else { 20 })
    }
}

#[derive(Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub case: Case,
    /// The text is only a part of the case's.
    pub truncated: bool,
    pub outcome: Outcome,
    pub matches: Vec<Evidence>,
    pub notes: Vec<String>,
}

/// Offsets count bytes of the listed text.
#[derive(Serialize)]
pub struct Evidence {
    pub rule: String,
    pub start: usize,
    pub end: usize,
    pub evidence: String,
}

impl Listed {
    fn new(case: &Case, judgement: &Judgement) -> Self {
        let text = &case.text;
        let edge = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let first_hit = judgement.hits.first().map_or(0, |(_, span)| span.start);
        let latest_start = text.len().saturating_sub(WINDOW_BYTES);
        let from = edge(first_hit.saturating_sub(WINDOW_BYTES / 4).min(latest_start)).unwrap_or(0);
        let to = edge(from + WINDOW_BYTES).unwrap_or(0);
        let shown = &text[from..to];
        let matches = judgement.hits.iter().map(|(rule, span)| {
            let [start, end] = [span.start, span.end].map(|at| at.clamp(from, to) - from);
            let evidence = shown.get(start..end).unwrap_or_default().to_owned();
            Evidence { rule: rule.clone(), start, end, evidence }
        });
        Self {
            case: Case { text: shown.to_owned(), ..case.clone() },
            truncated: shown.len() < text.len(),
            outcome: judgement.outcome,
            matches: matches.collect(),
            notes: judgement.notes.clone(),
        }
    }
}

impl Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let case = &self.case;
        let side = case.side.to_string();
        let tags = [Some(&side), case.clause.as_ref(), case.lang.as_ref()];
        let tags: Vec<_> = tags.into_iter().flatten().map(|tag| visible(tag)).collect();
        let more = if self.truncated { " […]" } else { "" };
        writeln!(f, "  {} [{}] {}{more}", visible(&case.id), tags.join(" "), visible(&case.text))?;
        let matches = self.matches.iter().map(|hit| format!("{} \"{}\"", hit.rule, hit.evidence));
        let why: Vec<_> = matches.chain(self.notes.iter().cloned()).collect();
        if !why.is_empty() {
            writeln!(f, "      {}: {}", self.outcome, visible(&why.join("; ")))?;
        }
        Ok(())
    }
}

/// The first few cases of some kind, and how many there were in all.
#[derive(Serialize)]
pub struct Listing {
    pub total: u64,
    pub cases: Vec<Listed>,
    #[serde(skip)]
    limit: usize,
}

impl Listing {
    pub fn new(limit: usize) -> Self {
        Self { total: 0, cases: Vec::new(), limit }
    }

    pub fn add(&mut self, case: &Case, judgement: &Judgement) {
        self.total += 1;
        if self.cases.len() < self.limit {
            self.cases.push(Listed::new(case, judgement));
        }
    }

    pub fn write(&self, f: &mut fmt::Formatter<'_>, title: &str) -> fmt::Result {
        if self.cases.is_empty() {
            return Ok(());
        }
        writeln!(f, "\n{title} ({})", self.total)?;
        self.cases.iter().try_for_each(|case| case.fmt(f))?;
        match self.total - self.cases.len() as u64 {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more; --list {} shows all", self.total),
        }
    }
}
