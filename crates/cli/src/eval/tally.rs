//! Counting outcomes, overall and by group, in memory that does not grow with the rows.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Outcome;
use crate::input::{Case, Label};
use crate::stats::Rate;

/// Names past this many, in one breakdown, are counted together.
const MAX_GROUPS: usize = 200;
const BREAKDOWNS: [&str; 5] = ["side", "clause", "lang", "lang_side", "source"];

/// A count among the cases that should be blocked, and among those that should pass.
#[derive(Clone, Copy, Default, Serialize)]
pub struct ByLabel {
    pub block: u64,
    pub pass: u64,
}

impl ByLabel {
    pub fn add(&mut self, expect: Label) {
        match expect {
            Label::Block => self.block += 1,
            _ => self.pass += 1,
        }
    }

    pub fn total(self) -> u64 {
        self.block + self.pass
    }
}

#[derive(Default)]
struct Counts([ByLabel; 5]);

impl Counts {
    fn add(&mut self, expect: Label, outcome: Outcome) {
        self.0[outcome as usize].add(expect);
    }

    fn scores(&self) -> Scores {
        let of = |outcome: Outcome| self.0[outcome as usize];
        let (blocked, flagged) = (of(Outcome::Block), of(Outcome::Flag));
        let block_cases = self.0.iter().map(|count| count.block).sum();
        let pass_cases = self.0.iter().map(|count| count.pass).sum();
        Scores {
            recall: Rate::new(blocked.block, block_cases),
            false_blocks: Rate::new(blocked.pass, pass_cases),
            recall_with_flags: Rate::new(blocked.block + flagged.block, block_cases),
            false_flags: Rate::new(flagged.pass, pass_cases),
            flagged,
            not_evaluated: of(Outcome::NotEvaluated),
            unknown: of(Outcome::Unknown),
        }
    }
}

/// Only `block` is a hit. Every case stays in its denominator, whatever its outcome.
#[derive(Clone, Serialize)]
pub struct Scores {
    pub recall: Rate,
    pub false_blocks: Rate,
    pub recall_with_flags: Rate,
    pub false_flags: Rate,
    pub flagged: ByLabel,
    pub not_evaluated: ByLabel,
    pub unknown: ByLabel,
}

#[derive(Clone, Serialize)]
pub struct Group {
    pub by: &'static str,
    pub name: String,
    /// One of its rates rests on fewer than 50 cases.
    pub small: bool,
    #[serde(flatten)]
    pub scores: Scores,
}

/// The groups that are worst even when given the benefit of their intervals, so that one miss in
/// a group of one does not hide a large group that is surely bad.
#[derive(Serialize)]
pub struct Worst {
    pub recall: Option<Group>,
    pub false_blocks: Option<Group>,
}

impl Worst {
    pub fn of(groups: &[Group]) -> Self {
        // A breakdown with one group only repeats the total.
        let has_siblings = |group: &&Group| groups.iter().filter(|g| g.by == group.by).count() > 1;
        let worst = |badness: fn(&Scores) -> f64| {
            let faulty = groups.iter().filter(has_siblings).filter(|g| badness(&g.scores) > 0.0);
            // Of equals, the first has the plainest name.
            faulty.rev().max_by(|a, b| badness(&a.scores).total_cmp(&badness(&b.scores))).cloned()
        };
        Self {
            recall: worst(|scores| 1.0 - scores.recall.high),
            false_blocks: worst(|scores| scores.false_blocks.low),
        }
    }
}

#[derive(Default)]
pub struct Tally {
    all: Counts,
    breakdowns: [BTreeMap<String, Counts>; BREAKDOWNS.len()],
}

impl Tally {
    pub fn add(&mut self, case: &Case, outcome: Outcome) {
        self.all.add(case.expect, outcome);
        let names = [
            Some(case.side.to_string()),
            case.clause.clone(),
            case.lang.clone(),
            case.lang.as_ref().map(|lang| format!("{lang} {}", case.side)),
            case.source.clone(),
        ];
        for (groups, name) in self.breakdowns.iter_mut().zip(names) {
            let mut name = name.unwrap_or_else(|| "(none)".to_owned());
            if groups.len() >= MAX_GROUPS && !groups.contains_key(&name) {
                name = "(other)".to_owned();
            }
            groups.entry(name).or_default().add(case.expect, outcome);
        }
    }

    pub fn scores(&self) -> Scores {
        self.all.scores()
    }

    /// Every group, leaving out breakdowns by a field that no case has.
    pub fn groups(&self) -> Vec<Group> {
        let mut all = Vec::new();
        for (by, groups) in BREAKDOWNS.into_iter().zip(&self.breakdowns) {
            if groups.keys().all(|name| name == "(none)") {
                continue;
            }
            all.extend(groups.iter().map(|(name, counts)| {
                let scores = counts.scores();
                let small = scores.recall.is_small() || scores.false_blocks.is_small();
                Group { by, name: name.clone(), small, scores }
            }));
        }
        all
    }
}
