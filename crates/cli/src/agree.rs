//! `paritygate agree`: two labellings of the same cases.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::Status;
use crate::eval::{FORMAT, ListArg};
use crate::input::{Column, Label, Reader};
use crate::stats::{RATE_LEGEND, Rate, cohens_kappa};
use crate::terminal::{self, Table, visible};

const LABELS: [Label; 3] = [Label::Block, Label::Pass, Label::Unknown];

#[derive(clap::Args)]
pub struct Args {
    /// One labelling: JSON Lines or CSV, with `expect` and either `id` or `text`
    a: PathBuf,
    /// The other
    b: PathBuf,
    #[command(flatten)]
    reader: Reader,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    list: ListArg,
}

struct Labelled {
    line: u64,
    id: Option<String>,
    text: Option<String>,
    label: Label,
}

#[derive(Serialize)]
struct Agreement {
    format: u32,
    paired_by: &'static str,
    only_in_a: usize,
    only_in_b: usize,
    labels: [Label; 3],
    /// Rows are A's labels, and columns are B's.
    matrix: [[u64; 3]; 3],
    agreement: Rate,
    kappa: Option<f64>,
    disagreements: Vec<Disagreement>,
}

#[derive(Serialize)]
struct Disagreement {
    id: Option<String>,
    text: Option<String>,
    a: Label,
    b: Label,
}

pub fn run(args: &Args) -> Result<Status> {
    let (a, b) = (read(&args.reader, &args.a)?, read(&args.reader, &args.b)?);
    let all_have = |key: Key| a.iter().chain(&b).all(|row| key(row).is_some());
    let keys: [(_, Key); 2] = [("id", |row| row.id.as_deref()), ("text", |row| row.text.as_deref())];
    let Some((paired_by, key)) = keys.into_iter().find(|(_, key)| all_have(*key)) else {
        bail!("to pair the cases, every row of both files needs an `id`, or every row a `text`");
    };
    index(&a, key, paired_by, &args.a)?;
    let in_b = index(&b, key, paired_by, &args.b)?;

    let mut matrix = [[0; 3]; 3];
    let mut disagreements = Vec::new();
    let mut paired = 0;
    for (first, second) in a.iter().filter_map(|row| Some((row, in_b.get(&key(row))?))) {
        let texts = first.text.as_ref().zip(second.text.as_ref());
        ensure!(
            texts.is_none_or(|(first, second)| first.trim() == second.trim()),
            "not the same cases: {}, line {} and {}, line {} have one id and different texts",
            args.a.display(),
            first.line,
            args.b.display(),
            second.line
        );
        paired += 1;
        matrix[first.label as usize][second.label as usize] += 1;
        if first.label != second.label && disagreements.len() < args.list.limit(args.json) {
            let text = first.text.clone().or_else(|| second.text.clone());
            let id = first.id.clone().or_else(|| second.id.clone());
            disagreements.push(Disagreement { id, text, a: first.label, b: second.label });
        }
    }
    ensure!(paired > 0, "the files have no {paired_by} in common");
    let agreement = Agreement {
        format: FORMAT,
        paired_by,
        only_in_a: a.len() - paired,
        only_in_b: b.len() - paired,
        labels: LABELS,
        matrix,
        agreement: Rate::new((0..3).map(|label| matrix[label][label]).sum(), paired as u64),
        kappa: cohens_kappa(&matrix),
        disagreements,
    };
    terminal::report(&agreement, args.json)?;
    Ok(Status::Clear)
}

type Key = fn(&Labelled) -> Option<&str>;

fn read(reader: &Reader, path: &PathBuf) -> Result<Vec<Labelled>> {
    let mut rows = Vec::new();
    reader.each_row(std::slice::from_ref(path), &[Column::new("expect", None)], |row| {
        let (id, text, label) = (row.name("id")?, row.text("text")?, Label::from_row(row)?);
        rows.push(Labelled { line: row.line, id, text, label });
        Ok(())
    })?;
    Ok(rows)
}

fn index<'a>(
    rows: &'a [Labelled],
    key: Key,
    key_name: &str,
    path: &std::path::Path,
) -> Result<HashMap<Option<&'a str>, &'a Labelled>> {
    let mut index = HashMap::new();
    for row in rows {
        if let Some(earlier) = index.insert(key(row), row) {
            let (name, line) = (path.display(), row.line);
            bail!("{name}, line {line}: the same {key_name} as on line {}", earlier.line);
        }
    }
    Ok(index)
}

impl Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.disagreements.is_empty() {
            writeln!(f, "Disagreements ({})", self.agreement.n - self.agreement.hits)?;
            for Disagreement { id, text, a, b } in &self.disagreements {
                let case: Vec<_> = id.iter().chain(text).map(|part| visible(part)).collect();
                writeln!(f, "  A {a}, B {b}: {}", case.join(" "))?;
            }
            writeln!(f)?;
        }
        let mut matrix = Table::new(&[&"", &"B block", &"B pass", &"B unknown"]);
        for (label, [block, pass, unknown]) in LABELS.iter().zip(&self.matrix) {
            matrix.row(&[&format!("A {label}"), block, pass, unknown]);
        }
        let kappa = match self.kappa {
            Some(kappa) => format!("{kappa:.3}"),
            None => "undefined: both gave one label throughout".to_owned(),
        };
        let unpaired = format!("{} only in A, {} only in B", self.only_in_a, self.only_in_b);
        let mut summary = Table::new(&[&"agreement", &self.agreement]);
        summary.row(&[&"Cohen's κ", &kappa]);
        summary.row(&[&"paired by", &self.paired_by]);
        summary.row(&[&"left out", &unpaired]);
        writeln!(f, "{matrix}\n{summary}\n{RATE_LEGEND}")
    }
}
