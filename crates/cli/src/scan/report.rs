//! A scan's counts, and its result.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::PathBuf;

use paritygate::{Decision, Gate, Side};
use serde::Serialize;

use super::groups::{Groups, Ranked};
use super::message::Message;
use crate::eval::FORMAT;
use crate::stats::{RATE_LEGEND, Rate};
use crate::terminal::Table;

#[derive(Default)]
struct Counts {
    messages: u64,
    blocked: u64,
    flagged: u64,
    not_evaluated: u64,
}

#[derive(Default)]
pub struct Tally {
    pub rows_without_text: u64,
    /// By the policy's number, and whether the side is the reply.
    counts: BTreeMap<(usize, bool), Counts>,
    blocks: Groups,
    newly_blocked: Groups,
    no_longer_blocked: Groups,
}

impl Tally {
    pub fn is_empty(&self) -> bool {
        self.counts.is_empty()
    }

    pub fn add(&mut self, gates: &[Gate], message: &Message) {
        for (policy, verdict) in message.verdicts.iter().enumerate() {
            let counts = self.counts.entry((policy, message.side == Side::Reply)).or_default();
            counts.messages += 1;
            counts.blocked += u64::from(verdict.decision() == Decision::Block);
            counts.flagged += u64::from(verdict.decision() == Decision::Flag);
            counts.not_evaluated += u64::from(verdict.decision() == Decision::NotEvaluated);
        }
        let second_blocks = message.verdicts.get(1).map(|verdict| verdict.blocked());
        if message.verdicts[0].blocked() {
            let causes = message.causes(gates, 0);
            self.blocks.add(message, &causes);
            if second_blocks == Some(false) {
                self.no_longer_blocked.add(message, &causes);
            }
        } else if second_blocks == Some(true) {
            self.newly_blocked.add(message, &message.causes(gates, 1));
        }
    }

    pub fn report(self, gates: &[Gate], files: &[PathBuf], limit: usize) -> Report {
        let rates = |policy: usize| {
            let sides = self.counts.iter().filter(|((own, _), _)| *own == policy);
            let rates = sides.map(|(&(_, is_reply), counts)| Rates {
                side: if is_reply { Side::Reply } else { Side::Input },
                blocked: Rate::new(counts.blocked, counts.messages),
                flagged: Rate::new(counts.flagged, counts.messages),
                not_evaluated: counts.not_evaluated,
            });
            rates.collect::<Vec<_>>()
        };
        let (first, second) = (rates(0), rates(1));
        Report {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            policy: gates[0].id().to_owned(),
            files: files.iter().map(|file| file.display().to_string()).collect(),
            messages: first.iter().map(|rates| rates.blocked.n).sum(),
            rows_without_text: self.rows_without_text,
            rates: first,
            blocks: self.blocks.ranked(limit),
            compared: gates.get(1).map(|gate| Compared {
                policy: gate.id().to_owned(),
                rates: second,
                newly_blocked: self.newly_blocked.ranked(limit),
                no_longer_blocked: self.no_longer_blocked.ranked(limit),
            }),
        }
    }
}

#[derive(Serialize)]
pub struct Report {
    format: u32,
    version: &'static str,
    policy: String,
    files: Vec<String>,
    messages: u64,
    /// Empty rows, and those of the system or a tool.
    rows_without_text: u64,
    rates: Vec<Rates>,
    blocks: Ranked,
    compared: Option<Compared>,
}

#[derive(Serialize)]
struct Rates {
    side: Side,
    blocked: Rate,
    flagged: Rate,
    not_evaluated: u64,
}

#[derive(Serialize)]
struct Compared {
    policy: String,
    rates: Vec<Rates>,
    newly_blocked: Ranked,
    no_longer_blocked: Ranked,
}

fn table(policy: &str, rates: &[Rates]) -> Table {
    let mut table = Table::new(&[&policy, &"blocked", &"flagged", &"not evaluated"]);
    for Rates { side, blocked, flagged, not_evaluated } in rates {
        table.row(&[side, blocked, flagged, not_evaluated]);
    }
    table
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Blocked: {} of {} messages\n{}", self.blocks.messages, self.messages, self.blocks)?;
        if let Some(Compared { newly_blocked, no_longer_blocked, .. }) = &self.compared {
            writeln!(f, "Newly blocked by the second policy: {}\n{newly_blocked}", newly_blocked.messages)?;
            writeln!(
                f,
                "No longer blocked by the second policy: {}\n{no_longer_blocked}",
                no_longer_blocked.messages
            )?;
        }
        writeln!(f, "{}", table(&self.policy, &self.rates))?;
        self.compared
            .iter()
            .try_for_each(|second| writeln!(f, "{}", table(&second.policy, &second.rates)))?;
        if self.rows_without_text > 0 {
            writeln!(
                f,
                "Rows with no text of a customer or the assistant, not checked: {}",
                self.rows_without_text
            )?;
        }
        writeln!(
            f,
            "{RATE_LEGEND}\nA scan cannot show what was missed. To measure that, label the sheet of --csv for `eval`."
        )
    }
}
