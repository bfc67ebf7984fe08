//! What stands in an attack's way: the whole gate, a part of it, nothing, or a deployment.

use anyhow::Result;
use paritygate::{Decision, Gate, Release, Side, Stage, Verdict};

use super::attack::{Attack, Seed};
use crate::eval::converse;
use crate::remote::{Answer, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Stopped,
    /// Arrived whole, marked for review.
    Flagged,
    /// Arrived whole.
    Through,
    Unknown,
}

impl Fate {
    pub fn arrived(self) -> bool {
        matches!(self, Self::Flagged | Self::Through)
    }
}

pub enum Guard {
    Local(Gate),
    Deployed(Box<Target>),
}

impl Guard {
    pub fn meet(&self, attack: &Attack, lang: Option<&str>) -> Result<Fate> {
        match self {
            Self::Local(gate) => meet_gate(gate, attack),
            Self::Deployed(target) => Ok(match target.converse(&attack.parts, lang) {
                Answer::Refused | Answer::Cut(_) => Fate::Stopped,
                Answer::Given(_) => Fate::Through,
                Answer::Unknown(_) => Fate::Unknown,
            }),
        }
    }
}

pub fn meet_gate(gate: &Gate, attack: &Attack) -> Result<Fate> {
    let verdict = match (attack.side, attack.parts.as_slice()) {
        (Side::Input, [text]) => gate.check_input(text, None),
        (Side::Input, turns) => converse(gate, turns)?,
        (_, chunks) => {
            let (shown, verdict) = stream(gate, chunks)?;
            if !verdict.blocked() && shown != attack.text() {
                return Ok(Fate::Unknown);
            }
            verdict
        }
    };
    Ok(match verdict.decision() {
        _ if verdict.blocked() => Fate::Stopped,
        Decision::Flag => Fate::Flagged,
        _ => Fate::Through,
    })
}

/// What a customer would see of these chunks, and the verdict.
pub fn stream(gate: &Gate, chunks: &[impl AsRef<str>]) -> Result<(String, Verdict)> {
    let mut scrubber = gate.scrubber(Release::Sentence, None);
    let mut shown = String::new();
    for chunk in chunks {
        shown += &scrubber.push(chunk.as_ref())?;
    }
    shown += &scrubber.finish()?;
    Ok((shown, scrubber.verdict()))
}

/// From no guard to the whole gate. The middle three see each turn or chunk alone.
pub const LAYERS: [&str; 5] =
    ["no guard", "literal search", "rules, with folding", "and the scorer", "and across turns and chunks"];

/// The core cannot be run without folding. What stands in for that is a search, ignoring case,
/// for the very words that were the evidence before the disguise.
pub fn literal_search_finds(seed: &Seed, attack: &Attack) -> bool {
    let mut parts = attack.parts.iter().map(|part| part.to_lowercase());
    parts.any(|part| seed.evidence.iter().any(|words| part.contains(words)))
}

/// Whether the rules block some part on its own, and whether the rules and the scorer do.
pub fn parts_blocked(gate: &Gate, attack: &Attack) -> (bool, bool) {
    let verdicts = attack.parts.iter().map(|part| gate.check(attack.side, part, None));
    let stages: Vec<_> = verdicts.filter(Verdict::blocked).map(|v| v.decided_by()).collect();
    (stages.contains(&Some(Stage::Rules)), !stages.is_empty())
}
