//! The `[menu]` table, and its checks. Its doc comments become the JSON Schema's descriptions.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::Compiler;
use super::diagnostic::{Problem, nearest};
use super::document::{Document, Text};
use super::term::MAX_TEXT_BYTES;
use crate::policy::menu::tables::{Item, MAX_MENU_ITEMS, Wording, allergen_set};

const MAX_NAME_BYTES: usize = 200;
const MAX_ALIASES: usize = 20;

#[derive(Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Menu {
    /// Lets the gate itself answer a plain question about an item, from its row.
    pub answer: bool,
    /// The allergens that an item without its own `recorded` was checked for. By default, those that any such item lists.
    pub recorded: Option<Vec<Text>>,
    /// The dishes, drinks and modifiers.
    pub item: Vec<MenuItem>,
    /// The words of the answer, by locale.
    pub wording: BTreeMap<Text, Wording>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MenuItem {
    /// What your tools call it. Unique in the menu.
    pub id: Text,
    /// What customers call it.
    pub name: Text,
    /// Its other names.
    #[serde(default)]
    pub aliases: Vec<Text>,
    /// The ids of the allergens in it.
    #[serde(default)]
    pub contains: Vec<Text>,
    /// The ids of those that it may have traces of.
    #[serde(default)]
    pub may_contain: Vec<Text>,
    /// The ids of those that it was checked for. An order from a customer who avoids another goes to staff.
    pub recorded: Option<Vec<Text>>,
}

impl Compiler {
    pub(super) fn add_menu(&mut self, document: &Document) {
        let menu = &document.menu;
        self.settings.menu.answer |= menu.answer;
        menu.wording.iter().for_each(|(locale, wording)| self.add_wording(locale, wording));
        if let Some(surplus) = menu.item.get(MAX_MENU_ITEMS) {
            return self
                .problems
                .push(Problem::too_large("the number of menu items", MAX_MENU_ITEMS).at(surplus.id.span()));
        }
        if menu.item.is_empty() {
            return;
        }

        let in_sets = self.sets.names().filter_map(allergen_set).map(|(_, id)| id.to_owned());
        let own =
            document.terms.iter().filter(|(set, _)| set.get_ref() == "allergen").flat_map(|(_, terms)| terms);
        let own = own
            .flat_map(|term| term.get_ref().split('|'))
            .map(|term| term.trim_start_matches(['~', '=']).to_lowercase().replace(' ', "-"));
        let known: BTreeSet<String> = in_sets.chain(own).collect();
        let by_default: BTreeSet<String> = match &menu.recorded {
            Some(ids) => self.allergens(ids, &known).into_iter().collect(),
            None => {
                let items = menu.item.iter().filter(|item| item.recorded.is_none());
                items
                    .flat_map(|item| item.contains.iter().chain(&item.may_contain))
                    .map(|id| id.get_ref().clone())
                    .collect()
            }
        };

        let (mut ids, mut sheets) = (BTreeSet::new(), BTreeMap::new());
        for item in &menu.item {
            self.check_names(item);
            if !ids.insert(item.id.get_ref()) {
                let message = format!("two items have the id `{}`", item.id.get_ref());
                self.problems.push(
                    Problem::error("duplicate", message, "keep one, or give each its own id")
                        .at(item.id.span()),
                );
            }
            let recorded = item
                .recorded
                .as_ref()
                .map_or_else(|| by_default.clone(), |ids| self.allergens(ids, &known).into_iter().collect());
            let recorded = *sheets.entry(recorded).or_insert_with_key(|recorded| {
                self.settings.menu.recorded.push(recorded.clone());
                self.settings.menu.recorded.len() - 1
            });
            let (contains, mut may_contain) =
                (self.allergens(&item.contains, &known), self.allergens(&item.may_contain, &known));
            may_contain.retain(|id| !contains.contains(id));
            let (id, name) = (item.id.get_ref().clone(), item.name.get_ref().clone());
            let aliases = item.aliases.iter().map(|alias| alias.get_ref().clone()).collect();
            self.settings.menu.items.push(Item { id, name, aliases, contains, may_contain, recorded });
        }
    }

    fn allergens(&mut self, written: &[Text], known: &BTreeSet<String>) -> Vec<String> {
        let mut ids: Vec<String> = Vec::new();
        for text in written {
            let id = text.get_ref();
            if !known.contains(id) {
                let otherwise =
                    "use an id such as `milk` or `tree-nut`, or add your own to `allergen` under [terms]";
                let remedy = nearest(id, known.iter().map(String::as_str), otherwise);
                self.problems.push(
                    Problem::error("unknown_allergen", format!("no allergen has the id `{id}`"), remedy)
                        .at(text.span()),
                );
            } else if !ids.contains(id) {
                ids.push(id.clone());
            }
        }
        ids
    }

    fn check_names(&mut self, item: &MenuItem) {
        if let Some(surplus) = item.aliases.get(MAX_ALIASES) {
            self.problems.push(
                Problem::too_large("the number of this item's aliases", MAX_ALIASES).at(surplus.span()),
            );
        }
        for name in [&item.id, &item.name].into_iter().chain(&item.aliases) {
            let text = name.get_ref();
            let has_word = text.contains(|ch: char| !ch.is_ascii() || ch.is_ascii_alphanumeric());
            if !has_word || text.len() > MAX_NAME_BYTES || text.bytes().any(|byte| byte.is_ascii_control()) {
                let remedy =
                    format!("use one line of at most {MAX_NAME_BYTES} bytes, with a letter or a digit");
                self.problems.push(
                    Problem::error("bad_name", "this id or name cannot be used", remedy).at(name.span()),
                );
            }
        }
    }

    /// What is given replaces the inherited words, and the rest stay.
    fn add_wording(&mut self, locale: &Text, given: &Wording) {
        let Some(tag) = self.locale(locale) else { return };
        let wording = self.settings.menu.wording.entry(tag).or_default();
        wording.allergens.extend(given.allergens.clone());
        let Wording { contains, may_contain, ask, separator, .. } = wording;
        let mut is_whole = true;
        for (own, given, is_list) in [
            (contains, &given.contains, true),
            (may_contain, &given.may_contain, true),
            (ask, &given.ask, false),
            (separator, &given.separator, false),
        ] {
            if !given.is_empty() {
                own.clone_from(given);
            }
            is_whole &= (1..=MAX_TEXT_BYTES).contains(&own.len())
                && (!is_list || (own.contains("{item}") && own.contains("{allergens}")));
        }
        if !is_whole {
            let remedy = "give `ask`, `separator`, and `contains` and `may_contain` with {item} and {allergens} in each";
            self.problems
                .push(Problem::error("bad_value", "this wording is incomplete", remedy).at(locale.span()));
        }
    }

    pub fn menu_item(&mut self, number: usize) -> Option<&mut Item> {
        self.settings.menu.items.get_mut(number)
    }

    /// Makes one of an item's names an exception.
    pub fn except_name(&mut self, name: &str, place: &Text) {
        // A name of symbols alone has no words to except.
        if let Err(problem) = self.sets.add_exception(name, None)
            && problem.is_past_limit()
        {
            self.problems.push(problem.at(place.span()));
        }
    }
}
