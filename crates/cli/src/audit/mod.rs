//! `paritygate audit`: what a trail of audit events says, and where it has gone quiet.

mod runtime;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use paritygate::audit::{Event, SCHEMA};
use paritygate::{Action, Decision};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::runtime::{Outcomes, Runtime};
use crate::Status;
use crate::eval::FORMAT;
use crate::input::Lines;
use crate::policy::PolicyArg;
use crate::stats::parse_fraction;
use crate::terminal::{self, Table, visible};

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

impl Args {
    fn is_before_window(&self, time: SystemTime, end: SystemTime) -> bool {
        end.duration_since(time).is_ok_and(|age| age > self.window)
    }
}

fn parse_time(text: &str) -> Result<SystemTime, humantime::TimestampError> {
    if text == "now" { Ok(SystemTime::now()) } else { humantime::parse_rfc3339_weak(text) }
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
    for (name, runtime) in &summary.runtimes {
        summary.warnings.extend(runtime.warnings(args).iter().map(|warning| format!("{name}: {warning}")));
    }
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
        self.runtimes.entry(event.runtime.clone()).or_default().add(&event, time);
        self.blocks_not_enforced += u64::from(event.decision == Decision::Block && !event.enforced);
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
        let is_old = |time: &SystemTime| args.is_before_window(*time, end);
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
        let newest: BTreeSet<_> = self.runtimes.values().filter_map(Runtime::newest_policy).collect();
        let mut warnings = Vec::new();
        if newest.len() > 1 {
            warnings.push("the runtimes have differing policies".to_owned());
        }
        if !newest.is_empty() && !self.runtimes.values().any(|runtime| runtime.policies.contains_key(given)) {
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
