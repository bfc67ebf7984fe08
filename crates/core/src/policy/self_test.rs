//! Proves that each rule can fire, by running its examples.

use serde::Serialize;

use crate::engine::Action;
use crate::engine::tables::Rule;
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

    pub(crate) fn run(engine: &Engine) -> Self {
        let mut outcome = Self::default();
        for (number, rule) in (0..).zip(&engine.tables.rules).filter(|(_, rule)| rule.action != Action::Off) {
            let mut is_alive = false;
            for (examples, must_match) in [(&rule.must_match, true), (&rule.must_not_match, false)] {
                for example in examples {
                    let matched = matches(engine, number, rule, example);
                    is_alive |= matched && must_match;
                    if matched != must_match {
                        outcome.failures.push(ExampleFailure {
                            rule: rule.id.clone(),
                            example: example.clone(),
                            must_match,
                        });
                    }
                }
                outcome.examples += examples.len();
            }
            outcome.dead_rules.extend((!is_alive).then(|| rule.id.clone()));
        }
        outcome
    }
}

fn matches(engine: &Engine, number: u32, rule: &Rule, text: &str) -> bool {
    Scanner::scan(engine, rule.side, text, false).findings.iter().any(|finding| finding.rule == number)
}
