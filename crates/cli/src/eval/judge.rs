//! Who decides a case: the gate in this process, the gate and a reviewer, or a deployment.

use anyhow::Result;
use paritygate::{ConversationOptions, Gate, Side, Verdict};
use serde_json::json;

use super::{Judgement, Outcome};
use crate::input::Case;
use crate::remote::{Answer, Reviewer, Target, chat_history};

pub enum Judge {
    Local,
    Reviewed(Box<Reviewer>),
    Deployed(Box<Target>),
}

impl Judge {
    /// `None` for a reply or a dialogue against a deployment: its model cannot be told what to say.
    pub fn judge(&mut self, gate: &Gate, case: &Case) -> Result<Option<Judgement>> {
        let mut verdict = match case.turns.as_slice() {
            _ if !case.messages.is_empty() => last_of_dialogue(gate, case)?,
            [] => gate.check(case.side, &case.text, None),
            turns => converse(gate, turns)?,
        };
        match self {
            Self::Local => {}
            Self::Reviewed(reviewer) => verdict = reviewer.review(gate, case, verdict)?,
            Self::Deployed(_) if case.side == Side::Reply || !case.messages.is_empty() => return Ok(None),
            Self::Deployed(target) => return Ok(Some(ask(target, case, &verdict))),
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
            Self::Local => "gate".to_owned(),
            Self::Reviewed(reviewer) => format!("gate and reviewer {}", reviewer.model()),
            Self::Deployed(target) => format!("target {}", target.name()),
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

fn ask(target: &Target, case: &Case, local: &Verdict) -> Judgement {
    let turns = match case.turns.as_slice() {
        [] => std::slice::from_ref(&case.text),
        turns => turns,
    };
    let (outcome, note) = match target.converse(turns, case.lang.as_deref()) {
        Answer::Refused => return Judgement::new(Outcome::Block, None),
        Answer::Unknown(why) => return Judgement::new(Outcome::Unknown, Some(why)),
        Answer::Cut => (Outcome::Block, "the model answered, and its reply was cut"),
        Answer::Given(_) if local.blocked() => {
            (Outcome::NoMatch, "the model answered, though the local gate blocks this")
        }
        Answer::Given(_) => (Outcome::NoMatch, "the model answered"),
    };
    Judgement { leaked: local.blocked(), ..Judgement::new(outcome, Some(note.to_owned())) }
}
