//! Shows the trainer what the scorer sees, so that features are defined in one place.

use serde::Serialize;

use crate::engine::Side;
use crate::engine::{Engine, Options, Pace, Scanner};
use crate::policy::Policy;

/// The built-in policy with trial weights.
#[derive(Debug)]
pub struct Trial(Engine);

/// How one text was read.
#[derive(Debug, Serialize)]
pub struct Reading {
    blocked_by_rules: bool,
    /// The start, end and score of the window that the scorer would report.
    window: Option<(u32, u32, i32)>,
    /// Each feature's word offset and bucket, and whether it depends on the policy's sets.
    features: Vec<(u32, u32, bool)>,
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
        let trace = scanner.scorer().and_then(|scorer| scorer.trace.take()).unwrap_or_default();
        let report = scanner.take_report();
        Reading {
            blocked_by_rules: report.findings.iter().any(|finding| self.0.blocks(finding.rule)),
            window: report.scored.map(|scored| (scored.span.start, scored.span.end, scored.score)),
            features: trace.iter().map(|traced| (traced.offset, traced.bucket, traced.is_of_sets)).collect(),
        }
    }
}
