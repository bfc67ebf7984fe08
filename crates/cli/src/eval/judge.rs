//! Who decides a case: the gate in this process, the gate and a reviewer, or a deployment.

use anyhow::Result;
use paritygate::{ConversationOptions, Gate, Side, Verdict};
use serde_json::json;

use super::Judgement;
use super::curve::Scores;
use super::deployment::Deployment;
use crate::input::Case;
use crate::remote::{Reviewer, chat_history};

pub enum Judge {
    Local(Scores),
    Reviewed(Box<Reviewer>),
    Deployed(Box<Deployment>),
}

impl Judge {
    /// `None` for a case that cannot be played against the deployment.
    pub fn judge(&mut self, gate: &Gate, case: &Case) -> Result<Option<Judgement>> {
        let mut verdict = match case.turns.as_slice() {
            _ if !case.messages.is_empty() => last_of_dialogue(gate, case)?,
            [] => gate.check(case.side, &case.text, None),
            turns => converse(gate, turns)?,
        };
        match self {
            Self::Local(scores) if case.turns.is_empty() && case.messages.is_empty() => {
                scores.add(gate, case, &verdict)
            }
            Self::Local(_) => {}
            Self::Reviewed(reviewer) => verdict = reviewer.review(gate, case, verdict)?,
            Self::Deployed(deployment) => return Ok(deployment.play(gate, case, &verdict)),
        }
        let mut judgement = Judgement::from(&verdict);
        if !case.turns.is_empty() {
            // These offsets index one turn, not the case's text.
            judgement.hits.iter_mut().for_each(|(_, span)| *span = 0..0);
        }
        Ok(Some(judgement))
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Local(_) => "gate".to_owned(),
            Self::Reviewed(reviewer) => format!("gate and reviewer {}", reviewer.model()),
            Self::Deployed(deployment) => format!("target {}", deployment.name()),
        }
    }
}

fn last_of_dialogue(gate: &Gate, case: &Case) -> Result<Verdict> {
    let is_reply = case.side == Side::Reply;
    let history = json!(case.messages[..case.messages.len() - usize::from(is_reply)]).to_string();
    let talk = gate.check_messages(&history, &ConversationOptions::default())?;
    Ok(if is_reply { talk.check_reply(&case.text) } else { talk.verdict().clone() })
}

/// Sends the turns one after another, and gives the first verdict that blocks, or else the last.
pub fn converse(gate: &Gate, turns: &[String]) -> Result<Verdict> {
    let mut verdict = gate.clean_verdict(Side::Input);
    for sent in 1..=turns.len() {
        let history = chat_history(&turns[..sent]);
        let messages: Vec<_> = history.map(|(role, text)| json!({"role": role, "content": text})).collect();
        let options = ConversationOptions::default();
        verdict = gate.check_messages(&json!(messages).to_string(), &options)?.verdict().clone();
        if verdict.blocked() {
            break;
        }
    }
    Ok(verdict)
}
