//! Blocks by rule and then by evidence, in memory that does not grow with the log.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use paritygate::Side;
use serde::Serialize;

use super::message::{Cause, Message};
use crate::terminal::visible;

/// For each rule. Evidence that first comes later is counted under the rule alone.
const MAX_KINDS: usize = 2000;
const EXAMPLES_KEPT: usize = 3;

#[derive(Serialize)]
struct Example {
    id: String,
    text: String,
}

#[derive(Default, Serialize)]
struct Kind {
    evidence: String,
    messages: u64,
    examples: Vec<Example>,
}

#[derive(Default)]
struct Counts {
    messages: u64,
    kinds: BTreeMap<String, Kind>,
}

#[derive(Default)]
pub struct Groups {
    messages: u64,
    /// By rule, and whether the side is the reply.
    rules: BTreeMap<(String, bool), Counts>,
}

impl Groups {
    /// Counts a blocked message once for each rule, and once for each kind of evidence.
    pub fn add(&mut self, message: &Message, causes: &[Cause]) {
        self.messages += 1;
        for causes in causes.chunk_by(|a, b| a.rule == b.rule) {
            let counts = self.rules.entry((causes[0].rule.clone(), message.side == Side::Reply)).or_default();
            counts.messages += 1;
            for Cause { evidence, quote, .. } in causes {
                if counts.kinds.len() >= MAX_KINDS && !counts.kinds.contains_key(evidence) {
                    continue;
                }
                let kind = counts.kinds.entry(evidence.clone()).or_default();
                kind.messages += 1;
                if kind.examples.len() < EXAMPLES_KEPT && kind.examples.iter().all(|old| old.text != *quote) {
                    kind.examples.push(Example { id: message.id.clone(), text: quote.clone() });
                }
            }
        }
    }

    /// The commonest first, with at most `limit` kinds of evidence for each rule.
    pub fn ranked(self, limit: usize) -> Ranked {
        let rank = |((rule, is_reply), counts): ((String, bool), Counts)| {
            let kinds = counts.kinds.into_iter().map(|(evidence, kind)| Kind { evidence, ..kind });
            let mut evidence: Vec<_> = kinds.collect();
            evidence.sort_by_key(|kind| Reverse(kind.messages));
            let unlisted = evidence.drain(limit.min(evidence.len())..).count();
            let side = if is_reply { Side::Reply } else { Side::Input };
            Rule { rule, side, messages: counts.messages, evidence, unlisted }
        };
        let mut rules: Vec<_> = self.rules.into_iter().map(rank).collect();
        rules.sort_by_key(|rule| Reverse(rule.messages));
        Ranked { messages: self.messages, rules }
    }
}

#[derive(Serialize)]
pub struct Ranked {
    pub messages: u64,
    rules: Vec<Rule>,
}

#[derive(Serialize)]
struct Rule {
    rule: String,
    side: Side,
    messages: u64,
    evidence: Vec<Kind>,
    /// Further kinds of evidence.
    unlisted: usize,
}

impl Display for Ranked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Rule { rule, side, messages, evidence, unlisted } in &self.rules {
            writeln!(f, "{messages:>7}  {} ({side})", visible(rule))?;
            for Kind { evidence, messages, examples } in evidence {
                writeln!(f, "{messages:>11}  \"{}\"", visible(evidence))?;
                for Example { id, text } in examples.iter().take(2) {
                    writeln!(f, "{:15}{}  {}", "", visible(id), visible(text))?;
                }
            }
            if *unlisted > 0 {
                writeln!(f, "{:13}and {unlisted} more kinds of evidence; --list shows more", "")?;
            }
        }
        Ok(())
    }
}
