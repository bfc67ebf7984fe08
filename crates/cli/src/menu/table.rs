//! Reads the rows under one header as items, and accounts for every row that is not one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail};

use super::grid::Grid;
use super::header::{Header, Role};
use super::import::{Import, Item};
use super::layout::Layout;
use super::list::{self, Presence};
use super::words::{Allergen, Heading, Mark, Scope, Word, Words, fold};

/// A row with more words than this, and nothing else, is a footnote.
const MAX_NAME_WORDS: usize = 7;

pub struct Table<'a> {
    grid: &'a Grid,
    header: &'a Header,
    words: &'a Words,
    layout: Layout,
    body: &'a [usize],
}

impl<'a> Table<'a> {
    pub fn new(grid: &'a Grid, header: &'a Header, body: &'a [usize], words: &'a Words) -> Result<Self> {
        Ok(Self { grid, header, words, layout: Layout::of(grid, header, body, words)?, body })
    }

    pub fn read_into(&self, import: &mut Import) -> Result<()> {
        let (grid, first) = (self.grid, import.items.len());
        let mut recorded = self.layout.recorded.clone();
        let full: Vec<usize> = self.body.iter().copied().filter(|row| self.says_something(*row)).collect();
        let habits = Habits::of(self, &full);
        for &row in self.body {
            if full.binary_search(&row).is_err() && !self.is_bare_item(row, &habits, import) {
                import.skip(grid, row, self.words);
                continue;
            }
            let name = self.name(row)?;
            let code = self.layout.code.map(|column| grid.cell(row, column)).filter(|code| !code.is_empty());
            let mut item = Item {
                id: code.map_or_else(|| slug(&name), str::to_owned),
                place: grid
                    .place(row, self.layout.code.filter(|_| code.is_some()).unwrap_or(self.layout.name)),
                name,
                ..Item::default()
            };
            for (column, cell) in grid.filled(row) {
                let role = &self.header.columns[column].role;
                for (allergen, presence) in self
                    .cell(role, cell)
                    .map_err(|problem| anyhow!("{}: {problem}", grid.place(row, column)))?
                {
                    if matches!(role, Role::List(_)) && allergen.scope != Scope::NationalKind {
                        recorded.extend(allergen.ids.iter().cloned());
                    }
                    item.add(&allergen, presence);
                }
                if *role == Role::Text(Heading::Alias) {
                    let aliases = cell.split([',', ';', '|', '\n', '、']).map(str::trim);
                    item.aliases.extend(
                        aliases.filter(|alias| alias.contains(char::is_alphanumeric)).map(String::from),
                    );
                }
            }
            self.read_notes(row, &mut item, import);
            import.add(item)?;
        }
        import.items[first..].iter_mut().for_each(|item| item.recorded.clone_from(&recorded));
        import.describe(grid, self.header, &self.layout);
        Ok(())
    }

    fn says_something(&self, row: usize) -> bool {
        let mut cells = self.grid.filled(row);
        let is_allergen_cell =
            |column: usize| matches!(self.header.columns[column].role, Role::Marks(..) | Role::List(_));
        match (cells.next(), cells.next()) {
            // A footnote can start in any column.
            (Some((column, cell)), None) => {
                is_allergen_cell(column) && self.cell(&self.header.columns[column].role, cell).is_ok()
            }
            _ => self.grid.filled(row).any(|(column, _)| is_allergen_cell(column)),
        }
    }

    fn name(&self, row: usize) -> Result<String> {
        let name = self.grid.cell(row, self.layout.name).trim_end_matches(['*', '†']);
        if !name.contains(char::is_alphanumeric) {
            bail!("{}: this row has allergens and no name", self.grid.place(row, self.layout.name));
        }
        Ok(name.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Whether a row with no allergen cell is an item that has none, rather than a heading or a footnote.
    fn is_bare_item(&self, row: usize, habits: &Habits, import: &Import) -> bool {
        let name = self.grid.cell(row, self.layout.name);
        if !name.contains(char::is_alphanumeric) || name.ends_with([':', '：']) {
            return false;
        }
        if self.grid.filled(row).count() > 1 {
            let has_code = self.layout.code.is_some_and(|code| !self.grid.cell(row, code).is_empty());
            let is_labelled = self.grid.filled(row).any(|(_, cell)| cell.ends_with([':', '：']));
            return !is_labelled && (has_code || !self.words.names_section(name));
        }
        let is_decorated = !name.starts_with(char::is_alphanumeric)
            || name.ends_with(['.', '!', '。'])
            || name.contains([':', '=']);
        let is_shouted = is_upper_case(name) && !habits.shouts;
        let follows_gap = self.grid.filled(row - 1).next().is_none();
        let is_after_heading = import.last_skipped.is_some_and(|skipped| {
            (skipped + 1..row).all(|between| self.grid.filled(between).next().is_none())
                && skipped >= self.header.rows.end
        });
        !(habits.fills_more
            || is_decorated
            || is_shouted
            || name.split_whitespace().count() > MAX_NAME_WORDS
            || self.words.names_section(name)
            || (follows_gap && !is_after_heading && !habits.leaves_gaps))
    }

    fn cell(&self, role: &Role, cell: &str) -> Result<Vec<(Allergen, Presence)>, String> {
        let mark = match self.words.mark(cell) {
            Some(Mark::Cross) => Some(self.layout.cross),
            mark => mark,
        };
        match role {
            Role::Marks(allergens, presence) => {
                let all = |presence| {
                    allergens.iter().map(|allergen| (allergen.clone(), presence)).collect::<Vec<_>>()
                };
                match mark {
                    Some(Mark::Absent) => Ok(Vec::new()),
                    Some(Mark::May) => Ok(all(Presence::May)),
                    Some(_) => Ok(all(*presence)),
                    // Such as "wheat, barley" under "Gluten". A legend's one-letter codes are no such words.
                    None => {
                        let kinds = list::read(cell, *presence, self.words).unwrap_or_default();
                        let Some(strongest) = kinds.iter().map(|(_, presence)| *presence).max() else {
                            return Err(format!(
                                "\"{cell}\" is no mark that the import knows; correct it, or pass --read \"{cell}=contains\", \"{cell}=may\" or \"{cell}=absent\""
                            ));
                        };
                        Ok([all(strongest), kinds].concat())
                    }
                }
            }
            Role::List(presence) => {
                let unknown = |entry: &str| {
                    format!(
                        "\"{entry}\" is no allergen that the import knows; correct it, or pass --read \"{entry}=ID\" with an allergen's id"
                    )
                };
                let found = list::read(cell, *presence, self.words);
                match found {
                    Ok(found) if !found.is_empty() => Ok(found),
                    _ if mark == Some(Mark::Absent) => Ok(Vec::new()),
                    // "Contains: none" is an answer, and a bare "Yes" is not.
                    Ok(found) if self.words.read(cell).contains(&Word::Free) => Ok(found),
                    Ok(_) => Err(unknown(cell)),
                    Err(entry) => Err(unknown(&entry)),
                }
            }
            _ => Ok(Vec::new()),
        }
    }

    /// A note such as "may contain nuts" is read. Any other mention of an allergen is pointed out.
    fn read_notes(&self, row: usize, item: &mut Item, import: &mut Import) {
        for (column, cell) in self.grid.filled(row).filter(|(column, _)| *column != self.layout.name) {
            let role = &self.header.columns[column].role;
            if !matches!(role, Role::Text(Heading::Notes) | Role::Unknown) {
                continue;
            }
            let named = self.words.allergens(cell);
            // "Ask for oat milk" beside a full row of marks takes none of them back.
            if self.words.is_unsure(cell) && (item.allergens.is_empty() || named.is_empty()) {
                item.is_unsure = true;
                let place = self.grid.place(row, column);
                import.doubts.push(format!("{place}: \"{cell}\", so {} counts as unchecked", item.name));
            }
            let named = named.into_iter().flat_map(|allergen| allergen.ids);
            let missing: BTreeSet<String> = named.filter(|id| !item.allergens.contains_key(id)).collect();
            if missing.is_empty() {
                continue;
            }
            let (place, missing) = (self.grid.place(row, column), Vec::from_iter(missing).join(", "));
            let declares =
                self.words.read(cell).iter().any(|word| matches!(word, Word::Contains | Word::May));
            match list::read(cell, Presence::Contains, self.words) {
                Ok(found) if declares => {
                    found.iter().for_each(|(allergen, presence)| item.add(allergen, *presence));
                    import.doubts.push(format!("{place}: took {missing} from the note \"{cell}\""));
                }
                _ => import
                    .doubts
                    .push(format!("{place}: \"{cell}\" names {missing}, which the row does not mark")),
            }
        }
    }
}

/// How the rows that are surely items look.
struct Habits {
    /// Each has a code, a price or a mark in one and the same column, which an item would then have too.
    fills_more: bool,
    shouts: bool,
    /// Empty rows stand between items, and so do not announce a heading.
    leaves_gaps: bool,
}

impl Habits {
    fn of(table: &Table, full: &[usize]) -> Self {
        let Table { grid, header, layout, words, .. } = table;
        let mut filled = BTreeMap::<usize, usize>::new();
        for (column, _) in full.iter().flat_map(|row| grid.filled(*row)) {
            *filled.entry(column).or_default() += 1;
        }
        let is_always_filled = |(column, count): (&usize, &usize)| {
            let spells_absence =
                || full.iter().any(|row| words.mark(grid.cell(*row, *column)) == Some(Mark::Absent));
            *column != layout.name
                && *count == full.len()
                && match header.columns[*column].role {
                    Role::Marks(..) => spells_absence(),
                    Role::Text(heading) => {
                        matches!(heading, Heading::Code | Heading::Number | Heading::Other)
                    }
                    _ => false,
                }
        };
        let most =
            |is_so: &dyn Fn(usize) -> bool| full.iter().filter(|row| is_so(**row)).count() * 2 > full.len();
        Self {
            fills_more: filled.iter().any(is_always_filled),
            shouts: most(&|row| is_upper_case(grid.cell(row, layout.name))),
            leaves_gaps: full.iter().any(|row| grid.filled(row - 1).next().is_none()),
        }
    }
}

fn is_upper_case(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}

fn slug(name: &str) -> String {
    let folded = fold(name).replace(['\'', '’'], "");
    folded
        .split(|ch: char| !ch.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}
