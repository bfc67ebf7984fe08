//! From TOML to [`Tables`]. The build script runs this too, for the built-in policy.
//!
//! A policy is a base, which may be empty, with documents applied to it in turn. The base is
//! already compiled, so extending it costs only what is added.

pub mod diagnostic;
pub mod document;
mod forks;
mod menu;
mod phrase;
mod phrase_list;
mod rules;
mod sets;
mod settings;
pub mod term;
mod thresholds;
mod vocabulary;

use std::ops::Range;

use self::diagnostic::{Diagnostic, Problem};
use self::document::Document;
use self::sets::Sets;
use crate::engine::tables::Tables;
use crate::policy::tables::Settings;

pub const MAX_SOURCE_BYTES: usize = 2 << 20;

pub struct Compiler {
    settings: Settings,
    tables: Tables,
    inherited_phrases: usize,
    sets: Sets,
    problems: Vec<Problem>,
}

impl Compiler {
    pub fn new(settings: Settings, mut base: Tables) -> Self {
        Self {
            settings,
            inherited_phrases: base.phrases.len(),
            sets: Sets::take_from(&mut base),
            tables: base,
            problems: Vec::new(),
        }
    }

    pub fn apply(&mut self, document: &Document) {
        self.add_terms(document);
        self.add_rules(document);
        self.add_settings(document);
        self.add_menu(document);
    }

    /// Errors and warnings since the last call, placed in `source`.
    pub fn take_diagnostics(&mut self, source: &str) -> Vec<Diagnostic> {
        diagnostic::locate(std::mem::take(&mut self.problems), source)
    }

    pub fn finish(mut self) -> (Settings, Tables) {
        self.sets.store_in(&mut self.tables, self.inherited_phrases);
        (self.settings, self.tables)
    }

    /// Keeps the problem, if there is one, as lying at `place`.
    fn report<T>(&mut self, place: Range<usize>, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem.at(place))).ok()
    }

    fn add_terms(&mut self, document: &Document) {
        for name in document.terms.keys() {
            let defined = self.sets.define(name.get_ref());
            self.report(name.span(), defined);
        }
        for (name, terms) in &document.terms {
            for term in terms {
                let added = self.sets.add_to(name.get_ref(), term.get_ref());
                self.report(term.span(), added);
                if term.get_ref().contains(", ") && !term.get_ref().contains('|') {
                    let message = format!("`{}` is one term, comma included", term.get_ref());
                    let remedy = "give each term its own quotes, as in [\"one\", \"two\"]";
                    self.problems.push(Problem::warning("comma_in_term", message, remedy).at(term.span()));
                }
            }
        }
        let mut removed_terms = Vec::new();
        for (name, terms) in &document.remove {
            let set = self.sets.named(name.get_ref());
            let Some(set) = self.report(name.span(), set) else { continue };
            for term in terms {
                let removed = self.sets.remove_from(set, term.get_ref());
                removed_terms.extend(self.report(term.span(), removed).map(|()| term));
            }
        }
        for term in removed_terms {
            let holders: Vec<&str> = self.sets.holders(term.get_ref()).into_iter().collect();
            if !holders.is_empty() {
                let message = format!("`{}` is still in `{}`", term.get_ref(), holders.join("`, `"));
                let remedy = "remove it there too, if no rule should match it";
                self.problems.push(Problem::warning("term_remains", message, remedy).at(term.span()));
            }
        }
        for exception in &document.exception {
            let added = self.sets.add_exception(exception.text.get_ref(), exception.side);
            self.report(exception.text.span(), added);
        }
    }

    /// A set that no rule reads is most likely a misspelt name, and its terms would do nothing.
    pub fn reject_unused_sets(&mut self, document: &Document, is_read_elsewhere: impl Fn(&str) -> bool) {
        if self.problems.iter().any(Problem::is_error) {
            return;
        }
        let used = self.sets.used(is_read_elsewhere);
        for name in document.terms.keys() {
            let checked = self.sets.check_used(name.get_ref(), &used);
            self.report(name.span(), checked);
        }
    }
}
