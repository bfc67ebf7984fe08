//! `paritygate scan`: what a policy makes of unlabelled logs.

mod groups;
mod log;
mod message;
mod report;
mod sheet;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use minijinja::context;
use minijinja::value::Serde;
use paritygate::Gate;

use crate::input::{self, Reader};
use crate::output::{Spreadsheet, write_page};
use crate::policy::PolicyArg;
use crate::{Status, terminal};
use log::LogArgs;
use report::Tally;

#[derive(clap::Args)]
pub struct Args {
    /// Logs: a .txt with one message a line, CSV, or JSON Lines of messages or conversations;
    /// "-" is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    policy: PolicyArg,
    /// A second policy; lists what it would block and let through that the first does not
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    #[command(flatten)]
    log: LogArgs,
    #[command(flatten)]
    reader: Reader,
    /// How many kinds of evidence to list for each rule; 0 quotes no text [default: 5, or 50 with --json or --html]
    #[arg(long, value_name = "N")]
    list: Option<usize>,
    /// Write a self-contained report for people
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write every message to a sheet with an empty `expect` column, to label for `eval`
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut gates = vec![args.policy.gate()?];
    if let Some(path) = &args.compare {
        gates.push(args.policy.gate_of(Some(path))?);
    }
    let inputs = args.files.iter().chain(&args.policy.path).chain(&args.policy.model).chain(&args.compare);
    let create = |path: &Path| input::create(path, inputs.clone());
    let page = args.html.as_deref().map(create).transpose()?;
    let mut sheet =
        args.csv.as_deref().map(|path| Spreadsheet::new(create(path)?, &sheet::HEADER)).transpose()?;

    let mut tally = Tally::default();
    let open = |path: &Path, lines| args.log.open(path, lines);
    args.reader.each_row_of(&args.files, "messages", open, |row| {
        let messages = args.log.check(row, &gates)?;
        tally.rows_without_text += u64::from(messages.is_empty());
        for (position, message) in messages.iter().enumerate() {
            tally.add(&gates, message);
            if let Some(sheet) = &mut sheet {
                sheet.add(&sheet::row(&gates, message, &messages[..position]))?;
            }
        }
        Ok(())
    })?;
    ensure!(
        !tally.is_empty(),
        "no row has a message; name the column or field that holds it with --text-column"
    );

    let limit = args.list.unwrap_or(if args.json || page.is_some() { 50 } else { 5 });
    let report = tally.report(&gates, &args.files, limit);
    sheet.map(Spreadsheet::finish).transpose()?;
    if let Some(file) = page {
        let values = context! { title => "Safety gate scan", scan => Serde(&report) };
        write_page(include_str!("report.html"), values, file)?;
    }
    terminal::report(&report, args.json)?;
    Ok(Status::Clear)
}

/// Nothing is quoted that either policy would redact.
fn redact(gates: &[Gate], text: &str) -> String {
    gates.iter().fold(text.to_owned(), |text, gate| gate.redact(&text))
}
