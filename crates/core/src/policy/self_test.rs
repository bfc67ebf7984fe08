//! Proves that each rule can fire, by running its examples.

use serde::Serialize;

use crate::engine::tables::Examples;
use crate::engine::{Action, Side};
use crate::engine::{Engine, Scanner};

/// The outcome of [`Gate::self_test`](crate::Gate::self_test). Rules that are off are left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SelfTest {
    /// How many examples ran.
    pub examples: usize,
    /// The examples that came out wrong.
    pub failures: Vec<ExampleFailure>,
    /// The rules that no example showed to match.
    pub dead_rules: Vec<String>,
}

/// An example of a policy that came out wrong.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExampleFailure {
    /// The rule's id.
    pub rule: String,
    /// The example's text.
    pub example: String,
    /// True if it should have matched, and false if it should not have.
    pub must_match: bool,
}

impl SelfTest {
    /// Whether examples ran, all came out right and no rule is dead.
    pub fn passed(&self) -> bool {
        self.examples > 0 && self.failures.is_empty() && self.dead_rules.is_empty()
    }

    /// Runs the examples that are `wanted`.
    pub(crate) fn run(engine: &Engine, wanted: &dyn Fn(&str, &str) -> bool) -> Self {
        let mut outcome = Self::default();
        for (number, rule) in (0..).zip(&engine.tables.rules).filter(|(_, rule)| rule.action != Action::Off) {
            let matches = |text: &str| {
                Scanner::scan(engine, rule.side.unwrap_or(Side::Input), text, false)
                    .findings
                    .iter()
                    .any(|found| found.rule == number)
            };
            let is_alive = outcome.try_examples(&rule.id, &rule.examples, wanted, matches);
            outcome.dead_rules.extend((!is_alive).then(|| rule.id.clone()));
        }
        // Cues give no verdict, so their examples must not pass a policy whose rules are all off.
        let has_rule = engine.tables.rules.iter().any(|rule| rule.action != Action::Off);
        for cue in engine.tables.cues.iter().filter(|_| has_rule) {
            let matches = |text: &str| {
                engine
                    .read(text)
                    .iter()
                    .flat_map(|sentence| &sentence.cues)
                    .any(|found| found.name == cue.name)
            };
            outcome.try_examples(&cue.name, &cue.examples, wanted, matches);
        }
        outcome
    }

    /// Returns whether any matched as it should.
    fn try_examples(
        &mut self,
        id: &str,
        examples: &Examples,
        wanted: &dyn Fn(&str, &str) -> bool,
        matches: impl Fn(&str) -> bool,
    ) -> bool {
        let mut is_alive = false;
        for (examples, must_match) in [(&examples.must_match, true), (&examples.must_not_match, false)] {
            for example in examples.iter().filter(|example| wanted(id, example)) {
                self.examples += 1;
                let is_right = matches(example) == must_match;
                is_alive |= is_right && must_match;
                self.failures.extend((!is_right).then(|| ExampleFailure {
                    rule: id.into(),
                    example: example.clone(),
                    must_match,
                }));
            }
        }
        is_alive
    }
}
