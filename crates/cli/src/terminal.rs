//! Printing results. Text from a file or a server goes through [`visible`] before it is shown.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

/// Writes a command's result to standard output, as JSON or for people.
pub fn report(result: &(impl Serialize + Display), json: bool) -> Result<()> {
    if json { print(&(serde_json::to_string_pretty(result)? + "\n")) } else { print(&result.to_string()) }
}

/// Writes to standard output. A reader that stops early, like `head`, leaves the status as it is.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Spells out control, invisible and direction-changing characters, so that they cannot act.
pub fn visible(text: &str) -> String {
    let escaped = text.escape_debug().to_string();
    escaped.replace("\\'", "'").replace("\\\"", "\"")
}

/// A fraction as a percentage, never rounded to none or to all unless it is.
pub fn percent(fraction: f64) -> String {
    let value = fraction * 100.0;
    match value {
        0.0 | 100.0 => format!("{value:.0}%"),
        ..0.005 => "<0.01%".to_owned(),
        99.995.. => ">99.99%".to_owned(),
        ..1.0 | 99.9.. => format!("{value:.2}%"),
        _ => format!("{value:.1}%"),
    }
}

/// A bar on standard error, drawn only when that is a terminal.
pub fn progress_bar(total_bytes: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{bar:40} {percent}%  {elapsed}, {eta} left")?;
    let bar = ProgressBar::new(total_bytes).with_style(style);
    Ok(bar.with_finish(ProgressFinish::AndClear))
}

/// Left-aligned columns. Every cell is made [`visible`].
#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: &[&dyn Display]) -> Self {
        let mut table = Self::default();
        table.row(header);
        table
    }

    pub fn row(&mut self, cells: &[&dyn Display]) {
        let cells = cells.iter().map(|cell| visible(&cell.to_string()));
        self.rows.push(cells.collect());
    }
}

impl Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.width().max(*width);
            }
        }
        for row in &self.rows {
            let mut line = String::new();
            for (width, cell) in widths.iter().zip(row) {
                line += cell;
                line += &" ".repeat(width - cell.width() + 2);
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_characters_that_could_act_are_spelt_out() {
        assert_eq!(visible("\u{1b}[2J\u{9b}\u{202e}a\u{200b}\r\n"), r"\u{1b}[2J\u{9b}\u{202e}a\u{200b}\r\n");
        let ordinary = "It's \"maïs\", 땅콩, ถั่ว 🥐";
        assert_eq!(visible(ordinary), ordinary);
    }

    #[test]
    fn rounding_never_claims_none_or_all() {
        let shown = [0.0, 1e-6, 0.002, 0.5, 0.9996, 0.999_999, 1.0].map(percent);
        assert_eq!(shown, ["0%", "<0.01%", "0.20%", "50.0%", "99.96%", ">99.99%", "100%"]);
    }
}
