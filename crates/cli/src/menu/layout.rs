//! Settles what a table's columns and marks mean, now that its cells can be seen too.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::grid::Grid;
use super::header::{Header, Role};
use super::list::{self, Presence};
use super::words::{Heading, Mark, Scope, Words};

pub struct Layout {
    pub name: usize,
    pub code: Option<usize>,
    /// The allergens that have a column.
    pub recorded: BTreeSet<String>,
    /// What a cross and a ring mean here.
    pub cross: Mark,
    pub unread: Vec<String>,
}

impl Layout {
    /// `body` is the rows under the header.
    pub fn of(grid: &Grid, header: &Header, body: &[usize], words: &Words) -> Result<Self> {
        let cells = |column: usize| {
            body.iter().map(move |row| (*row, grid.cell(*row, column))).filter(|(_, cell)| !cell.is_empty())
        };
        let holds_names = |column: &usize| {
            header.columns[*column].role == Role::Unknown
                && cells(*column)
                    .any(|(_, cell)| words.mark(cell).is_none() && cell.contains(char::is_alphabetic))
        };
        let first_allergen =
            header.columns.iter().position(|column| matches!(column.role, Role::Marks(..) | Role::List(_)));
        let mut code = header.position(Heading::Code).or(header.position(Heading::Number));
        let names: Vec<usize> = (0..header.columns.len())
            .filter(|index| header.columns[*index].role == Role::Text(Heading::Name))
            .collect();
        // Of "Menu" and "Dish", the column that tells the rows apart holds the names.
        let distinct = |column: &usize| {
            cells(*column)
                .map(|(_, cell)| cell)
                .filter(|cell| cell.contains(char::is_alphabetic))
                .collect::<BTreeSet<_>>()
                .len()
        };
        let name = (names.into_iter().rev().max_by_key(distinct))
            .or_else(|| (0..first_allergen.unwrap_or(0)).find(holds_names))
            .or(header.position(Heading::Description))
            .or_else(|| code.take());
        let Some(name) = name else {
            bail!(
                "{}: no column holds the items' names; head one \"Name\"",
                grid.row_name(header.rows.start)
            );
        };

        let recorded = recorded(header, words);
        let mut unread = Vec::new();
        for (index, column) in
            header.columns.iter().enumerate().filter(|(index, _)| *index != name && Some(*index) != code)
        {
            let (place, title) = (grid.place(column.row, index), &column.title);
            let remedy = format!(
                "rename the column, or pass --read \"{title}=ID\" with an allergen's id, or --read \"{title}=ignore\""
            );
            match &column.role {
                Role::Marks(..) | Role::List(_) | Role::Text(Heading::Alias) => continue,
                Role::FreeFrom(allergens) => ensure!(
                    allergens.iter().flat_map(|allergen| &allergen.ids).all(|id| recorded.contains(id)),
                    "{place}: \"{title}\" marks what an item lacks, and the import needs what it contains; add such a column, or pass --read \"{title}=ignore\""
                ),
                Role::Text(_) => {}
                Role::Unknown => {
                    let is_telling = |cell: &str| match words.mark(cell) {
                        Some(_) => true,
                        None => {
                            list::read(cell, Presence::Contains, words).is_ok_and(|found| !found.is_empty())
                        }
                    };
                    let telling: Vec<_> = cells(index).filter(|(_, cell)| is_telling(cell)).collect();
                    let has_marks = !telling.is_empty() && telling.len() * 2 >= cells(index).count();
                    if let Some((row, cell)) = telling.first().filter(|_| title.is_empty()) {
                        ensure!(
                            !has_marks,
                            "{}: \"{cell}\" stands under no heading; give the column one, or put quotes round a cell that holds the separator",
                            grid.place(*row, index)
                        );
                    }
                    let is_mark = |other: Option<usize>| {
                        other
                            .and_then(|other| header.columns.get(other))
                            .is_some_and(|other| matches!(other.role, Role::Marks(..)))
                    };
                    let is_among_marks =
                        !title.is_empty() && is_mark(index.checked_sub(1)) && is_mark(Some(index + 1));
                    ensure!(
                        !has_marks && !is_among_marks && words.allergens(title).is_empty(),
                        "{place}: the column \"{title}\" may be an allergen, and is none that the import knows; {remedy}"
                    );
                }
            }
            if !title.is_empty() {
                unread.push(title.clone());
            } else if let Some((row, _)) = cells(index).next() {
                unread.push(format!("the one from {} down", grid.place(row, index)));
            }
        }
        let cross = cross(grid, header, body, words)?;
        Ok(Self { name, code, recorded, cross, unread })
    }
}

fn recorded(header: &Header, words: &Words) -> BTreeSet<String> {
    let (mut recorded, mut kinds) = (BTreeSet::new(), Vec::new());
    for column in &header.columns {
        let Role::Marks(allergens, Presence::Contains) = &column.role else { continue };
        for allergen in allergens {
            for id in &allergen.ids {
                let family = if id == "wheat" { "gluten" } else { id };
                if allergen.scope == Scope::Whole {
                    recorded.insert(id.clone());
                }
                kinds.push(family);
                let is_grouped = column
                    .group
                    .iter()
                    .any(|group| group.scope == Scope::Whole && group.ids.iter().any(|id| id == family));
                if is_grouped
                    || words.are_enough(family, kinds.iter().filter(|kind| **kind == family).count())
                {
                    recorded.insert(family.to_owned());
                }
            }
        }
    }
    recorded
}

/// A cross or a ring means "contains" only where no other mark does.
fn cross(grid: &Grid, header: &Header, body: &[usize], words: &Words) -> Result<Mark> {
    let columns =
        || (0..header.columns.len()).filter(|index| matches!(header.columns[*index].role, Role::Marks(..)));
    let marks: Vec<_> = (body.iter().flat_map(|row| columns().map(move |column| (*row, column))))
        .filter_map(|(row, column)| Some((words.mark(grid.cell(row, column))?, row, column)))
        .collect();
    let first = |wanted| marks.iter().find(|(mark, ..)| *mark == wanted);
    if let Some((&(_, row, column), &(_, tick_row, tick_column))) =
        first(Mark::Cross).or(first(Mark::Ring)).zip(first(Mark::Contains))
    {
        let (mark, tick) = (grid.cell(row, column), grid.cell(tick_row, tick_column));
        bail!(
            "{}: \"{mark}\" is ambiguous, since the sheet also uses \"{tick}\"; pass --read \"{mark}=contains\", \"{mark}=may\" or \"{mark}=absent\"",
            grid.place(row, column)
        );
    }
    // Rings and crosses together are yes and no in Japan and Korea. Elsewhere they can be the reverse.
    if let Some((&(_, row, column), _)) = first(Mark::Cross).zip(first(Mark::Ring)) {
        let is_east_asian =
            columns().any(|column| header.columns[column].title.contains(|ch| ch >= '\u{3040}'));
        let mark = grid.cell(row, column);
        ensure!(
            is_east_asian,
            "{}: \"{mark}\" is ambiguous beside a ring; pass --read \"{mark}=contains\" or \"{mark}=absent\", and the same for the ring",
            grid.place(row, column)
        );
        return Ok(Mark::Absent);
    }
    Ok(Mark::Contains)
}
