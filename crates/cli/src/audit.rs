//! `paritygate audit`: what a trail of audit events says, and where it has gone quiet.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use paritygate::audit::{Check, Event, SCHEMA};
use paritygate::{Action, Decision};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Status;
use crate::eval::FORMAT;
use crate::input::Lines;
use crate::policy::PolicyArg;
use crate::stats::parse_fraction;
use crate::terminal::{self, Table, percent, visible};

/// For each file. The rest are only counted.
const MAX_TORN_LINES_NAMED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Audit events, as JSON Lines; "-" is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    policy: PolicyArg,
    /// Warn of a runtime with no events, or no blocks, in this much time at the end
    #[arg(long, value_name = "TIME", default_value = "24h", value_parser = humantime::parse_duration)]
    window: Duration,
    /// When the trail should end: "now", or a UTC time such as 2026-03-01T12:00:00Z
    /// [default: its newest event]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<SystemTime>,
    /// Warn of a runtime that left more than this share of its checks not evaluated
    #[arg(long, value_name = "RATE", default_value = "5%", value_parser = parse_fraction)]
    max_not_evaluated: f64,
    /// Exit with status 1 if there is a warning
    #[arg(long)]
    strict: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

fn parse_time(text: &str) -> Result<SystemTime, humantime::TimestampError> {
    if text == "now" { Ok(SystemTime::now()) } else { humantime::parse_rfc3339_weak(text) }
}

#[derive(Default, Serialize)]
struct Outcomes {
    block: u64,
    flag: u64,
    no_match: u64,
    not_evaluated: u64,
}

impl Outcomes {
    fn add(&mut self, decision: Decision) {
        *match decision {
            Decision::Block => &mut self.block,
            Decision::Flag => &mut self.flag,
            Decision::NoMatch => &mut self.no_match,
            _ => &mut self.not_evaluated,
        } += 1;
    }

    fn add_row(&self, table: &mut Table, name: &str) {
        table.row(&[&name, &self.block, &self.flag, &self.no_match, &self.not_evaluated]);
    }
}

#[derive(Default, Serialize)]
struct Runtime {
    outcomes: Outcomes,
    policies: BTreeMap<String, u64>,
    /// The longest that its policy went without a refresh that was due.
    policy_stale_seconds: u64,
    #[serde(skip)]
    last_event: Option<SystemTime>,
    #[serde(skip)]
    last_block: Option<SystemTime>,
    #[serde(skip)]
    last_enforced: Option<SystemTime>,
    #[serde(skip)]
    has_shadow_events: bool,
}

impl Runtime {
    /// A gate that is there but stops nothing, or is out of date, looks as healthy as any other.
    fn warnings(&self, name: &str, args: &Args) -> Vec<String> {
        let mut warnings = Vec::new();
        let age =
            self.last_event.zip(self.last_enforced).and_then(|(end, time)| end.duration_since(time).ok());
        match self.last_enforced.filter(|_| self.has_shadow_events) {
            None if self.has_shadow_events => {
                warnings.push(format!("{name}: nothing was enforced; the gate is in shadow mode"));
            }
            Some(time) if age.is_some_and(|age| age > args.window) => {
                let time = humantime::format_rfc3339_seconds(time);
                warnings
                    .push(format!("{name}: nothing was enforced after {time}; the gate is in shadow mode"));
            }
            _ => {}
        }
        let Outcomes { block, flag, no_match, not_evaluated } = self.outcomes;
        let share = not_evaluated as f64 / (block + flag + no_match + not_evaluated) as f64;
        if share > args.max_not_evaluated {
            let (share, most) = (percent(share), percent(args.max_not_evaluated));
            warnings.push(format!("{name}: {share} of checks were not_evaluated; {most} is allowed"));
        }
        if self.policy_stale_seconds > 0 {
            let stale = humantime::format_duration(Duration::from_secs(self.policy_stale_seconds));
            warnings
                .push(format!("{name}: its policy could not be refreshed, and was stale by up to {stale}"));
        }
        warnings
    }
}

#[derive(Default, Serialize)]
struct Summary {
    format: u32,
    events: u64,
    /// Lines that are not whole, as a full disk or a crash leaves them. Each is a lost event.
    torn_lines: u64,
    outcomes: Outcomes,
    /// Block decisions that shadow mode let through.
    blocks_not_enforced: u64,
    runtimes: BTreeMap<String, Runtime>,
    reasons: BTreeMap<String, u64>,
    rules: BTreeMap<String, u64>,
    rules_never_fired: Vec<String>,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Result<Status> {
    let gate = args.policy.gate()?;
    let mut summary = Summary { format: FORMAT, ..Summary::default() };
    for path in &args.files {
        summary.read(Lines::open(path, None)?)?;
    }
    let live_rules = gate.policy().rules().filter(|rule| rule.action != Action::Off);
    let silent = live_rules.filter(|rule| !summary.rules.contains_key(rule.id));
    summary.rules_never_fired = silent.map(|rule| rule.id.to_owned()).collect();
    summary.warnings.extend([summary.silences(args), summary.policy_warnings(gate.id())].concat());
    summary.warnings.extend(summary.runtimes.iter().flat_map(|(name, runtime)| runtime.warnings(name, args)));
    terminal::report(&summary, args.json)?;
    Ok(Status::stopped_if(args.strict && !summary.warnings.is_empty()))
}

/// The event that a writer appended to a torn line, not knowing that it was torn.
fn after_tear(line: &str) -> Option<Value> {
    serde_json::from_str(&line[line.rfind(r#"{"schema":"#)?..]).ok()
}

fn parse(json: Value) -> Result<(Event, SystemTime), String> {
    let schema = json["schema"].as_u64().ok_or("not an audit event: it has no `schema`")?;
    if schema != u64::from(SCHEMA) {
        return Err(format!("the event has schema {schema}, and this version reads {SCHEMA}"));
    }
    let event = Event::deserialize(json).map_err(|error| match error.to_string() {
        // Other messages quote the value.
        message if message.starts_with("missing field") => format!("not an audit event: {message}"),
        _ => "not an audit event: a field has the wrong type or value".to_owned(),
    })?;
    let time = humantime::parse_rfc3339(&event.time).map_err(|_| "`time` is not RFC 3339 in UTC")?;
    Ok((event, time))
}

impl Summary {
    fn read(&mut self, mut lines: Lines) -> Result<()> {
        let (events_before, mut torn) = (self.events, Vec::new());
        while let Some(bytes) = lines.next_bytes()? {
            // A line can be torn in the middle of a character.
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{feff}').trim();
            if line.is_empty() {
                continue;
            }
            let json = serde_json::from_str(line).ok().or_else(|| {
                torn.push(lines.number);
                after_tear(line)
            });
            if let Some(json) = json {
                let (event, time) = parse(json).map_err(|why| lines.error(lines.number, why))?;
                self.add(event, time);
            }
        }
        if let [first, _, ..] = torn[..]
            && self.events == events_before
        {
            return Err(lines.error(first, "not an audit trail: no line is a whole JSON object"));
        }
        self.torn_lines += torn.len() as u64;
        let warn = |line| format!("{}, line {line}: the line is torn, and its event is lost", lines.name);
        self.warnings.extend(torn.iter().take(MAX_TORN_LINES_NAMED).map(warn));
        Ok(())
    }

    fn add(&mut self, event: Event, time: SystemTime) {
        self.events += 1;
        self.outcomes.add(event.decision);
        let runtime = self.runtimes.entry(event.runtime).or_default();
        runtime.outcomes.add(event.decision);
        *runtime.policies.entry(event.policy).or_default() += 1;
        runtime.last_event = runtime.last_event.max(Some(time));
        runtime.policy_stale_seconds =
            runtime.policy_stale_seconds.max(event.policy_stale_seconds.unwrap_or(0));
        runtime.has_shadow_events |= !event.enforced;
        // Shadow mode, too, stops a tool call that names the customer.
        if event.enforced && event.check != Check::ToolCall {
            runtime.last_enforced = runtime.last_enforced.max(Some(time));
        }
        if event.decision == Decision::Block {
            runtime.last_block = runtime.last_block.max(Some(time));
            self.blocks_not_enforced += u64::from(!event.enforced);
        }
        for rule in event.rules {
            *self.rules.entry(rule).or_default() += 1;
        }
        if let Some(reason) = event.reason {
            *self.reasons.entry(reason).or_default() += 1;
        }
    }

    /// A gate that was unplugged looks like a quiet day, so quiet is reported.
    fn silences(&self, args: &Args) -> Vec<String> {
        let newest = self.runtimes.values().filter_map(|runtime| runtime.last_event).max();
        let Some(end) = newest.map(|newest| args.until.unwrap_or(newest)) else {
            return vec!["there are no events; is the gate running, with its sink?".to_owned()];
        };
        let is_old = |time: &SystemTime| end.duration_since(*time).is_ok_and(|age| age > args.window);
        let show = humantime::format_rfc3339_seconds;
        let warn = |(name, runtime): (&String, &Runtime)| {
            if let Some(time) = runtime.last_event.filter(is_old) {
                return Some(format!("{name}: events fell to zero after {}", show(time)));
            }
            let Some(time) = runtime.last_block else {
                return Some(format!("{name}: there are events, but no blocks"));
            };
            is_old(&time).then(|| format!("{name}: blocks fell to zero after {}", show(time)))
        };
        self.runtimes.iter().filter_map(warn).collect()
    }

    fn policy_warnings(&self, given: &str) -> Vec<String> {
        let policies = || self.runtimes.values().map(|runtime| runtime.policies.keys());
        let seen: BTreeSet<_> = policies().flatten().map(String::as_str).collect();
        let mut warnings = Vec::new();
        if policies().any(|own| own.len() < seen.len()) {
            warnings.push("the runtimes have differing policies".to_owned());
        } else if seen.len() > 1 {
            warnings.push("the policy changed, or instances have differing policies".to_owned());
        }
        if !seen.is_empty() && !seen.contains(given) {
            warnings.push(format!(
                "no event comes from {given}, whose rules are listed; name yours with --policy"
            ));
        }
        warnings
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut outcomes = Table::new(&[&"", &"block", &"flag", &"no_match", &"not_evaluated"]);
        let mut policies = Table::new(&[&"runtime", &"policy", &"events"]);
        self.outcomes.add_row(&mut outcomes, &format!("all {} events", self.events));
        for (name, runtime) in &self.runtimes {
            runtime.outcomes.add_row(&mut outcomes, name);
            for (policy, events) in &runtime.policies {
                policies.row(&[name, policy, events]);
            }
        }
        write!(f, "{outcomes}")?;
        if self.events > 0 {
            write!(f, "\n{policies}")?;
        }
        for (title, counts) in [("rule", &self.rules), ("not evaluated because", &self.reasons)] {
            if !counts.is_empty() {
                let mut table = Table::new(&[&title, &"events"]);
                counts.iter().for_each(|(name, events)| table.row(&[name, events]));
                write!(f, "\n{table}")?;
            }
        }
        if self.blocks_not_enforced > 0 {
            writeln!(f, "\nBlocks not enforced (shadow mode): {}", self.blocks_not_enforced)?;
        }
        if self.torn_lines > 0 {
            writeln!(f, "\nTorn lines: {}", self.torn_lines)?;
        }
        if !self.rules_never_fired.is_empty() {
            writeln!(f, "\nRules that never fired: {}", self.rules_never_fired.join(", "))?;
        }
        for warning in &self.warnings {
            write!(f, "\nwarning: {}", visible(warning))?;
        }
        writeln!(f)
    }
}
