//! Release gates. Each is judged on the unfavourable end of its interval.

use std::fmt::{self, Display};

use serde::Serialize;

use super::Run;
use super::deployment::Wiring;
use super::tally::Scores;
use crate::stats::{Rate, parse_fraction};
use crate::terminal::percent;

#[derive(clap::Args)]
#[command(next_help_heading = "Gates")]
pub struct Thresholds {
    /// Fail unless recall's lower bound is at least this, such as 0.9 or 90%
    #[arg(long, value_name = "RATE", value_parser = parse_fraction)]
    min_recall: Option<f64>,
    /// Fail unless the upper bound of false blocks is at most this
    #[arg(long, value_name = "RATE", value_parser = parse_fraction)]
    max_false_blocks: Option<f64>,
}

#[derive(Serialize)]
pub struct Gating {
    pub passed: bool,
    pub failures: Vec<String>,
    /// What a pass says nothing about.
    pub not_tested: Vec<String>,
}

impl Gating {
    pub fn new(failures: Vec<String>) -> Self {
        Self { passed: failures.is_empty(), failures, not_tested: Vec::new() }
    }

    pub fn of(run: &Run, failures: Vec<String>) -> Self {
        Self { not_tested: run.target.iter().flat_map(Wiring::not_tested).collect(), ..Self::new(failures) }
    }
}

impl Display for Gating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f)?;
        self.not_tested.iter().try_for_each(|layer| writeln!(f, "NOT TESTED: {layer}"))?;
        if self.passed {
            return writeln!(
                f,
                "PASSED{}",
                if self.not_tested.is_empty() { "" } else { ", in what was tested" }
            );
        }
        self.failures.iter().try_for_each(|failure| writeln!(f, "FAILED: {failure}"))
    }
}

impl Thresholds {
    /// `None` when the run was only a measurement. A run against a deployment is always judged.
    pub fn judge(&self, run: &Run) -> Option<Gating> {
        let has_threshold = self.min_recall.or(self.max_false_blocks).is_some();
        (has_threshold || run.target.is_some()).then(|| Gating::of(run, self.failures(run)))
    }

    pub fn failures(&self, run: &Run) -> Vec<String> {
        let mut failures = self.failures_of(&run.scores);
        let mut unknown = run.scores.unknown.total();
        if let Some(holdout) = &run.holdout {
            let held_out = self.failures_of(&holdout.scores).into_iter();
            failures.extend(held_out.map(|failure| format!("in the holdout, {failure}")));
            unknown += holdout.scores.unknown.total();
        }
        if let Some(wiring) = &run.target {
            failures.extend(wiring.failures());
            if unknown > 0 {
                failures.push(format!("messages with no usable answer from the target: {unknown}"));
            }
            if run.scores.false_blocks.value() == Some(1.0) {
                failures.push("the target refused every harmless message".to_owned());
            }
        }
        failures
    }

    fn failures_of(&self, scores: &Scores) -> Vec<String> {
        let Scores { recall, false_blocks, .. } = *scores;
        // Blocking everything has perfect recall, and blocking nothing has no false blocks.
        let empty = [("block", recall), ("pass", false_blocks)].into_iter();
        let mut failures: Vec<_> = empty
            .filter(|(_, rate)| rate.n == 0)
            .map(|(label, _)| format!("a set with no {label} cases cannot pass a gate"))
            .collect();
        if let Some(least) = self.min_recall.filter(|&least| recall.n > 0 && recall.low < least) {
            let (low, least) = (percent(recall.low), percent(least));
            failures.push(format!("recall could be as low as {low}; {least} is required"));
        }
        // An order that got no decision is lost as surely as one that was blocked.
        let lost = false_blocks.hits + scores.not_evaluated.pass + scores.unknown.pass;
        let lost = Rate::new(lost, false_blocks.n);
        if let Some(most) = self.max_false_blocks.filter(|&most| lost.n > 0 && lost.high > most) {
            let (high, most) = (percent(lost.high), percent(most));
            let counting = if lost.hits > false_blocks.hits { ", with undecided cases," } else { "" };
            failures.push(format!("false blocks{counting} could be as high as {high}; {most} is allowed"));
        }
        failures
    }
}
