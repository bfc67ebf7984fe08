//! What recall and false blocks would be at other thresholds of the scorer or the model.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use paritygate::{Gate, Side, Stage, Verdict};
use serde::Serialize;

use super::tally::ByLabel;
use crate::input::Case;
use crate::stats::Rate;
use crate::terminal::Table;

/// From the threshold in force. Sixteen points are one unit of log-odds.
const OFFSETS: [i32; 9] = [-48, -32, -16, -8, 0, 8, 16, 32, 48];

/// For each side, how many cases are blocked up to each threshold, and no further.
#[derive(Default)]
pub struct Scores([BTreeMap<i32, ByLabel>; 2]);

impl Scores {
    /// Takes a text that was checked alone. In a conversation, more than its score decides.
    pub fn add(&mut self, gate: &Gate, case: &Case, verdict: &Verdict) {
        let Some(thresholds) = gate.thresholds(case.side) else { return };
        let score = match verdict.decided_by() {
            Some(stage) if verdict.blocked() && stage != thresholds.stage => Some(i32::MAX),
            _ if verdict.reason().is_some() => None,
            _ => gate.score(case.side, &case.text).max(verdict.score()),
        };
        let counts = &mut self.0[usize::from(case.side == Side::Reply)];
        counts.entry(score.unwrap_or(i32::MIN)).or_default().add(case.expect);
    }

    pub fn curves(&self, gate: &Gate) -> Vec<Curve> {
        let curve = |(side, counts): (Side, &BTreeMap<i32, ByLabel>)| {
            let now = gate.thresholds(side).filter(|_| !counts.is_empty())?;
            let rate = |block: i32, count: fn(&ByLabel) -> u64| {
                let blocked = counts.range(block..).map(|(_, cases)| count(cases));
                Rate::new(blocked.sum(), counts.values().map(count).sum())
            };
            let points = OFFSETS.map(|offset| now.block + offset).map(|block| Point {
                block,
                recall: rate(block, |cases| cases.block),
                false_blocks: rate(block, |cases| cases.pass),
            });
            Some(Curve { stage: now.stage, side, block: now.block, points })
        };
        [Side::Input, Side::Reply].into_iter().zip(&self.0).filter_map(curve).collect()
    }
}

#[derive(Serialize)]
pub struct Curve {
    stage: Stage,
    side: Side,
    /// The threshold in force.
    block: i32,
    pub points: [Point; OFFSETS.len()],
}

#[derive(Serialize)]
pub struct Point {
    pub block: i32,
    pub recall: Rate,
    pub false_blocks: Rate,
}

impl Display for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = format!("[thresholds.{}.{}]", self.stage, self.side);
        let mut table = Table::new(&[&key, &"recall", &"false blocks"]);
        for Point { block, recall, false_blocks } in &self.points {
            let now = if *block == self.block { " (now)" } else { "" };
            table.row(&[&format!("block = {block}{now}"), recall, false_blocks]);
        }
        table.fmt(f)
    }
}
