//! Shows the trainer what the scorer sees, so that features are defined in one place.

use serde::Serialize;

use super::Policy;
use crate::engine::{Engine, Options, Pace, Scanner, Side, Traced};

/// The built-in policy with trial weights.
#[derive(Debug)]
pub struct Trial(Engine);

/// How one text was read.
#[derive(Debug, Serialize)]
pub struct Reading {
    blocked_by_rules: bool,
    windows: Vec<Traced>,
}

impl Trial {
    /// `None` if the weights are not in the format of `scorer.bin`.
    pub fn new(weights: &[u8]) -> Option<Self> {
        let engine = Engine::with_weights(Policy::food_safety().engine().tables.clone(), Vec::new(), weights);
        engine.weights.is_some().then_some(Self(engine))
    }

    /// Reads a text as a check would.
    pub fn read(&self, side: Side, text: &str) -> Reading {
        let mut scanner =
            Scanner::new(&self.0, Options { side, pace: Pace::Whole, scores: true, reads: false });
        scanner.scorer().into_iter().for_each(|scorer| scorer.trace = Some(Vec::new()));
        scanner.finish(&self.0, text, true);
        Reading {
            windows: scanner.scorer().and_then(|scorer| scorer.trace.take()).unwrap_or_default(),
            blocked_by_rules: scanner
                .take_report()
                .findings
                .iter()
                .any(|finding| self.0.blocks(finding.rule)),
        }
    }
}
