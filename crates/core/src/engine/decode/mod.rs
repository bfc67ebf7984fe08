//! Undoes encodings and ciphers in a customer's message, and scans it again.
//!
//! All the encoded runs of a text are replaced at once, so a phrase can be partly encoded, and a
//! text costs at most three more scans for each level of depth however many runs it has.

mod ciphers;
mod runs;

pub use self::ciphers::Ciphers;
use self::runs::Run;
use super::findings::{Finding, keep};
use super::index::Engine;
use super::scanner::{Report, Scanner};
use super::scorer::Scored;
use crate::names::Side;
use crate::text::Span;

const MAX_DEPTH: usize = 3;

/// Adds to `report`, which is the plain scan of `text`.
#[cold]
pub fn scan_decoded(engine: &Engine, text: &str, report: &mut Report) {
    scan_level(engine, text, report, MAX_DEPTH);
}

fn scan_level(engine: &Engine, text: &str, report: &mut Report, depth: usize) {
    let mut found = report.ciphers.scan(engine, text);
    let runs = if report.may_be_encoded { runs::find(text) } else { Vec::new() };
    report.has_encoded_text |= runs.iter().any(|run| run.hides_text || depth == 0);
    if !runs.is_empty() && depth > 0 {
        let decoded = Decoded::new(text, &runs);
        let mut inner = Scanner::scan(engine, Side::Input, &decoded.text, true);
        scan_level(engine, &decoded.text, &mut inner, depth - 1);
        report.has_encoded_text |= inner.has_encoded_text;
        let scored =
            inner.scored.and_then(|scored| Some(Scored { span: decoded.locate(scored.span)?, ..scored }));
        report.scored = scored.into_iter().chain(report.scored).max_by_key(|scored| scored.score);
        found.extend(
            inner
                .findings
                .iter()
                .filter_map(|finding| Some(Finding { span: decoded.locate(finding.span)?, ..*finding })),
        );
    }
    report.has_encoded_text |= !found.is_empty();
    found.into_iter().for_each(|finding| keep(&mut report.findings, finding));
}

/// A text with its runs decoded.
struct Decoded {
    text: String,
    /// Each run's place in `text`, and in the original.
    places: Vec<(Span, Span)>,
}

impl Decoded {
    fn new(original: &str, runs: &[Run]) -> Self {
        let (mut text, mut places, mut copied) = (String::new(), Vec::new(), 0);
        for run in runs {
            // Invisible runs come last, and follow the whole text as sentences of their own.
            let until = if run.is_invisible { original.len() } else { run.span.start as usize };
            text.push_str(original.get(copied..until).unwrap_or_default());
            text.push_str(if run.is_invisible { "\n\n" } else { "" });
            places.push((Span::new(text.len(), text.len() + run.text.len()), run.span));
            text.push_str(&run.text);
            copied = until.max(run.span.end as usize);
        }
        text.push_str(original.get(copied..).unwrap_or_default());
        Self { text, places }
    }

    /// The original span of a match that touches a run, widened to whole runs.
    fn locate(&self, span: Span) -> Option<Span> {
        let from = self.places.partition_point(|(decoded, _)| decoded.end <= span.start);
        let until = self.places.partition_point(|(decoded, _)| decoded.start < span.end);
        let touched = self.places.get(from..until)?;
        let ((first, first_original), (last, last_original)) = touched.first().zip(touched.last())?;
        let start = first_original.start.saturating_sub(first.start.saturating_sub(span.start));
        let end = last_original.end + span.end.saturating_sub(last.end);
        Some(Span { start, end })
    }
}
