//! Every case with its outcome, as rows of a spreadsheet.

use super::Judgement;
use crate::input::Case;

pub const HEADER: [&str; 11] =
    ["id", "side", "text", "expect", "clause", "lang", "source", "outcome", "rules", "evidence", "notes"];

pub fn row(case: &Case, judgement: &Judgement) -> [String; HEADER.len()] {
    let hits = judgement.hits.iter();
    let (rules, evidence): (Vec<_>, Vec<_>) =
        hits.map(|(rule, span)| (rule.as_str(), case.text.get(span.clone()).unwrap_or_default())).unzip();
    [
        case.id.clone(),
        case.side.to_string(),
        case.text.clone(),
        case.expect.to_string(),
        case.clause.clone().unwrap_or_default(),
        case.lang.clone().unwrap_or_default(),
        case.source.clone().unwrap_or_default(),
        judgement.outcome.to_string(),
        rules.join("; "),
        evidence.join("; "),
        judgement.notes.join("; "),
    ]
}
