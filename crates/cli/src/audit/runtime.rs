//! The events of one runtime, and what is wrong with it in the window at their end.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use humantime::{format_duration, format_rfc3339_seconds};
use paritygate::Decision;
use paritygate::audit::{Check, Event};
use serde::Serialize;

use super::Args;
use crate::terminal::{Table, percent};

/// While a change reaches every instance, old and new run side by side.
const ROLLOUT: Duration = Duration::from_secs(15 * 60);

#[derive(Default, Serialize)]
pub struct Outcomes {
    block: u64,
    flag: u64,
    no_match: u64,
    not_evaluated: u64,
}

impl Outcomes {
    pub fn add(&mut self, decision: Decision) {
        *match decision {
            Decision::Block => &mut self.block,
            Decision::Flag => &mut self.flag,
            Decision::NoMatch => &mut self.no_match,
            _ => &mut self.not_evaluated,
        } += 1;
    }

    pub fn add_row(&self, table: &mut Table, name: &str) {
        table.row(&[&name, &self.block, &self.flag, &self.no_match, &self.not_evaluated]);
    }
}

/// The first and the last time that something was seen.
#[derive(Clone, Copy)]
struct Period {
    first: SystemTime,
    last: SystemTime,
}

impl Period {
    fn with(earlier: Option<Self>, time: SystemTime) -> Self {
        let Self { first, last } = earlier.unwrap_or(Self { first: time, last: time });
        Self { first: first.min(time), last: last.max(time) }
    }

    /// Whether it went on after `newer` should have replaced it everywhere.
    fn outlasts(self, newer: Self) -> bool {
        self.last > newer.last.min(newer.first + ROLLOUT)
    }
}

#[derive(Default, Serialize)]
pub struct Runtime {
    pub outcomes: Outcomes,
    pub policies: BTreeMap<String, u64>,
    /// The longest that its policy went without a refresh that was due.
    policy_stale_seconds: u64,
    #[serde(skip)]
    pub last_event: Option<SystemTime>,
    #[serde(skip)]
    pub last_block: Option<SystemTime>,
    #[serde(skip)]
    last_stale: Option<SystemTime>,
    #[serde(skip)]
    enforced: Option<Period>,
    #[serde(skip)]
    in_shadow: Option<Period>,
    #[serde(skip)]
    in_force: BTreeMap<String, Period>,
}

impl Runtime {
    pub fn add(&mut self, event: &Event, time: SystemTime) {
        self.outcomes.add(event.decision);
        *self.policies.entry(event.policy.clone()).or_default() += 1;
        let in_force = Period::with(self.in_force.get(&event.policy).copied(), time);
        self.in_force.insert(event.policy.clone(), in_force);
        self.last_event = self.last_event.max(Some(time));
        if let Some(seconds) = event.policy_stale_seconds.filter(|seconds| *seconds > 0) {
            self.policy_stale_seconds = self.policy_stale_seconds.max(seconds);
            self.last_stale = self.last_stale.max(Some(time));
        }
        // Shadow mode, too, stops a tool call that names the customer.
        if !event.enforced {
            self.in_shadow = Some(Period::with(self.in_shadow, time));
        } else if event.check != Check::ToolCall {
            self.enforced = Some(Period::with(self.enforced, time));
        }
        if event.decision == Decision::Block {
            self.last_block = self.last_block.max(Some(time));
        }
    }

    pub fn newest_policy(&self) -> Option<&str> {
        self.in_force.iter().max_by_key(|(_, period)| period.last).map(|(policy, _)| policy.as_str())
    }

    /// A gate that is there but stops nothing, or is out of date, looks as healthy as any other.
    pub fn warnings(&self, args: &Args) -> Vec<String> {
        let is_recent = |time| !self.last_event.is_some_and(|end| args.is_before_window(time, end));
        let mut warnings = Vec::new();
        match (self.in_shadow, self.enforced) {
            (Some(_), None) => warnings.push("nothing was enforced; the gate is in shadow mode".to_owned()),
            (Some(shadow), Some(enforced)) if shadow.last > enforced.last => {
                let time = format_rfc3339_seconds(enforced.last);
                warnings.push(format!("nothing was enforced after {time}; the gate is in shadow mode"));
            }
            (Some(shadow), Some(enforced)) if shadow.outlasts(enforced) && is_recent(shadow.last) => {
                let time = format_rfc3339_seconds(shadow.last);
                warnings.push(format!("an instance was in shadow mode at {time}"));
            }
            _ => {}
        }
        let Outcomes { block, flag, no_match, not_evaluated } = self.outcomes;
        let share = not_evaluated as f64 / (block + flag + no_match + not_evaluated) as f64;
        if share > args.max_not_evaluated {
            let (share, most) = (percent(share), percent(args.max_not_evaluated));
            warnings.push(format!("{share} of checks were not_evaluated; {most} is allowed"));
        }
        if self.last_stale.is_some_and(is_recent) {
            let stale = format_duration(Duration::from_secs(self.policy_stale_seconds));
            warnings.push(format!("its policy could not be refreshed, and was stale by up to {stale}"));
        }
        let recent = || self.in_force.iter().filter(|(_, period)| is_recent(period.last));
        let lingers = |(policy, old): (&String, &Period)| {
            recent().any(|(other, new)| other != policy && old.first <= new.first && old.outlasts(*new))
        };
        if recent().any(lingers) {
            warnings.push("its instances have differing policies, or one was rolled back".to_owned());
        }
        warnings
    }
}
