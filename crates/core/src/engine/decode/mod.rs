//! Undoes encodings and ciphers in a customer's message, and scans it again.
//!
//! All the encoded runs of a text are replaced at once, so a phrase can be partly encoded, and a
//! text costs one more scan for each cipher and each level of depth, however many runs it has.

mod ciphers;
mod runs;

pub use self::ciphers::Ciphers;
use self::runs::Run;
use super::findings::{Finding, keep};
use super::index::Engine;
use super::model::Work;
use super::scanner::{Report, Scanner};
use super::scorer::Scored;
use super::tables::Action;
use crate::engine::{Side, head};
use crate::text::Span;

const MAX_DEPTH: usize = 3;
/// How much plain text is read again on each side of a run. Only a match that touches a run counts.
const CONTEXT_BYTES: usize = 2000;

/// Adds to `report`, which is the plain scan of `text`.
#[cold]
pub fn scan_decoded(engine: &Engine, text: &str, work: Option<&Work>, report: &mut Report) {
    let deciphered = report.ciphers.scan(engine, text);
    add(engine, report, deciphered);
    scan_level(engine, text, work, report, MAX_DEPTH);
}

fn scan_level(engine: &Engine, text: &str, work: Option<&Work>, report: &mut Report, depth: usize) {
    if !report.may_be_encoded {
        return;
    }
    let runs = runs::visible(text);
    report.has_encoded_text |= runs.iter().any(|run| run.hides_text || depth == 0);
    if depth == 0 {
        return;
    }
    let has_carriers = report.has_carriers;
    let mut scan_inner = |inner_text: &str, locate: &dyn Fn(Span) -> Option<Span>| {
        let mut inner = Scanner::scan_with(engine, Side::Input, inner_text, true, work.cloned());
        scan_level(engine, inner_text, work, &mut inner, depth - 1);
        report.has_encoded_text |= inner.has_encoded_text;
        let scored = inner.scored.and_then(|scored| Some(Scored { span: locate(scored.span)?, ..scored }));
        if let Some((remarks, inner)) = report.remarks.as_mut().zip(inner.remarks) {
            remarks.is_emergency |= inner.is_emergency && scored.is_some();
            remarks.unread_from = remarks.unread_from.or(inner.unread_from.map(|_| 0));
        }
        report.scored = scored.into_iter().chain(report.scored).max_by_key(|scored| scored.score);
        add(
            engine,
            report,
            inner.findings.iter().filter_map(|found| Some(Finding { span: locate(found.span)?, ..*found })),
        );
    };
    if !runs.is_empty() {
        let decoded = Decoded::new(text, &runs);
        scan_inner(&decoded.text, &|span| decoded.locate(span));
    }
    for (span, carried) in has_carriers.then(|| runs::invisible(text)).into_iter().flatten() {
        scan_inner(&carried, &|_| Some(span));
    }
}

/// What is encoded is not redacted, so no match may say that it is.
fn add(engine: &Engine, report: &mut Report, findings: impl IntoIterator<Item = Finding>) {
    for finding in findings
        .into_iter()
        .filter(|found| engine.rule(found.rule).is_some_and(|rule| rule.action != Action::Redact))
    {
        report.has_encoded_text = true;
        keep(&mut report.findings, finding);
    }
}

/// Adds the plain text between two runs, without its middle if it is long.
fn push_context(text: &mut String, plain: &str) {
    if plain.len() <= 2 * CONTEXT_BYTES {
        return text.push_str(plain);
    }
    let before_tail = head(plain, plain.len() - CONTEXT_BYTES);
    text.extend([head(plain, CONTEXT_BYTES), "\n\n", plain.get(before_tail.len()..).unwrap_or_default()]);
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
            push_context(&mut text, original.get(copied..run.span.start as usize).unwrap_or_default());
            places.push((Span::new(text.len(), text.len() + run.text.len()), run.span));
            text.push_str(&run.text);
            copied = run.span.end as usize;
        }
        push_context(&mut text, original.get(copied..).unwrap_or_default());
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
