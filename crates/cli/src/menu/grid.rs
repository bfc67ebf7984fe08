//! A CSV file or a workbook as rows of text.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use calamine::{Data, Reader as _, SheetType, SheetVisible, Xlsx};

use crate::input::{Lines, Reader, Sheet};

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_ROWS: usize = 50_000;
const MAX_COLUMNS: usize = 256;
const MAX_CELL_BYTES: usize = 4_000;

#[derive(Default)]
pub struct Grid {
    /// The worksheet's name.
    pub tab: Option<String>,
    pub is_hidden: bool,
    /// Row `n` here is row `n + 1` in a spreadsheet.
    pub rows: Vec<Vec<String>>,
}

pub enum Source {
    Workbook(Vec<Grid>),
    /// The same file as each separator reads it.
    Text(Vec<Result<Grid>>),
}

impl Grid {
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows.get(row).and_then(|cells| cells.get(column)).map_or("", String::as_str)
    }

    /// The cells of a row that hold something, each with its column.
    pub fn filled(&self, row: usize) -> impl Iterator<Item = (usize, &str)> {
        let cells = self.rows.get(row).into_iter().flatten().map(String::as_str);
        cells.enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// A cell as a spreadsheet names it, with its row spelt out for those who read the file as text.
    pub fn place(&self, row: usize, column: usize) -> String {
        let letter = |index: usize| char::from(b'A' + (index % 26) as u8);
        let first = (column / 26).checked_sub(1).map(letter).map(String::from).unwrap_or_default();
        format!("cell {first}{}{} ({})", letter(column), row + 1, self.row_name(row))
    }

    pub fn row_name(&self, row: usize) -> String {
        let tab = self.tab.as_ref().map(|tab| format!(" of \"{tab}\"")).unwrap_or_default();
        format!("row {}{tab}", row + 1)
    }

    fn set(&mut self, row: usize, column: usize, text: &str) -> Result<()> {
        let text = text.trim_matches(|ch: char| ch.is_whitespace() || matches!(ch, '\u{feff}' | '\u{200b}'));
        if text.is_empty() {
            return Ok(());
        }
        ensure!(row < MAX_ROWS, "the sheet has more than {MAX_ROWS} rows");
        ensure!(column < MAX_COLUMNS, "the sheet has more than {MAX_COLUMNS} columns");
        ensure!(
            text.len() <= MAX_CELL_BYTES,
            "{} holds more than {MAX_CELL_BYTES} bytes",
            self.place(row, column)
        );
        self.rows.resize(self.rows.len().max(row + 1), Vec::new());
        let cells = &mut self.rows[row];
        cells.resize(cells.len().max(column + 1), String::new());
        text.clone_into(&mut cells[column]);
        Ok(())
    }
}

pub fn read(path: &Path, reader: &Reader) -> Result<Source> {
    let mut start = Vec::new();
    if path.is_file() {
        let file = File::open(path).context("cannot read it")?;
        ensure!(file.metadata()?.len() <= MAX_FILE_BYTES, "the file is larger than 16 MiB");
        file.take(4).read_to_end(&mut start)?;
    }
    match start.as_slice() {
        b"PK\x03\x04" => workbook(path).map(Source::Workbook),
        b"\xd0\xcf\x11\xe0" => {
            bail!("this is an old or a password-protected workbook; save it as XLSX or CSV")
        }
        b"%PDF" => bail!("this is a PDF; import the spreadsheet that it was made from"),
        _ => {
            let (mut lines, mut text) = (reader.lines(path)?, Vec::new());
            while let Some(line) = lines.next()? {
                ensure!(lines.bytes_read <= MAX_FILE_BYTES, "the file is larger than 16 MiB");
                text.push(line);
            }
            let text = text.join("\n");
            let grid = |separator| separated(Lines::of(&lines.name, text.clone()), separator, &text);
            Ok(Source::Text([b',', b';', b'\t', b'|'].map(grid).into()))
        }
    }
}

fn separated(mut lines: Lines, separator: u8, text: &str) -> Result<Grid> {
    let padded_quote = format!("{} \"", char::from(separator));
    let mut sheet = Sheet::new(separator, if text.contains(&padded_quote) { &padded_quote[..2] } else { "" });
    let (mut grid, mut row) = (Grid::default(), 0);
    while let Some(line) = lines.next()? {
        if !line.is_empty() {
            for (column, cell) in sheet.read_record(line, &mut lines)?.iter().enumerate() {
                grid.set(row, column, cell)?;
            }
        }
        row += 1;
    }
    Ok(grid)
}

fn workbook(path: &Path) -> Result<Vec<Grid>> {
    let mut book: Xlsx<BufReader<File>> =
        calamine::open_workbook(path).context("this is no XLSX workbook; save it as XLSX or CSV")?;
    let tabs = book.sheets_metadata().to_vec();
    let tabs = tabs.into_iter().filter(|tab| tab.typ == SheetType::WorkSheet);
    tabs.map(|tab| worksheet(&mut book, tab.name, tab.visible != SheetVisible::Visible)).collect()
}

/// Cell by cell, since one stray cell far away would make the whole range too large to hold.
fn worksheet(book: &mut Xlsx<BufReader<File>>, name: String, is_hidden: bool) -> Result<Grid> {
    let mut grid = Grid { tab: Some(name.clone()), is_hidden, rows: Vec::new() };
    let mut cells = book.worksheet_cells_reader(&name)?;
    while let Some(cell) = cells.next_cell()? {
        let (row, column) = cell.get_position();
        grid.set(row as usize, column as usize, &Data::from(cell.get_value().clone()).to_string())?;
    }
    drop(cells);
    for merged in book.merge_cells_by_sheet_name(&name)? {
        let (top, left) = (merged.start.0 as usize, merged.start.1 as usize);
        let text = grid.cell(top, left).to_owned();
        // A title or a section's heading stays one cell.
        let right = if grid.filled(top).count() > 1 { merged.end.1 as usize } else { left };
        for row in top..=(merged.end.0 as usize).min(grid.rows.len()) {
            for column in left..=right.min(MAX_COLUMNS - 1) {
                grid.set(row, column, &text)?;
            }
        }
    }
    Ok(grid)
}
