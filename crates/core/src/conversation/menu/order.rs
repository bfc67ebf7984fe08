//! Compares a tool call with the customer's allergens, whatever the shape of its arguments.

use std::collections::HashSet;

use super::fields::{Fields, Role};
use crate::gate::{Gate, Said, holds};
use crate::guard::{Arguments, Node, Spaced, Step, Value, is_name, says_nothing};
use crate::policy::overlap;

type Span = std::ops::Range<usize>;

/// The node, the text and the place in it of what stops the call.
pub(super) type Conflict<'a> = (usize, &'a str, Span);

/// A shorter number, where nothing says what it is, is a quantity sooner than an id.
const MIN_CODE_DIGITS: usize = 3;

/// How strictly a text is read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    /// Only the menu's names count, so that "Walnut Street" is no order.
    Foodless,
    /// So do the words for the customer's allergens.
    Free,
    /// So does all that is not on the menu.
    Ordered,
}

pub(super) struct Order<'a> {
    gate: &'a Gate,
    avoided: &'a [String],
    arguments: &'a Arguments<'a>,
    fields: Fields<'a>,
    /// The tool orders nothing, so only an item that is known to conflict stops it.
    only_reads: bool,
    pub names_item: bool,
    cleared: HashSet<(&'a str, Kind)>,
}

impl<'a> Order<'a> {
    pub(super) fn new(
        gate: &'a Gate,
        avoided: &'a [String],
        arguments: &'a Arguments<'a>,
        only_reads: bool,
    ) -> Self {
        let fields = Fields::of(gate.policy(), arguments);
        Self { gate, avoided, arguments, fields, only_reads, names_item: false, cleared: HashSet::new() }
    }

    pub(super) fn conflict(&mut self) -> Option<Conflict<'a>> {
        let mut nodes = self.arguments.0.iter().enumerate();
        nodes.find_map(|(index, node)| self.node(index, node).map(|(text, span)| (index, text, span)))
    }

    /// For an order in which no item was found: any value of no known kind may be the item.
    pub(super) fn unexplained(&mut self) -> Option<Conflict<'a>> {
        self.arguments.0.iter().enumerate().find_map(|(index, node)| match &node.value {
            Value::Text(text) | Value::Number(text)
                if self.fields.value(index) == Role::Unknown && !says_nothing(self.gate, node) =>
            {
                self.text(text, Kind::Ordered).map(|span| (index, text.as_str(), span))
            }
            _ => None,
        })
    }

    fn node(&mut self, index: usize, node: &'a Node<'a>) -> Option<(&'a str, Span)> {
        let (menu, role) = (self.gate.policy().menu(), self.fields.value(index));
        let key = node.key().unwrap_or_default();
        let (text, is_number) = match &node.value {
            Value::Unread(..) => return Some(("", 0..0)),
            Value::Text(text) => (text.as_str(), text.bytes().all(|byte| byte.is_ascii_digit())),
            Value::Number(number) => (number.as_str(), true),
            _ => ("", false),
        };
        // `"milk": "oat"` is the item "Oat Milk".
        let field = self
            .arguments
            .outwards(index)
            .find_map(Node::key)
            .filter(|field| is_name(field))
            .unwrap_or_default();
        let paired = if role == Role::Modifier && !text.is_empty() && is_name(text) {
            menu.called(&format!("{text}{field}"))
        } else {
            &[]
        };
        let called = if paired.is_empty() { menu.called(text) } else { paired };
        let is_declined = match node.value {
            Value::False | Value::Number(_) => says_nothing(self.gate, node),
            // `{"items": {"latte": {}}}` orders one.
            _ if self.fields.key_is_ordered(index) || !(role.is_ordered() || menu.called(key).is_empty()) => {
                false
            }
            _ => node.end == index + 1 && says_nothing(self.gate, node),
        };
        if role == Role::Removes || (called.is_empty() && is_declined) {
            return None;
        }

        // `"milk": "oat milk"` asks for no milk, and `"milk": true` does.
        let is_ordered = self.fields.key_is_ordered(index);
        let is_position = key.bytes().all(|byte| byte.is_ascii_digit()) && !is_ordered;
        let is_mere_field = !called.is_empty() && role.is_ordered();
        if !is_position
            && !is_mere_field
            && self.text(key, if is_ordered { Kind::Ordered } else { Kind::Free }).is_some()
        {
            return Some((key, 0..key.len()));
        }
        let named_item = self.names_item;
        let span = match role {
            _ if text.is_empty() => None,
            Role::Unknown if is_number && text.len() < MIN_CODE_DIGITS => None,
            // The second of `["latte", 2]` is a quantity.
            _ if is_number && (matches!(role, Role::Other | Role::Note) || self.follows_name(node)) => None,
            _ if !called.is_empty() => self.is_stopped(called).then_some(0..text.len()),
            Role::Other => self.text(text, Kind::Foodless),
            _ if role.is_ordered() && !self.has_known_label(index, node) => self.text(text, Kind::Ordered),
            _ => self.text(text, Kind::Free),
        };
        self.names_item = named_item || (self.names_item && matches!(role, Role::Item | Role::Unknown));
        Some((text, span?))
    }

    fn follows_name(&self, node: &Node) -> bool {
        let first = node.parent.and_then(|list| self.arguments.0.get(list + 1));
        let is_name = |first: &Node| matches!(&first.value, Value::Text(text) if !text.bytes().all(|byte| byte.is_ascii_digit()));
        matches!((&node.step, &node.value), (Step::Index(1), Value::Number(_))) && first.is_some_and(is_name)
    }

    /// Whether an id beside this name has said which item it is.
    fn has_known_label(&self, index: usize, node: &Node) -> bool {
        const NEAR: usize = 4;
        let near = self.arguments.0.iter().enumerate().take(index + NEAR).skip(index.saturating_sub(NEAR));
        let mut siblings = near.filter(|(_, other)| {
            other.parent == node.parent && other.key().is_some_and(|key| key.eq_ignore_ascii_case("id"))
        });
        node.key().is_some_and(|key| key.eq_ignore_ascii_case("name"))
            && siblings.any(|(_, other)| matches!(&other.value, Value::Text(id) | Value::Number(id) if !self.gate.policy().menu().called(id).is_empty()))
    }

    fn is_stopped(&mut self, items: &[usize]) -> bool {
        let menu = self.gate.policy().menu();
        self.names_item = true;
        menu.items(items).any(|item| {
            self.avoided.iter().any(|id| item.has(id) || !(self.only_reads || menu.records(item, id)))
        })
    }

    /// The first thing in `text` that conflicts.
    fn text(&mut self, text: &'a str, kind: Kind) -> Option<Span> {
        let (policy, kind) = (self.gate.policy(), if self.only_reads { Kind::Foodless } else { kind });
        if !self.cleared.insert((text, kind)) {
            return None;
        }
        let called = policy.menu().called(text);
        if !called.is_empty() {
            return self.is_stopped(called).then_some(0..text.len());
        }
        let spaced = if is_name(text) { Spaced::of(text).text } else { text.replace('_', " ") };
        let sentences = policy.read(&spaced);
        let is_bare_code =
            kind == Kind::Ordered && !text.contains(|ch: char| !ch.is_ascii() || ch.is_ascii_alphabetic());
        let span =
            sentences.iter().find_map(|sentence| self.sentence(&Said::of(policy, &spaced, sentence), kind));
        span.map(|span| if spaced.len() == text.len() { span } else { 0..text.len() })
            .or(is_bare_code.then_some(0..text.len()))
    }

    fn sentence(&mut self, said: &Said, kind: Kind) -> Option<Span> {
        let menu = self.gate.policy().menu();
        let is_refused = |span: &Span| {
            let between = |cue: &Span| cue.end..span.start;
            let mut cues = said
                .own_cues("menu-without")
                .filter(|cue| cue.end <= span.start && said.is_one_clause(cue, span));
            cues.any(|cue| {
                cue.end == span.start
                    || said
                        .words(&between(cue))
                        .take(2)
                        .enumerate()
                        .all(|(count, word)| count == 0 && said.is_in("menu-filler", word))
            })
        };
        for named in said.names.iter().filter(|named| !is_refused(&named.span)) {
            let all_conflict =
                || menu.items(named.items).all(|item| self.avoided.iter().any(|id| item.has(id)));
            if if named.is_whole { self.is_stopped(named.items) } else { all_conflict() } {
                return Some(named.span.clone());
            }
        }
        for word in said.sentence.words.iter().filter(|_| kind != Kind::Foodless) {
            let written = said.text.get(word.clone()).unwrap_or_default();
            let is_marked = said.text.get(..word.start).is_some_and(|before| before.ends_with('#'));
            let is_code = written.bytes().all(|byte| byte.is_ascii_digit())
                && (is_marked || written.len() >= MIN_CODE_DIGITS);
            if is_code && !menu.called(written).is_empty() && self.is_stopped(menu.called(written)) {
                return Some(word.clone());
            }
        }
        let is_named = |span: &Span| {
            said.names.iter().any(|named| named.is_whole && crate::gate::speech::overlap(&named.span, span))
        };
        let is_whole_in_name =
            |span: &Span| said.names.iter().any(|named| named.is_whole && holds(&named.span, span));
        let is_avoided = |id: &&str| self.avoided.iter().any(|avoided| overlap(avoided, id));
        let mut wanted = said.terms.iter().filter(|term| {
            kind != Kind::Foodless && !is_whole_in_name(&term.span) && !is_refused(&term.span)
        });
        if let Some(term) = wanted.find(|term| term.ids.iter().any(is_avoided)) {
            return Some(term.span.clone());
        }

        let is_explained = |word: &Span| {
            let written = said.text.get(word.clone()).unwrap_or_default();
            let is_amount =
                written.trim_start_matches(['x', 'X', '×']).starts_with(|ch: char| ch.is_ascii_digit());
            let is_refused = is_refused(word)
                || said.terms.iter().any(|term| holds(&term.span, word) && is_refused(&term.span));
            is_amount
                || is_named(word)
                || is_refused
                || said.is_in("menu-filler", word)
                || said.is_in("menu-without", word)
        };
        said.sentence.words.iter().find(|word| kind == Kind::Ordered && !is_explained(word)).cloned()
    }
}
