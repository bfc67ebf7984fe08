//! Reading data files, one row at a time: bytes to lines, lines to rows, rows to cases.

mod case;
mod columns;
pub mod formula;
mod lines;
mod rows;
mod sheet;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;

pub use case::{Case, Label};
pub use columns::{CaseColumns, Column};
pub use lines::Lines;
pub use rows::{Row, Rows};
pub use sheet::Sheet;

use crate::terminal;

#[derive(clap::Args)]
pub struct Reader {
    /// The files' encoding, such as windows-1252 [default: UTF-8, or what a byte order mark says]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(label.as_bytes()).ok_or("try utf-8, windows-1252, shift_jis or euc-kr")
}

impl Reader {
    pub fn lines(&self, path: &Path) -> Result<Lines> {
        Lines::open(path, self.encoding)
    }

    /// Visits every row of the files under a progress bar.
    pub fn each_row(
        &self,
        paths: &[PathBuf],
        columns: &[Column],
        visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        self.each_row_of(paths, "cases", |_, lines| Rows::new(lines, columns), visit)
    }

    /// Files are read in the order of their names, so that how a shell sorts them changes no result.
    pub fn each_row_of(
        &self,
        paths: &[PathBuf],
        what: &str,
        open: impl Fn(&Path, Lines) -> Result<Rows>,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut paths = paths.to_vec();
        paths.sort();
        let sizes = paths.iter().filter_map(|path| fs::metadata(path).ok());
        let bar = terminal::progress_bar(sizes.map(|file| file.len()).sum())?;
        for path in &paths {
            let mut rows = open(path, self.lines(path)?)?;
            let start = bar.position();
            let mut empty = true;
            while let Some(row) = rows.next()? {
                visit(&row).with_context(|| format!("{}, line {}", path.display(), row.line))?;
                bar.set_position(start + rows.bytes_read());
                empty = false;
            }
            ensure!(!empty, "{} holds no {what}", path.display());
        }
        Ok(())
    }

    /// Returns how many rows were left out for want of a label.
    pub fn each_case(
        &self,
        paths: &[PathBuf],
        columns: &CaseColumns,
        mut visit: impl FnMut(Case) -> Result<()>,
    ) -> Result<u64> {
        let mut unlabelled = 0;
        self.each_row(paths, &columns.list(), |row| {
            if row.name("expect")?.is_some() {
                return visit(Case::from_row(row)?);
            }
            ensure!(
                columns.skip_unlabelled,
                "`expect` is missing or empty; --skip-unlabelled leaves such rows out"
            );
            unlabelled += 1;
            Ok(())
        })?;
        Ok(unlabelled)
    }
}

/// Opens a file for output, unless that would empty one of the command's own inputs.
pub fn create<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<BufWriter<File>> {
    if let Ok(output) = fs::canonicalize(path) {
        let mut inputs = inputs.into_iter().filter_map(|input| fs::canonicalize(input).ok());
        ensure!(
            !inputs.any(|input| input == output),
            "{} is both read and written; name another file for the output",
            path.display()
        );
    }
    let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(BufWriter::new(file))
}
