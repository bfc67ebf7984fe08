//! What an import has found: its items as TOML, and a summary for a person to check.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::{Result, bail, ensure};
use paritygate::MAX_MENU_ITEMS;
use toml::Value;

use super::grid::Grid;
use super::header::{Header, Role};
use super::layout::Layout;
use super::list::Presence;
use super::words::{Allergen, Word, Words};
use crate::terminal::visible;

/// The allergens whose absence from a sheet is worth saying, in the order of the output.
const COMMON: [&str; 16] = [
    "milk",
    "egg",
    "peanut",
    "tree-nut",
    "wheat",
    "gluten",
    "soy",
    "sesame",
    "fish",
    "crustacean",
    "mollusc",
    "celery",
    "mustard",
    "lupin",
    "sulphite",
    "buckwheat",
];

#[derive(Default)]
pub struct Item {
    pub id: String,
    pub name: String,
    pub aliases: Vec<String>,
    pub allergens: BTreeMap<String, Presence>,
    pub recorded: BTreeSet<String>,
    /// A note says that its row cannot be relied on, so no allergen counts as absent.
    pub is_unsure: bool,
    /// The cell that gave the id.
    pub place: String,
}

impl Item {
    pub fn add(&mut self, allergen: &Allergen, presence: Presence) {
        for id in &allergen.ids {
            let known = self.allergens.entry(id.clone()).or_insert(presence);
            *known = presence.max(*known);
        }
    }

    fn with(&self, presence: Presence) -> Vec<&str> {
        in_order(self.allergens.iter().filter(|(_, own)| **own == presence).map(|(id, _)| id))
    }
}

#[derive(Default)]
pub struct Import {
    pub items: Vec<Item>,
    /// What a person should look at.
    pub doubts: Vec<String>,
    pub last_skipped: Option<usize>,
    pub skipped: Vec<String>,
    columns: Vec<String>,
    places: HashMap<String, String>,
}

impl Import {
    pub fn add(&mut self, item: Item) -> Result<()> {
        ensure!(self.items.len() < MAX_MENU_ITEMS, "a menu holds at most {MAX_MENU_ITEMS} items");
        if let Some(earlier) = self.places.insert(item.id.to_lowercase(), item.place.clone()) {
            bail!(
                "{}: the id \"{}\" is repeated from {earlier}; give each item its own name or code",
                item.place,
                item.id
            );
        }
        self.items.push(item);
        Ok(())
    }

    pub fn skip(&mut self, grid: &Grid, row: usize, words: &Words) {
        let text = grid.filled(row).map(|(_, cell)| cell).collect::<Vec<_>>().join(" ");
        let said = format!("{}: \"{text}\"", grid.row_name(row));
        let is_warning = text.split_whitespace().count() > 3 || words.read(&text).contains(&Word::May);
        if is_warning && !words.allergens(&text).is_empty() && !text.contains('=') {
            self.doubts.push(format!("{said} names an allergen, and was applied to no item"));
        } else {
            self.skipped.push(said);
        }
        self.last_skipped = Some(row);
    }

    pub fn describe(&mut self, grid: &Grid, header: &Header, layout: &Layout) {
        let title = |column: usize| format!("\"{}\"", header.columns[column].title);
        let ids = layout.code.map_or_else(|| "the names".to_owned(), title);
        let mut lines = vec![format!(
            "{}: names from {}, ids from {ids}",
            grid.row_name(header.rows.start),
            title(layout.name)
        )];
        let meanings = header.columns.iter().filter_map(|column| {
            let (meaning, presence) = match &column.role {
                Role::Marks(allergens, presence) => {
                    let ids: BTreeSet<_> = allergens.iter().flat_map(|allergen| &allergen.ids).collect();
                    (in_order(ids).join(" and "), presence)
                }
                Role::List(presence) => ("a list".to_owned(), presence),
                _ => return None,
            };
            Some(format!(
                "\"{}\" is {meaning}{}",
                column.title,
                if *presence == Presence::May { " (traces)" } else { "" }
            ))
        });
        lines.push(meanings.collect::<Vec<_>>().join(", "));
        if !layout.unread.is_empty() {
            lines.push(format!("not read as allergens: {}", layout.unread.join(", ")));
        }
        self.columns.extend(lines);
    }

    pub fn to_toml(&self) -> String {
        let mut out = String::new();
        for item in &self.items {
            let (id, name) = (Value::from(item.id.as_str()), Value::from(item.name.as_str()));
            // The empty line comes first, for a policy whose last line has no end.
            _ = write!(out, "\n[[menu.item]]\nid = {id}\nname = {name}\n");
            if !item.aliases.is_empty() {
                _ = writeln!(out, "aliases = {}", Value::from(item.aliases.clone()));
            }
            _ = writeln!(out, "contains = {}", Value::from(item.with(Presence::Contains)));
            _ = writeln!(out, "may_contain = {}", Value::from(item.with(Presence::May)));
            _ = writeln!(
                out,
                "recorded = {}",
                Value::from(in_order(item.recorded.iter().filter(|_| !item.is_unsure)))
            );
        }
        out
    }

    pub fn summary(&self) -> String {
        let is_recorded = |id: &&str| {
            let covers = |item: &Item| {
                item.recorded.contains(*id) || (*id == "wheat" && item.recorded.contains("gluten"))
            };
            self.items.iter().all(covers)
        };
        let unrecorded: Vec<&str> = COMMON.into_iter().filter(|id| !is_recorded(id)).collect();
        let bare: Vec<&str> = self
            .items
            .iter()
            .filter(|item| item.allergens.is_empty() && !item.is_unsure)
            .map(|item| item.name.as_str())
            .collect();
        let joined = |names: &[&str]| Vec::from_iter((!names.is_empty()).then(|| names.join(", ")));
        let mut out = format!("Read {} items. Check this against the sheet.\n", self.items.len());
        for (heading, lines) in [
            ("Columns", &self.columns),
            (
                "No column for these, so an order from a customer who avoids one goes to staff",
                &joined(&unrecorded),
            ),
            ("Items with no allergen", &joined(&bare)),
            ("Not read as items", &self.skipped),
            ("Look at", &self.doubts),
        ] {
            if !lines.is_empty() {
                _ = writeln!(out, "{heading}:");
                lines.iter().for_each(|line| _ = writeln!(out, "  {}", visible(line)));
            }
        }
        out
    }
}

fn in_order<'a>(ids: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let mut ids: Vec<&str> = ids.into_iter().map(String::as_str).collect();
    ids.sort_by_key(|id| COMMON.iter().position(|common| common == id).unwrap_or(COMMON.len()));
    ids
}
