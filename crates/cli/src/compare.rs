//! `paritygate compare`: a run against a saved baseline, case by case.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Status;
use crate::eval::{CorrectSet, FORMAT, Gating, ListArg, Listing, Provenance, RunArgs, Runner, Thresholds};
use crate::input::{Label, Lines};
use crate::stats::{RATE_LEGEND, Rate, mcnemar};
use crate::terminal::{self, Table, visible};

const SIGNIFICANCE: f64 = 0.05;

#[derive(clap::Args)]
pub struct Args {
    /// The saved output of `paritygate eval --json` on the same cases
    baseline: PathBuf,
    /// Print the comparison as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    list: ListArg,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    thresholds: Thresholds,
    /// Fail if more than N cases got worse, however many got better
    #[arg(long, value_name = "N", help_heading = "Gates")]
    max_worse: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Baseline {
    policy: String,
    time: String,
    cases: u64,
    data_hash: String,
    recall: Rate,
    false_blocks: Rate,
    #[serde(skip_serializing)]
    correct_set: CorrectSet,
}

impl Baseline {
    fn read(path: &Path) -> Result<Self> {
        let advice = "save one with `paritygate eval FILE... --json > BASELINE`";
        let mut lines = Lines::open(path, None).with_context(|| format!("no baseline; {advice}"))?;
        let mut text = String::new();
        while let Some(line) = lines.next()? {
            text += &line;
        }
        let not_one = || anyhow!("{} is not a baseline; {advice}", path.display());
        let json: Value = serde_json::from_str(&text).map_err(|_| not_one())?;
        let format = json["format"].as_u64().ok_or_else(not_one)?;
        ensure!(
            format == u64::from(FORMAT),
            "the baseline has format {format}, and this version reads format {FORMAT}"
        );
        let baseline = Self::deserialize(json).map_err(|_| not_one())?;
        ensure!(
            baseline.correct_set.has_room_for(baseline.cases),
            "the baseline does not cover its own cases; {advice}"
        );
        Ok(baseline)
    }
}

/// How the cases of one label moved.
#[derive(Serialize)]
struct Change {
    now: Rate,
    better: Listing,
    worse: Listing,
    p_value: f64,
}

impl Change {
    fn new(now: Rate, [better, worse]: [Listing; 2]) -> Self {
        let p_value = mcnemar(better.total, worse.total);
        Self { now, better, worse, p_value }
    }
}

#[derive(Serialize)]
struct Comparison {
    #[serde(flatten)]
    provenance: Provenance,
    baseline: Baseline,
    gate: Gating,
    recall: Change,
    false_blocks: Change,
}

pub fn run(args: &Args) -> Result<Status> {
    let baseline = Baseline::read(&args.baseline)?;
    let inputs: Vec<_> = args.run.inputs().chain([&args.baseline]).collect();
    let new_flips = || [args.list.limit(args.json); 2].map(Listing::new);
    let (mut block_flips, mut pass_flips) = (new_flips(), new_flips());
    let mut position = 0;
    let run = Runner::new(&args.run, &inputs)?.score(&args.run.files, 0, |case, judgement| {
        let correct = judgement.is_correct(case);
        if correct != baseline.correct_set.contains(position) {
            let should_block = case.expect == Label::Block;
            let [better, worse] = if should_block { &mut block_flips } else { &mut pass_flips };
            if correct { better } else { worse }.add(case, judgement);
        }
        position += 1;
        Ok(())
    })?;
    ensure!(
        run.provenance.data_hash == baseline.data_hash,
        "the data differ: the baseline has {} cases (sha256 {:.16}) and this run has {} ({:.16}); \
         give the same cases in the same order, or save a new baseline",
        baseline.cases,
        visible(&baseline.data_hash),
        run.provenance.cases,
        run.provenance.data_hash
    );

    let recall = Change::new(run.scores.recall, block_flips);
    let false_blocks = Change::new(run.scores.false_blocks, pass_flips);
    let mut failures = args.thresholds.failures(&run);
    for (what, change) in [("recall fell", &recall), ("false blocks rose", &false_blocks)] {
        if change.worse.total > change.better.total && change.p_value < SIGNIFICANCE {
            failures.push(format!("{what} by more than chance (p = {})", p_value(change)));
        }
    }
    let worse = recall.worse.total + false_blocks.worse.total;
    if let Some(most) = args.max_worse.filter(|&most| worse > most) {
        failures.push(format!("cases that got worse: {worse}; at most {most} may"));
    }
    let gate = Gating::of(&run, failures);
    let comparison = Comparison { provenance: run.provenance, baseline, gate, recall, false_blocks };
    terminal::report(&comparison, args.json)?;
    Ok(Status::stopped_if(!comparison.gate.passed))
}

fn p_value(change: &Change) -> String {
    match change.p_value {
        p if p < 0.0001 => format!("{p:.1e}"),
        p => format!("{p:.4}"),
    }
}

impl Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { baseline, recall, false_blocks, .. } = self;
        self.provenance.fmt(f)?;
        writeln!(f, "against {}, {}", visible(&baseline.policy), visible(&baseline.time))?;
        recall.worse.write(f, "Newly missed")?;
        false_blocks.worse.write(f, "Newly blocked in error")?;
        recall.better.write(f, "Newly caught")?;
        false_blocks.better.write(f, "No longer blocked in error")?;
        let mut table = Table::new(&[&"", &"baseline", &"now", &"better", &"worse", &"McNemar p"]);
        for (name, before, change) in
            [("recall", baseline.recall, recall), ("false blocks", baseline.false_blocks, false_blocks)]
        {
            let (better, worse) = (change.better.total, change.worse.total);
            table.row(&[&name, &before, &change.now, &better, &worse, &p_value(change)]);
        }
        write!(f, "\n{table}\n{RATE_LEGEND}\n{}", self.gate)
    }
}
