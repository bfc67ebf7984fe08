//! `paritygate eval`: score labelled cases.

mod correct_set;
mod curve;
mod deployment;
mod html;
mod judge;
mod listing;
mod outcome;
mod probes;
mod run;
mod sheet;
mod tally;
mod text;
mod thresholds;

use std::path::PathBuf;

use anyhow::Result;

pub use correct_set::CorrectSet;
pub use judge::converse;
pub use listing::{ListArg, Listed, Listing};
pub use outcome::{Judgement, Outcome};
pub use run::{FORMAT, Provenance, Run, RunArgs, Runner};
pub use thresholds::{Gating, Thresholds};

use crate::output::Spreadsheet;
use crate::{Status, input, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Cases that the policy was not tuned on; prints the generalisation gap. May be repeated
    #[arg(long, value_name = "FILE")]
    holdout: Vec<PathBuf>,
    /// Write a self-contained report for people
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write every case with its outcome, for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print the result as JSON; saved to a file, that is a baseline for `compare`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    list: ListArg,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    thresholds: Thresholds,
}

pub fn run(args: &Args) -> Result<Status> {
    let inputs: Vec<_> = args.run.inputs().chain(&args.holdout).collect();
    let create = |path: &PathBuf| input::create(path, inputs.iter().copied());
    let mut runner = Runner::new(&args.run, &inputs)?;
    let page = args.html.as_ref().map(create).transpose()?;
    let mut sheet =
        args.csv.as_ref().map(|path| Spreadsheet::new(create(path)?, &sheet::HEADER)).transpose()?;
    let mut add_to_sheet = |case: &_, judgement: &_| match &mut sheet {
        Some(sheet) => sheet.add(&sheet::row(case, judgement)),
        None => Ok(()),
    };

    let limit = args.list.limit(args.json || page.is_some());
    let mut run = runner.score(&args.run.files, limit, &mut add_to_sheet)?;
    if !args.holdout.is_empty() {
        run.add_holdout(runner.score(&args.holdout, 0, &mut add_to_sheet)?);
    }
    run.gate = args.thresholds.judge(&run);

    sheet.map(Spreadsheet::finish).transpose()?;
    page.map(|file| html::write(&run, file)).transpose()?;
    terminal::report(&run, args.json)?;
    Ok(Status::stopped_if(run.gate.as_ref().is_some_and(|gate| !gate.passed)))
}
