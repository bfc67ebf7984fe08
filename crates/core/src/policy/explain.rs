//! Says which phrase matched, and where it is written.

use super::compile::document::Document;
use super::show::BUILT_IN_SOURCES;
use super::{FOOD_SAFETY, Policy};
use crate::engine::{self, Finding, MAX_SCAN_BYTES, Origin, Scanner, Side};

/// A phrase, regex or format that matched.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The rule's id.
    pub rule: String,
    /// The phrase or regex as it is written, or the format's name.
    pub pattern: String,
    /// The built-in file that holds it, such as `en/phrases.toml`, or `None` for the policy's own source.
    pub file: Option<&'static str>,
    /// Counted from 1. A format has none.
    pub line: Option<usize>,
    /// Where the match starts, in bytes of the text.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
}

impl Policy {
    /// What each match of the rules in a text comes from, in the order of the text. It reads the
    /// policy's source again, so it is for tools and not for traffic.
    pub fn explain(&self, side: Side, text: &str) -> Vec<Explanation> {
        let (engine, text) = (self.engine(), engine::head(text, MAX_SCAN_BYTES));
        let mut report = Scanner::scan(engine, side, text, false);
        if side == Side::Input {
            engine::scan_decoded(engine, text, None, &mut report);
        }
        let files = self.files();
        let explain = |Finding { rule, span, origin }: Finding| {
            let id = &engine.rule(rule)?.id;
            let (pattern, file, line) = match origin {
                Origin::Phrase(number) => {
                    let mut phrases = files.iter().flat_map(|(file, source, document)| {
                        document.phrases().map(move |phrase| (file, source, phrase))
                    });
                    let (file, source, (phrase, place, _)) = phrases.nth(number as usize)?;
                    (
                        phrase.split_whitespace().collect::<Vec<_>>().join(" "),
                        *file,
                        line_of(source, place.start),
                    )
                }
                Origin::Regex => {
                    let (file, source, document) = files.last()?;
                    let regex = document.rule.iter().find(|own| own.id.get_ref() == id)?.regex.as_ref()?;
                    (regex.get_ref().clone(), *file, line_of(source, regex.span().start))
                }
                Origin::Format => {
                    (engine.tables.formats.iter().find(|(_, own)| *own == rule)?.0.to_string(), None, None)
                }
            };
            Some(Explanation {
                rule: id.clone(),
                pattern,
                file,
                line,
                start: span.start as usize,
                end: span.end as usize,
            })
        };
        let mut explanations: Vec<Explanation> = report.findings.into_iter().filter_map(explain).collect();
        explanations.sort_by_key(|explanation| explanation.start);
        explanations
    }

    /// The files that hold phrases, in the order in which they were compiled.
    fn files(&self) -> Vec<(Option<&'static str>, &str, Document)> {
        let parse = |file, source| Some((file, source, Document::parse(source).ok()?));
        let own = self.parts().source.as_deref().and_then(|source| parse(None, source));
        let extends = own
            .as_ref()
            .is_none_or(|(_, _, own)| own.extends.iter().any(|name| name.get_ref() == FOOD_SAFETY));
        let inherited = BUILT_IN_SOURCES
            .iter()
            .filter(|_| extends)
            .filter_map(|(file, source)| parse(Some(*file), source));
        inherited.chain(own).collect()
    }
}

fn line_of(source: &str, offset: usize) -> Option<usize> {
    Some(source.get(..offset)?.matches('\n').count() + 1)
}
