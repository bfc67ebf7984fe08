//! A policy's `[thresholds]`. The scorer and a model have scales of their own, so each has its table.

use serde::Deserialize;

use super::Compiler;
use super::diagnostic::Problem;
use super::document::At;
use crate::engine::tables::{Limits, SideLimits};

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Thresholds {
    /// For the built-in scorer.
    scorer: TierThresholds,
    /// For a model in its place.
    model: TierThresholds,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct TierThresholds {
    /// For what customers write.
    input: SideThresholds,
    /// For what the assistant answers.
    reply: SideThresholds,
}

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
struct SideThresholds {
    /// The lowest score that is flagged. It is at most `block`.
    flag: Option<At<i32>>,
    /// The lowest score that is blocked.
    block: Option<At<i32>>,
}

impl Compiler {
    pub(super) fn add_thresholds(&mut self, Thresholds { scorer, model }: &Thresholds) {
        self.tables.scorer_limits = self.tier_limits(scorer, self.tables.scorer_limits);
        self.tables.model_limits = self.tier_limits(model, self.tables.model_limits);
        let mut given =
            [&scorer.input, &scorer.reply].into_iter().flat_map(|side| side.flag.iter().chain(&side.block));
        if let Some(unused) = given.next().filter(|_| !self.tables.scorer) {
            let message = "this policy has no scorer, so its thresholds do nothing";
            let remedy = "drop them; a model's go under [thresholds.model]";
            self.problems.push(Problem::warning("unused_threshold", message, remedy).at(unused.span()));
        }
    }

    fn tier_limits(&mut self, tier: &TierThresholds, inherited: SideLimits) -> SideLimits {
        SideLimits {
            input: self.limits(&tier.input, inherited.input),
            reply: self.limits(&tier.reply, inherited.reply),
        }
    }

    fn limits(&mut self, SideThresholds { flag, block }: &SideThresholds, inherited: Limits) -> Limits {
        if let (Some(flag), Some(block)) = (flag, block)
            && flag.get_ref() > block.get_ref()
        {
            let problem = Problem::error(
                "bad_value",
                "`flag` is above `block`",
                "a text is flagged before it is blocked: lower `flag`",
            );
            self.problems.push(problem.at(flag.span()));
        }
        let value = |given: &Option<At<i32>>| given.as_ref().map(|given| *given.get_ref());
        Limits { flag: value(flag).or(inherited.flag), block: value(block).or(inherited.block) }
    }
}
