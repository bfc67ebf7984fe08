//! CSV that is safe to open in a spreadsheet.

use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};

use crate::input::formula;

pub struct Spreadsheet(csv::Writer<BufWriter<File>>);

impl Spreadsheet {
    pub fn new(mut file: BufWriter<File>, header: &[&str]) -> Result<Self> {
        // Excel reads a file as UTF-8 only when it starts with a byte order mark.
        file.write_all("\u{feff}".as_bytes())?;
        // Quoting every cell also holds where the spreadsheet's own separator is a semicolon.
        let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(file);
        writer.write_record(header)?;
        Ok(Self(writer))
    }

    pub fn add(&mut self, cells: &[String]) -> Result<()> {
        self.0
            .write_record(cells.iter().map(|cell| formula::guard(cell)))
            .context("cannot write the CSV file")
    }

    pub fn finish(mut self) -> Result<()> {
        self.0.flush().context("cannot write the CSV file")
    }
}
