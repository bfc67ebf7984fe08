//! The learned tier's scores and thresholds, for tools that explain and tune it.

use super::{Gate, Stage};
use crate::engine::{MAX_SCAN_BYTES, Scanner, Side, head};

/// The scores from which a gate's learned tier acts on one side's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Thresholds {
    /// [`Stage::Scorer`] or [`Stage::Model`].
    pub stage: Stage,
    /// The lowest score that is flagged.
    pub flag: i32,
    /// The lowest score that is blocked.
    pub block: i32,
}

impl Gate {
    /// Those in force: the policy's, or else the tier's own. `None` with neither scorer nor model.
    pub fn thresholds(&self, side: Side) -> Option<Thresholds> {
        let engine = self.policy.engine();
        let (stage, (flag, block)) = match self.model() {
            Some(model) => (Stage::Model, model.thresholds(side, engine.tables.model_limits.of(side))),
            None => {
                let own = engine.weights.as_ref()?.grade(side);
                (Stage::Scorer, engine.tables.scorer_limits.of(side).over(own.flag, own.block))
            }
        };
        Some(Thresholds { stage, flag, block })
    }

    /// The highest score that the scorer or the model gives to any part of a text, however low it is
    /// and whatever the rules say. `None` if nothing was scored. It is no verdict: use [`Gate::check`].
    pub fn score(&self, side: Side, text: &str) -> Option<i32> {
        Scanner::highest_score(self.policy.engine(), side, head(text, MAX_SCAN_BYTES), self.work(side))
    }
}
