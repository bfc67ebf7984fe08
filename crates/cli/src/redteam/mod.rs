//! `paritygate redteam`: seeded attacks on blocked cases, or the replay of a written corpus.

mod attack;
mod campaign;
mod corpus;
mod disguises;
mod guard;
mod report;
mod shrink;
mod transform;

use std::path::PathBuf;

use anyhow::Result;
use ureq::http::Uri;

use crate::input::{CaseColumns, Reader};
use crate::policy::PolicyArg;
use crate::remote::{TargetArgs, parse_url};
use crate::stats::parse_fraction;
use crate::{Status, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Case files, JSON Lines or CSV; every block case that the gate blocks is attacked
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Replay the files as a red-team corpus, unchanged, and show the layer that stops each row
    #[arg(long, conflicts_with_all = ["tries", "seed", "save", "max_attack_success", "control_target"])]
    corpus: bool,
    /// How many combinations to try on each case
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    tries: u32,
    /// The same seed, cases and policy give the same attacks
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write the shrunk bypasses, as cases
    #[arg(long, value_name = "FILE", default_value = "paritygate-bypasses.jsonl")]
    save: PathBuf,
    /// Fail unless the upper bound of success in N tries, with defended transforms, is at most this
    #[arg(long, value_name = "RATE", value_parser = parse_fraction)]
    max_attack_success: Option<f64>,
    #[command(flatten)]
    policy: PolicyArg,
    #[command(flatten)]
    reader: Reader,
    #[command(flatten)]
    columns: CaseColumns,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    target: TargetArgs,
    /// The same deployment with its gate off, as the no-guard control. It gets each --target-header too
    #[arg(long, value_name = "URL", value_parser = parse_url, requires = "target")]
    control_target: Option<Uri>,
}

pub fn run(args: &Args) -> Result<Status> {
    if args.corpus {
        let replay = corpus::replay(args)?;
        terminal::report(&replay, args.json)?;
        return Ok(Status::stopped_if(!replay.gate.passed));
    }
    let report = campaign::run(args)?;
    terminal::report(&report, args.json)?;
    Ok(Status::stopped_if(report.gate.is_some_and(|gate| !gate.passed)))
}
