//! A policy that cannot be used.

use std::fmt;

use crate::policy::compile::diagnostic::{Diagnostic, Problem, locate};

/// Why a policy did not compile or load.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PolicyError(Vec<Diagnostic>);

impl PolicyError {
    /// The errors, in the order of the source. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    pub(super) fn new(problem: Problem, source: &str) -> Self {
        Self(locate(vec![problem], source))
    }

    /// Fails if any diagnostic is an error, and otherwise returns the warnings.
    pub(super) fn check(mut diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Self> {
        if diagnostics.iter().all(|diagnostic| !diagnostic.is_error) {
            return Ok(diagnostics);
        }
        diagnostics.retain(|diagnostic| diagnostic.is_error);
        Err(Self(diagnostics))
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for PolicyError {}
