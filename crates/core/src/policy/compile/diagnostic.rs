//! What is wrong with a policy, where, and what to do about it.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

/// More would be noise, and finding each one's line takes a pass over the source.
const MAX_DIAGNOSTICS: usize = 50;

/// An error in a policy, or a warning about one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// A stable name for the kind of problem, such as `unknown_set`.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub remedy: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// In characters, counted from 1.
    pub column: Option<usize>,
    #[serde(skip)]
    pub(crate) is_error: bool,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.line.zip(self.column) {
            write!(f, "line {line}, column {column}: ")?;
        }
        write!(f, "{}; {} [{}]", self.message, self.remedy, self.code)
    }
}

/// A diagnostic whose place is still a byte offset.
#[derive(Debug)]
pub struct Problem {
    diagnostic: Diagnostic,
    offset: Option<usize>,
}

impl Problem {
    pub fn error(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        let (message, remedy) = (message.into(), remedy.into());
        let diagnostic = Diagnostic { code, message, remedy, line: None, column: None, is_error: true };
        Self { diagnostic, offset: None }
    }

    pub fn warning(code: &'static str, message: impl Into<String>, remedy: impl Into<String>) -> Self {
        let mut problem = Self::error(code, message, remedy);
        problem.diagnostic.is_error = false;
        problem
    }

    pub fn too_large(what: &str, limit: usize) -> Self {
        Self::error("too_large", format!("{what} is past the limit of {limit}"), "make it smaller")
    }

    pub fn at(self, place: Range<usize>) -> Self {
        Self { offset: Some(place.start), ..self }
    }

    pub fn is_past_limit(&self) -> bool {
        self.diagnostic.code == "too_large"
    }

    pub fn is_error(&self) -> bool {
        self.diagnostic.is_error
    }
}

/// Errors first, each kind in the order of the source.
pub fn locate(mut problems: Vec<Problem>, source: &str) -> Vec<Diagnostic> {
    problems.sort_by_key(|problem| (!problem.is_error(), problem.offset));
    problems.dedup_by(|a, b| a.diagnostic.code == "too_large" && a.diagnostic == b.diagnostic);
    let place = |Problem { mut diagnostic, offset }| {
        if let Some(before) = offset.and_then(|offset| source.get(..offset)) {
            diagnostic.line = Some(before.matches('\n').count() + 1);
            diagnostic.column = Some(before.chars().rev().take_while(|ch| *ch != '\n').count() + 1);
        }
        diagnostic
    };
    problems.into_iter().take(MAX_DIAGNOSTICS).map(place).collect()
}

/// Suggests the known name that is nearest to a mistaken one.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    let is_within =
        |other: &str, edits| crate::text::spelling::within_edits(name.as_bytes(), other.as_bytes(), edits);
    let near = known.filter(|other| is_within(other, 2));
    let near = near.min_by_key(|other| (!is_within(other, 1), other.len().abs_diff(name.len())));
    near.map_or(otherwise.into(), |other| format!("did you mean `{other}`?"))
}
