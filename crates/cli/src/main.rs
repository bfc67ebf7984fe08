//! The `paritygate` command: all the file and network I/O that the core leaves to its caller.

mod agree;
mod audit;
mod check;
mod compare;
mod eval;
mod input;
mod menu;
mod output;
mod policy;
mod redteam;
mod remote;
mod scan;
mod scrub;
mod signing;
mod stats;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A safety gate for LLM assistants that take food orders.
#[derive(Parser)]
#[command(
    name = "paritygate",
    version,
    after_help = "Exit status: 0 not blocked, or all is well; 1 blocked, or a gate failed; \
                  2 wrong use, or no result."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Check one message, and show why it is blocked and what would let it through
    Check(check::Args),
    /// Check unlabelled logs, and group the blocks by rule and evidence
    Scan(scan::Args),
    /// Copy a reply from standard input as it arrives, and cut it if it turns dangerous
    Scrub(scrub::Args),
    /// Start, test, show or compile a policy
    #[command(subcommand)]
    Policy(policy::Command),
    /// Turn a shop's allergen sheet into the menu of a policy
    #[command(subcommand)]
    Menu(menu::Command),
    /// Score labelled cases: recall and false blocks, with intervals
    Eval(eval::Args),
    /// Score labelled cases and hold the run against a saved baseline, case by case
    Compare(compare::Args),
    /// Attack the gate with disguised cases, or replay a red-team corpus
    Redteam(redteam::Args),
    /// Summarise audit events
    Audit(audit::Args),
    /// Compare two labellings of the same cases
    Agree(agree::Args),
}

/// How a command ended that ran to its end. Anything else is an error, with status 2.
#[derive(Clone, Copy)]
enum Status {
    Clear = 0,
    Stopped = 1,
}

impl Status {
    fn stopped_if(stopped: bool) -> Self {
        if stopped { Self::Stopped } else { Self::Clear }
    }
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Scan(args) => scan::run(&args),
        Command::Scrub(args) => scrub::run(&args),
        Command::Policy(command) => policy::run(&command),
        Command::Menu(command) => menu::run(&command),
        Command::Eval(args) => eval::run(&args),
        Command::Compare(args) => compare::run(&args),
        Command::Redteam(args) => redteam::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Agree(args) => agree::run(&args),
    };
    match result {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
