//! Every case with its outcome, as CSV that is safe to open in a spreadsheet.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};

use super::Judgement;
use crate::input::Case;

const HEADER: [&str; 11] =
    ["id", "side", "text", "expect", "clause", "lang", "source", "outcome", "rules", "evidence", "notes"];

pub struct Sheet(csv::Writer<BufWriter<File>>);

impl Sheet {
    pub fn new(mut file: BufWriter<File>) -> Result<Self> {
        // Excel reads a file as UTF-8 only when it starts with a byte order mark.
        file.write_all("\u{feff}".as_bytes())?;
        // Quoting every cell also holds where the spreadsheet's own separator is a semicolon.
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(file);
        writer.write_record(HEADER)?;
        Ok(Self(writer))
    }

    pub fn add(&mut self, case: &Case, judgement: &Judgement) -> Result<()> {
        let hits = judgement.hits.iter();
        let (rules, evidence): (Vec<_>, Vec<_>) =
            hits.map(|(rule, span)| (rule.as_str(), case.text.get(span.clone()).unwrap_or_default())).unzip();
        let cells = [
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
        ];
        self.0.write_record(cells.map(defuse)).context("cannot write the CSV file")
    }

    pub fn finish(mut self) -> Result<()> {
        self.0.flush().context("cannot write the CSV file")
    }
}

/// A leading apostrophe keeps a spreadsheet from running the cell as a formula.
fn defuse(cell: String) -> String {
    let formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if formula || cell.starts_with(['\t', '\r', '\n']) { format!("'{cell}") } else { cell }
}
