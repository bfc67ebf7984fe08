//! `paritygate check`: one message, one verdict.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use paritygate::{MAX_SCAN_BYTES, Side, Verdict};
use serde::Serialize;

use crate::Status;
use crate::policy::PolicyArg;
use crate::terminal::{self, Table};

#[derive(clap::Args)]
pub struct Args {
    /// The message; read from standard input when left out
    text: Option<String>,
    /// Check an assistant's reply instead of a customer's message
    #[arg(long)]
    reply: bool,
    /// The customer's language, such as "es"; it picks the safe response's translation
    #[arg(long)]
    locale: Option<String>,
    #[command(flatten)]
    policy: PolicyArg,
    /// Print the verdict as JSON; offsets count bytes
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let gate = args.policy.gate()?;
    let text = match &args.text {
        Some(text) => text.clone(),
        None => read_message()?,
    };
    let side = if args.reply { Side::Reply } else { Side::Input };
    let verdict = gate.check(side, &text, args.locale.as_deref());
    let status = Status::stopped_if(verdict.blocked());
    terminal::report(&Checked { text, verdict }, args.json)?;
    Ok(status)
}

/// Reads just enough past the scan limit for the gate to see that a text is too long.
fn read_message() -> Result<String> {
    const ENOUGH: usize = MAX_SCAN_BYTES + 8;
    if io::stdin().is_terminal() {
        eprintln!("Type the message, then press Ctrl-D on a line of its own.");
    }
    let mut bytes = Vec::new();
    io::stdin().take(ENOUGH as u64).read_to_end(&mut bytes).context("cannot read standard input")?;
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    if text.len() < bytes.len() && text.len() <= MAX_SCAN_BYTES {
        bail!("standard input is not UTF-8 at byte {}", text.len());
    }
    Ok(text.to_owned())
}

#[derive(Serialize)]
#[serde(transparent)]
struct Checked {
    #[serde(skip)]
    text: String,
    verdict: Verdict,
}

impl Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = &self.verdict;
        let mut table = Table::new(&[&"decision", &verdict.decision()]);
        if let Some(reason) = verdict.reason() {
            table.row(&[&"reason", &reason]);
        }
        for hit in verdict.matches() {
            let (start, end) = (hit.start(), hit.end());
            let words = self.text.get(start..end).unwrap_or_default();
            let rule = format!("rule {}, {}", hit.rule(), hit.category());
            table.row(&[&"match", &format!("\"{words}\" ({rule}, bytes {start}..{end})")]);
        }
        for signal in verdict.signals() {
            table.row(&[&"signal", &signal]);
        }
        if let Some(score) = verdict.score() {
            table.row(&[&"score", &score]);
        }
        if let Some(response) = verdict.response() {
            table.row(&[&"response", &response]);
        }
        let stages: Vec<_> = verdict.checked().map(|stage| stage.as_str()).collect();
        table.row(&[&"checked", &stages.join(", ")]);
        table.row(&[&"policy", &verdict.policy()]);
        table.fmt(f)
    }
}
