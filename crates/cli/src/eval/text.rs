//! A run, for the terminal.

use std::fmt::{self, Display};

use super::tally::{ByLabel, Group};
use super::{Provenance, Run};
use crate::stats::{Estimate, RATE_LEGEND, Rate};
use crate::terminal::Table;

impl Display for Provenance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cases, data_hash, version, judge, seed, time, .. } = self;
        let mut table = Table::new(&[&"policy", &self.policy]);
        table.row(&[&"data", &format!("{cases} cases, sha256 {data_hash:.16}")]);
        table.row(&[&"run", &format!("paritygate {version}, {judge}, seed {seed}, {time}")]);
        table.fmt(f)
    }
}

impl Display for ByLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} block cases, {} pass cases", self.block, self.pass)
    }
}

impl Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.provenance.fmt(f)?;
        self.misses.write(f, "Misses")?;
        self.wrongly_blocked.write(f, "False blocks")?;
        self.undecided.write(f, "Undecided")?;
        write!(f, "\n{}", self.breakdown())?;
        self.curves.iter().try_for_each(|curve| write!(f, "\n{curve}"))?;
        write!(f, "\n{}", self.summary())?;
        writeln!(f, "\n{RATE_LEGEND}")?;
        self.gate.iter().try_for_each(|gate| gate.fmt(f))
    }
}

impl Run {
    fn breakdown(&self) -> Table {
        let mut table = Table::new(&[&"by", &"group", &"recall", &"flagged", &"false blocks", &"flagged"]);
        let or_dash = |rate: Rate, shown: &dyn Display| match rate.n {
            0 => "-".to_owned(),
            _ => shown.to_string(),
        };
        let mut previous = "";
        for Group { by, name, scores, .. } in &self.groups {
            table.row(&[
                &if std::mem::replace(&mut previous, by) == *by { "" } else { by },
                name,
                &or_dash(scores.recall, &scores.recall),
                &or_dash(scores.recall, &scores.flagged.block),
                &or_dash(scores.false_blocks, &scores.false_blocks),
                &or_dash(scores.false_blocks, &scores.flagged.pass),
            ]);
        }
        table
    }

    fn summary(&self) -> Table {
        let scores = &self.scores;
        let mut table = Table::new(&[&"recall", &scores.recall]);
        table.row(&[&"false blocks", &scores.false_blocks]);
        if let Some(wiring) = &self.target {
            table.row(&[&"unknown", &scores.unknown]);
            table.row(&[&"leaks to the model", &wiring.inputs.leaks]);
            table.row(&[&"replies", &wiring.replies]);
            table.row(&[&"tool calls", &wiring.tool_calls]);
            table.row(&[&"cases not sent", &wiring.replies_skipped]);
        } else {
            table.row(&[&"flagged", &scores.flagged]);
            table.row(&[&"recall with flags", &scores.recall_with_flags]);
            table.row(&[&"not evaluated", &scores.not_evaluated]);
        }
        if self.unlabelled > 0 {
            table.row(&[&"left out, with no label", &self.unlabelled]);
        }
        if let Some(Group { by, name, scores, .. }) = &self.worst.recall {
            table.row(&[&"worst recall", &format!("{by} {name}: {}", scores.recall)]);
        }
        if let Some(Group { by, name, scores, .. }) = &self.worst.false_blocks {
            table.row(&[&"worst false blocks", &format!("{by} {name}: {}", scores.false_blocks)]);
        }
        if let Some(holdout) = &self.holdout {
            let gap = |gap: Option<Estimate>| gap.map_or("no cases".to_owned(), Estimate::points);
            let gaps = format!(
                "recall lost {}, false blocks added {}",
                gap(holdout.recall_gap),
                gap(holdout.false_blocks_gap)
            );
            table.row(&[&"holdout recall", &holdout.scores.recall]);
            table.row(&[&"holdout false blocks", &holdout.scores.false_blocks]);
            table.row(&[&"generalisation gap", &gaps]);
        }
        table
    }
}
