//! A verdict, with the grounds for each of its matches.

use std::fmt::{self, Display};
use std::path::Path;

use paritygate::{Action, Explanation, Gate, Match, Side, Verdict};
use serde::Serialize;

use super::weights::{is_learned, weigh};
use crate::terminal::Table;

const WORDS_SHOWN: usize = 5;

#[derive(Serialize)]
pub struct Checked {
    #[serde(skip)]
    pub gate: Gate,
    #[serde(skip)]
    pub side: Side,
    /// What the matches' offsets count.
    #[serde(skip)]
    pub text: String,
    #[serde(flatten)]
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allergens: Vec<String>,
}

impl Checked {
    /// The matches that block.
    pub fn hits(&self) -> impl Iterator<Item = &Match> {
        self.verdict.matches().iter().filter(|hit| hit.action() == Action::Block)
    }
}

pub struct Explained<'a> {
    pub checked: &'a Checked,
    pub policy_file: Option<&'a Path>,
}

impl Explained<'_> {
    fn add_source(&self, table: &mut Table, hit: &Match, explanations: &[Explanation]) {
        let is_cause = |found: &&Explanation| {
            found.rule == hit.rule() && found.start < hit.end() && hit.start() < found.end
        };
        match explanations.iter().find(is_cause) {
            Some(Explanation { pattern, file, line, .. }) => {
                table.row(&[&"  pattern", pattern]);
                let own = self.policy_file.map(|path| path.display().to_string());
                let file = file.map(|file| format!("built-in {file}")).or(own);
                file.zip(*line)
                    .iter()
                    .for_each(|(file, line)| table.row(&[&"  written in", &format!("{file}:{line}")]));
            }
            None => table.row(&[&"  found by", &reading(hit)]),
        }
        let mut rules = self.checked.gate.policy().rules();
        let rule = rules.find(|rule| rule.id == hit.rule() && !rule.purpose.is_empty());
        rule.iter().for_each(|rule| table.row(&[&"  purpose", &rule.purpose]));
    }

    fn add_weights(&self, table: &mut Table, hit: &Match) {
        let Checked { gate, side, text, .. } = self.checked;
        let weights = weigh(gate, *side, text, hit).into_iter().take(WORDS_SHOWN);
        let weights: Vec<_> =
            weights.map(|weight| format!("\"{}\" +{}", &text[weight.span], weight.points)).collect();
        let words = if weights.is_empty() { "no word alone".to_owned() } else { weights.join(", ") };
        table.row(&[&"  weighed most", &words]);
        if let Some(limits) = gate.thresholds(*side).filter(|limits| limits.stage.as_str() == hit.rule()) {
            table.row(&[&"  threshold", &format!("{} to flag, {} to block", limits.flag, limits.block)]);
        }
    }
}

/// What found a match that no phrase of the policy did.
fn reading(hit: &Match) -> &'static str {
    match (hit.rule(), hit.category()) {
        ("allergen-conflict", _) => "the policy's menu, held against what the customer must avoid",
        (_, "identity") => "`identity_fields` in the policy's [tools]",
        (_, "emergency") => "signs of a reaction, with nothing that puts them in the past",
        _ => "the text read with its conversation, its field or the menu, and not a phrase alone",
    }
}

impl Display for Explained<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Checked { gate, side, text, verdict, pointer, allergens } = self.checked;
        let explanations = match verdict.matches().iter().all(is_learned) {
            true => Vec::new(),
            false => gate.policy().explain(*side, text),
        };
        let mut table = Table::new(&[&"decision", &verdict.decision()]);
        if let Some(reason) = verdict.reason() {
            table.row(&[&"reason", &reason]);
        }
        if !allergens.is_empty() {
            table.row(&[&"allergens", &allergens.join(", ")]);
        }
        if let Some(pointer) = pointer.as_ref().filter(|pointer| !pointer.is_empty()) {
            table.row(&[&"argument", pointer]);
        }
        for hit in verdict.matches() {
            let (start, end) = (hit.start(), hit.end());
            let words = text.get(start..end).unwrap_or_default();
            let rule = format!("rule {}, {}", hit.rule(), hit.category());
            table.row(&[&"match", &format!("\"{words}\" ({rule}, bytes {start}..{end})")]);
            if is_learned(hit) {
                self.add_weights(&mut table, hit);
            } else {
                self.add_source(&mut table, hit, &explanations);
            }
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
        if !stages.is_empty() {
            table.row(&[&"checked", &stages.join(", ")]);
        }
        table.row(&[&"policy", &verdict.policy()]);
        table.fmt(f)
    }
}
