//! CSV, as spreadsheets save it and as people type it.

use anyhow::{Result, bail};
use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use serde_json::{Map, Value};

use super::lines::{Lines, MAX_ROW_BYTES};
use super::{Column, Label, formula};

/// How far down the header may sit, under titles, notes or a `sep=` line.
const HEADER_SEARCH_LINES: usize = 20;

pub struct Sheet {
    parser: Reader,
    separator: u8,
    /// The header has a space after each separator, so such a space is no part of a cell.
    padded: bool,
    header: Vec<String>,
}

#[derive(Default)]
struct Record {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// The lines as they are in the file.
    source: String,
}

impl Sheet {
    pub fn new(separator: u8, header_line: &str) -> Self {
        let parser = ReaderBuilder::new().delimiter(separator).build();
        let padded = header_line.contains(&format!("{} ", char::from(separator)));
        let mut sheet = Self { parser, separator, padded, header: Vec::new() };
        let mut record = Record::default();
        if sheet.feed(&mut record, header_line.to_owned()) {
            sheet.header = record.cells().iter().map(|name| name.trim().to_lowercase()).collect();
        }
        sheet
    }

    /// The header is the first line that holds the wanted columns, and it tells the separator.
    pub fn find_header(lines: &mut Lines, mut line: String, columns: &[Column]) -> Result<Self> {
        let first = lines.number;
        for _ in 0..HEADER_SEARCH_LINES {
            for sheet in [b',', b';', b'\t', b'|'].map(|separator| Self::new(separator, &line)) {
                let count = |column: &String| sheet.header.iter().filter(|name| *name == column).count();
                let found = columns.iter().map(|column| column.names.iter().find(|name| count(name) > 0));
                let Some(found) = found.collect::<Option<Vec<_>>>() else { continue };
                if let Some(column) = found.into_iter().find(|column| count(column) > 1) {
                    return Err(lines.error(lines.number, format!("two columns named `{column}`")));
                }
                return Ok(sheet);
            }
            let Some(next) = lines.next_filled()? else { break };
            line = next;
        }
        let names: Vec<_> = columns.iter().map(|column| column.names.join("` or `")).collect();
        let names = names.join("` and `");
        let message = format!(
            "neither a JSON object nor a CSV header that names `{names}`; --help shows how to name other columns"
        );
        Err(lines.error(first, message))
    }

    /// Feeds the parser line by line, which keeps line numbers exact and shows an unclosed quote.
    pub fn read_record(&mut self, mut line: String, lines: &mut Lines) -> Result<Vec<String>> {
        const UNCLOSED: &str = "a quote opens here and is not closed";
        let start = lines.number;
        let mut record = Record::default();
        while !self.feed(&mut record, line) {
            match lines.next()? {
                Some(next) if record.bytes.len() <= MAX_ROW_BYTES => line = next,
                _ => return Err(lines.error(start, UNCLOSED)),
            }
        }
        // A stray quote swallows rows until some later quote seems to close it.
        if lines.number > start && (!self.is_well_quoted(&record.source) || self.is_rows(&record.source)) {
            return Err(lines.error(start, UNCLOSED));
        }
        Ok(record.cells())
    }

    /// Whether every quote that opens is closed, and at the end of a cell.
    fn is_well_quoted(&self, source: &str) -> bool {
        let unescaped = source.replace("\"\"", "");
        let ends_cell =
            |after: &str| after.trim_start_matches(' ').starts_with([char::from(self.separator), '\n']);
        unescaped.matches('"').count().is_multiple_of(2)
            && unescaped.split('"').skip(2).step_by(2).all(ends_cell)
    }

    /// Whether each line would be a labelled row by itself, as when `12"` closes the stray quote.
    fn is_rows(&self, source: &str) -> bool {
        // A digit or a letter alone is too common in text to tell a row by.
        let is_label = |cell: &str| {
            let cell = cell.trim_matches([' ', '"']);
            cell.len() > 1 && Label::parse(cell).is_some()
        };
        let mut rows = source.lines().filter(|line| !line.trim().is_empty());
        rows.all(|line| {
            line.contains(char::from(self.separator)) && line.split(char::from(self.separator)).any(is_label)
        })
    }

    /// Parses one more line, and says whether it ended the record.
    fn feed(&mut self, record: &mut Record, line: String) -> bool {
        let line = line + "\n";
        record.source += &line;
        let (mut output, mut ends) = (vec![0; line.len()], [0; 2]);
        let (mut result, mut ended) = (ReadRecordResult::InputEmpty, 0);
        for piece in line.split_inclusive(char::from(self.separator)) {
            let starts_padded_cell = self.padded && ended > 0;
            let piece = if starts_padded_cell { piece.trim_start_matches(' ') } else { piece };
            let written;
            (result, _, written, ended) = self.parser.read_record(piece.as_bytes(), &mut output, &mut ends);
            record.bytes.extend_from_slice(&output[..written]);
            record.ends.extend_from_slice(&ends[..ended]);
        }
        result == ReadRecordResult::Record
    }

    pub fn fields(&self, cells: Vec<String>) -> Result<Map<String, Value>> {
        if cells.iter().skip(self.header.len()).any(|cell| !cell.trim().is_empty()) {
            bail!(
                "{} cells under a header of {}; put quotes round a text that holds the separator",
                cells.len(),
                self.header.len()
            );
        }
        let named = self.header.iter().cloned().zip(cells);
        let filled = named.filter(|(_, cell)| !cell.is_empty());
        Ok(filled.map(|(name, cell)| (name, formula::unguard(&cell).into())).collect())
    }
}

impl Record {
    fn cells(&self) -> Vec<String> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let cells = starts.zip(&self.ends).map(|(&start, &end)| &self.bytes[start..end]);
        cells.map(|cell| String::from_utf8_lossy(cell).into_owned()).collect()
    }
}
