//! `paritygate menu import`: from a shop's allergen sheet to the `[[menu.item]]` tables of a policy.
//!
//! A wrong guess here hurts someone, so whatever could be read in two ways stops the import.

mod grid;
mod header;
mod import;
mod layout;
mod legend;
mod list;
mod table;
mod words;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use self::grid::{Grid, Source};
use self::header::{Header, Role};
use self::import::Import;
use self::table::Table;
use self::words::{Allergen, Heading, Mark, Scope, Words, fold};
use crate::{Status, input, terminal};

const NO_HEADER: &str = "found no header; the sheet needs a column of names, and either a column for each \
                         allergen or one headed \"Allergens\"";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print an allergen sheet as [[menu.item]] tables, to append to a policy
    Import(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// CSV or XLSX
    sheet: PathBuf,
    /// What a mark, a heading or a word means: contains, may, absent, ignore (a column) or an allergen's id
    #[arg(long, value_name = "TEXT=MEANING", value_parser = parse_reading)]
    read: Vec<(String, String)>,
    /// Allergens that every item was checked for, beyond those that the sheet names
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    recorded: Vec<String>,
    #[command(flatten)]
    reader: input::Reader,
}

fn parse_reading(text: &str) -> Result<(String, String), &'static str> {
    let (text, meaning) = text.rsplit_once('=').ok_or("write it as in X=contains")?;
    let is_word =
        !meaning.is_empty() && meaning.chars().all(|ch| ch.is_lowercase() || ch.is_numeric() || ch == '-');
    is_word.then(|| (text.to_owned(), meaning.to_owned())).ok_or("the meaning is one word in lower case")
}

pub fn run(Command::Import(args): &Command) -> Result<Status> {
    let import = import(args).map_err(|error| {
        let (name, message) = (args.sheet.display().to_string(), terminal::visible(&format!("{error:#}")));
        if message.contains(&name) { anyhow!(message) } else { anyhow!("{name}: {message}") }
    })?;
    terminal::print(&import.to_toml())?;
    eprint!("{}", import.summary());
    Ok(Status::Clear)
}

fn import(args: &Args) -> Result<Import> {
    let mut words = Words::built_in()?;
    args.teach(&mut words);
    let grids = match grid::read(&args.sheet, &args.reader)? {
        Source::Workbook(grids) => grids,
        Source::Text(readings) => vec![best_reading(readings, &words)?],
    };
    // A legend may have a worksheet to itself.
    let headers: Vec<_> =
        grids.iter().map(|grid| Header::find(grid, &words).filter(|_| !grid.is_hidden)).collect();
    let mut import = Import::default();
    for (grid, _) in
        grids.iter().zip(&headers).filter(|(grid, header)| header.is_none() && !grid.rows.is_empty())
    {
        let why = if grid.is_hidden { "is hidden" } else { "has no allergen header" };
        import
            .skipped
            .push(format!("the worksheet \"{}\", which {why}", grid.tab.as_deref().unwrap_or_default()));
        if !grid.is_hidden {
            legend::learn(grid, &(grid.rows.len()..grid.rows.len()), &mut words)?;
        }
    }
    ensure!(headers.iter().any(Option::is_some), NO_HEADER);
    for (grid, header) in grids.iter().zip(headers) {
        if let Some(header) = header {
            read_grid(grid, header, words.clone(), args, &mut import)?;
        }
    }
    ensure!(!import.items.is_empty(), "there are no items under the header");
    ensure!(
        import.items.iter().any(|item| !item.allergens.is_empty()),
        "no item has an allergen; colours and pictures cannot be read, so type a mark in each such cell"
    );
    import.items.iter_mut().for_each(|item| item.recorded.extend(args.recorded.iter().cloned()));
    Ok(import)
}

/// The right separator shows the header soonest, and in the most columns.
fn best_reading(readings: Vec<Result<Grid>>, words: &Words) -> Result<Grid> {
    let (mut best, mut failure) = (None, None);
    for reading in readings {
        match reading.map(|grid| (Header::find(&grid, words), grid)) {
            Ok((Some(header), grid)) => {
                let known = header.columns.iter().filter(|column| column.role != Role::Unknown).count();
                let rank = (header.rows.start, header.rows.end, usize::MAX - known);
                if best.as_ref().is_none_or(|(best, _)| rank < *best) {
                    best = Some((rank, grid));
                }
            }
            Ok((None, _)) => {}
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    match (best, failure) {
        (Some((_, grid)), _) => Ok(grid),
        (None, Some(error)) => Err(error),
        (None, None) => bail!(NO_HEADER),
    }
}

fn read_grid(grid: &Grid, first: Header, mut words: Words, args: &Args, import: &mut Import) -> Result<()> {
    let legend = legend::learn(grid, &first.rows, &mut words)?;
    args.teach(&mut words);
    let is_filled = |row: &usize| grid.filled(*row).next().is_some();
    for row in
        (0..grid.rows.len()).filter(|row| *row < first.rows.start || legend.contains(row)).filter(is_filled)
    {
        import.skip(grid, row, &words);
    }
    import.last_skipped = None;

    let mut next = Some(first);
    while let Some(mut header) = next.take() {
        for column in &mut header.columns {
            if args
                .read
                .iter()
                .any(|(text, meaning)| meaning == "ignore" && fold(text) == fold(&column.title))
            {
                column.role = Role::Text(Heading::Other);
            }
        }
        let mut body = Vec::new();
        for row in (header.rows.end..grid.rows.len()).filter(|row| !legend.contains(row)).filter(is_filled) {
            next = header.repeated_at(grid, row, &words);
            if let Some(next) = &next {
                body.retain(|row| *row < next.rows.start);
                break;
            }
            body.push(row);
        }
        Table::new(grid, &header, &body, &words)?.read_into(import)?;
    }
    Ok(())
}

impl Args {
    fn teach(&self, words: &mut Words) {
        for (text, meaning) in &self.read {
            match meaning.as_str() {
                "contains" => words.define_mark(text, Mark::Contains),
                "may" => words.define_mark(text, Mark::May),
                "absent" => words.define_mark(text, Mark::Absent),
                "ignore" => {}
                id => words.define_allergen(text, Allergen { ids: vec![id.to_owned()], scope: Scope::Whole }),
            }
        }
    }
}
