//! Finds a sheet's header, which may have several rows, and says what each column holds.

use std::ops::Range;

use super::grid::Grid;
use super::list::{self, Presence};
use super::words::{Allergen, Heading, Mark, Scope, Word, Words};

/// How far down the header may sit, under titles and legends.
const SEARCHED_ROWS: usize = 50;
const MAX_HEADER_ROWS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// A mark here says this of these allergens.
    Marks(Vec<Allergen>, Presence),
    /// Cells list allergens.
    List(Presence),
    /// Such as "Gluten free", where a mark means the opposite.
    FreeFrom(Vec<Allergen>),
    Text(Heading),
    Unknown,
}

pub struct Column {
    pub role: Role,
    pub title: String,
    /// The row of the title.
    pub row: usize,
    /// The allergens of a heading that spans this column and others.
    pub group: Vec<Allergen>,
}

pub struct Header {
    pub rows: Range<usize>,
    pub columns: Vec<Column>,
}

impl Header {
    pub fn find(grid: &Grid, words: &Words) -> Option<Self> {
        (0..grid.rows.len().min(SEARCHED_ROWS)).find_map(|row| Self::at(grid, row, words))
    }

    fn at(grid: &Grid, row: usize, words: &Words) -> Option<Self> {
        let roles = |row| grid.filled(row).map(|(_, cell)| role(cell, words)).collect::<Vec<_>>();
        let own = roles(row);
        let marks = own.iter().filter(|role| matches!(role, Role::Marks(..))).count();
        let has_list = own.iter().any(|role| matches!(role, Role::List(_)));
        let is_titled = |role: &Role| matches!(role, Role::Text(_));
        let is_plain_list = |(column, cell)| column > 0 && words.heading(cell) == Some((Heading::List, true));
        let is_legend = grid.filled(row).any(|(_, cell)| cell.contains('=') || words.opens_legend(cell));
        let is_header = !is_legend
            && (marks >= 2
                || (own.iter().any(is_titled) && (marks == 1 || has_list))
                || (own.len() > 1 && grid.filled(row).any(is_plain_list)));
        if !is_header {
            return None;
        }

        // A row of group headings leaves the first column empty or titles it, and has nothing unknown to us.
        let first = grid.filled(row).next().map_or(0, |(column, _)| column);
        let continues = |other: usize| {
            let corner = grid.cell(other, first);
            let is_corner = corner.is_empty()
                || corner == grid.cell(row, first)
                || words.heading(corner).is_some_and(|(_, is_whole)| is_whole);
            let has_tick =
                grid.filled(other).any(|(_, cell)| cell.chars().count() == 1 && words.mark(cell).is_some());
            let names_allergen =
                roles(other).iter().any(|role| matches!(role, Role::Marks(..) | Role::List(_)));
            let has_own_name = other > row
                && grid
                    .filled(other)
                    .any(|(column, cell)| column < first && role(cell, words) == Role::Unknown);
            is_corner
                && names_allergen
                && !has_tick
                && !has_own_name
                && grid.filled(other).all(|(_, cell)| !cell.contains('='))
        };
        let start = row.checked_sub(1).filter(|above| continues(*above)).unwrap_or(row);
        let end = (row + 1..start + MAX_HEADER_ROWS).find(|below| !continues(*below));
        let rows = start..end.unwrap_or(start + MAX_HEADER_ROWS);
        Some(Self { columns: columns(grid, &rows, words), rows })
    }

    /// The header that starts again at `row`, as on each printed page or for each table of a sheet.
    pub fn repeated_at(&self, grid: &Grid, row: usize, words: &Words) -> Option<Self> {
        let is_titled =
            |(_, cell)| matches!(words.heading(cell), Some((Heading::Name | Heading::Code, true)));
        let is_heading = |(_, cell)| words.heading(cell) == Some((Heading::List, true));
        let titles =
            grid.filled(row).filter(|(_, cell)| matches!(role(cell, words), Role::Marks(..))).count();
        let has_marks = grid
            .filled(row)
            .any(|(_, cell)| words.mark(cell).is_some() && !matches!(role(cell, words), Role::List(_)));
        let top = self.rows.start;
        let is_copy = grid.filled(top).count() > 2
            && grid.filled(top).skip(1).all(|(column, title)| grid.cell(row, column) == title);
        let is_new =
            grid.filled(row).any(is_titled) && !has_marks && (titles > 1 || grid.filled(row).any(is_heading));
        (is_copy || is_new).then(|| Self::at(grid, row, words))?.filter(|header| header.rows.start + 1 >= row)
    }

    pub fn position(&self, heading: Heading) -> Option<usize> {
        let all = || self.columns.iter().enumerate().filter(|(_, column)| column.role == Role::Text(heading));
        all().next().map(|(index, _)| index)
    }
}

fn columns(grid: &Grid, rows: &Range<usize>, words: &Words) -> Vec<Column> {
    // For each row, the heading that spans the current column: CSV keeps only a merged cell's first.
    let mut spanning = vec![""; rows.len()];
    let column = |index: usize| {
        let own = rows.clone().rfind(|row| !grid.cell(*row, index).is_empty());
        let row = own.unwrap_or(rows.end - 1);
        for (level, above) in rows.clone().enumerate() {
            let cell = grid.cell(above, index);
            if above >= row || own.is_none() {
                spanning[level] = "";
            } else if !cell.is_empty() {
                spanning[level..].fill("");
                spanning[level] = cell;
            }
        }
        let title = grid.cell(row, index);
        let above: Vec<Role> =
            spanning.iter().filter(|text| **text != title).map(|text| role(text, words)).collect();
        let group = above.iter().rev().find_map(|role| match role {
            Role::Marks(allergens, _) => Some(allergens.clone()),
            _ => None,
        });
        let is_traces = above
            .iter()
            .any(|role| matches!(role, Role::List(Presence::May) | Role::Marks(_, Presence::May)));
        let is_inverted = spanning.iter().any(|text| words.read(text).contains(&Word::Free));
        let role = match (role(title, words), &group) {
            (Role::Marks(allergens, _), _) if is_inverted => Role::FreeFrom(allergens),
            (Role::Marks(allergens, _), _) if is_traces => Role::Marks(allergens, Presence::May),
            (Role::List(presence), Some(group)) => Role::Marks(group.clone(), presence),
            (role, _) => role,
        };
        Column {
            role,
            title: title.split_whitespace().collect::<Vec<_>>().join(" "),
            row,
            group: group.unwrap_or_default(),
        }
    };
    let mut columns: Vec<Column> = (0..grid.width()).map(column).collect();
    narrow_shellfish(&mut columns);
    columns
}

/// A heading for two allergens means only the one that has no column of its own.
fn narrow_shellfish(columns: &mut [Column]) {
    let mut own = Vec::new();
    for column in columns.iter() {
        if let Role::Marks(allergens, _) = &column.role {
            let single =
                allergens.iter().filter(|allergen| allergen.ids.len() == 1 && allergen.scope == Scope::Whole);
            own.extend(single.flat_map(|allergen| allergen.ids.clone()));
        }
    }
    for column in columns {
        if let Role::Marks(allergens, _) = &mut column.role {
            for allergen in
                allergens.iter_mut().filter(|allergen| allergen.ids.iter().any(|id| !own.contains(id)))
            {
                allergen.ids.retain(|id| !own.contains(id));
            }
        }
    }
}

fn role(title: &str, words: &Words) -> Role {
    let (outside, asides) = list::without_brackets(title);
    let mut read = words.read(&outside);
    // Sheets number or letter their columns, and some ask "Milk?".
    read.retain(|word| match word {
        Word::Unknown(text) => !(text.len() == 1 || text.starts_with(|ch: char| ch.is_ascii_digit())),
        word => *word != Word::Filler,
    });
    let heading = words.heading(&outside).or_else(|| words.heading(title)).map(|(heading, _)| heading);
    let asides: Vec<Vec<Word>> = asides.iter().map(|aside| words.read(aside)).collect();
    let says_may = read.contains(&Word::May)
        || asides.iter().any(|aside| aside.contains(&Word::May) && !aside.contains(&Word::Contains));
    let presence = if says_may { Presence::May } else { Presence::Contains };
    let is_known = !read.iter().any(|word| matches!(word, Word::Unknown(_)));

    let mut allergens = words.allergens(&outside);
    if allergens.is_empty() {
        let is_list = is_known
            && !read.contains(&Word::Free)
            && (says_may || words.mark(&outside) == Some(Mark::Contains));
        return match heading {
            Some(Heading::List) if read.contains(&Word::Free) => Role::Unknown,
            Some(Heading::List) => Role::List(presence),
            _ if is_list && outside.chars().any(char::is_alphabetic) => Role::List(presence),
            Some(heading) => Role::Text(heading),
            None => Role::Unknown,
        };
    }
    // "Nuts (including peanuts)" adds one. "Gluten (wheat, rye)" and "Nuts (not peanuts)" do not.
    let added =
        asides.iter().filter(|aside| !aside.contains(&Word::Free)).flatten().filter_map(|word| match word {
            Word::Allergen(allergen) if allergen.scope == Scope::Whole && allergen.ids != ["wheat"] => {
                Some(allergen.clone())
            }
            _ => None,
        });
    allergens.extend(added);
    if read.contains(&Word::Free) || asides.contains(&vec![Word::Free]) {
        Role::FreeFrom(allergens)
    } else if is_known {
        Role::Marks(allergens, presence)
    } else {
        Role::Unknown
    }
}
