//! Works out from their names what a tool does, and which of its arguments are the things ordered.

use std::collections::HashMap;

use crate::guard::{Arguments, Node, Spaced, Value, is_name};
use crate::policy::Policy;

/// In order of precedence, each with its cue.
const ROLES: [(Role, &str); 6] = [
    (Role::Removes, "tool-removes"),
    (Role::Item, "tool-item"),
    (Role::Modifier, "tool-modifier"),
    (Role::Label, "tool-label"),
    (Role::Note, "tool-note"),
    (Role::Other, "tool-other"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Removes,
    Item,
    Modifier,
    /// `id` or `name`, which means what the field around it does.
    Label,
    Note,
    /// A quantity, an address or the like.
    Other,
    Unknown,
}

impl Role {
    pub(super) fn is_ordered(self) -> bool {
        matches!(self, Self::Item | Self::Modifier)
    }
}

pub(super) struct Fields<'a> {
    arguments: &'a Arguments<'a>,
    /// For each node, the role of its key. An element of a list has the list's.
    own: Vec<Role>,
    /// For each node, whether one of its members is an item, and whether one is a label.
    members: Vec<(bool, bool)>,
}

impl<'a> Fields<'a> {
    pub(super) fn of(policy: &Policy, arguments: &'a Arguments<'a>) -> Self {
        let mut known: HashMap<&str, Role> = HashMap::new();
        let (mut own, mut members) = (Vec::<Role>::new(), vec![(false, false); arguments.0.len()]);
        for node in &arguments.0 {
            let outer = node.parent.and_then(|parent| own.get(parent)).copied().unwrap_or(Role::Unknown);
            let role = match node.key() {
                Some(key) if outer != Role::Removes => *known.entry(key).or_insert_with(|| role(policy, key)),
                _ => outer,
            };
            if let Some((has_item, has_label)) =
                node.parent.and_then(|parent| members.get_mut(parent)).filter(|_| node.key().is_some())
            {
                *has_item |= role == Role::Item;
                *has_label |= role == Role::Label;
            }
            own.push(role);
        }
        Self { arguments, own, members }
    }

    /// What the node's value is.
    pub(super) fn value(&self, index: usize) -> Role {
        let own = self.own.get(index).copied().unwrap_or(Role::Unknown);
        let Some((holder, outer, (has_item, _))) = self.holder(index).filter(|_| own == Role::Label) else {
            return own;
        };
        let is_line = holder
            .parent
            .and_then(|list| self.arguments.0.get(list))
            .is_some_and(|list| matches!(list.value, Value::Array));
        match outer {
            // Beside `items`, `name` is the customer's and `id` the order's.
            _ if has_item => Role::Other,
            Role::Item | Role::Modifier | Role::Other => outer,
            _ if is_line => Role::Item,
            _ => Role::Unknown,
        }
    }

    /// Whether the node's key is itself a thing ordered, as in `{"items": {"latte": 2}}`.
    pub(super) fn key_is_ordered(&self, index: usize) -> bool {
        let is_count = self.arguments.0.get(index).is_some_and(|node| !matches!(node.value, Value::Text(_)));
        let is_map = self
            .holder(index)
            .is_some_and(|(_, outer, members)| outer.is_ordered() && members == (false, false));
        is_count && is_map && self.own.get(index) == Some(&Role::Unknown)
    }

    /// The object whose member this node is, or the list that it is in is.
    fn holder(&self, index: usize) -> Option<(&Node<'a>, Role, (bool, bool))> {
        let holder = self.arguments.outwards(index).find(|node| node.key().is_some())?.parent?;
        Some((self.arguments.0.get(holder)?, *self.own.get(holder)?, *self.members.get(holder)?))
    }
}

fn role(policy: &Policy, key: &str) -> Role {
    // A key that is a dish, such as "Tomato Soup with Bread", is no field.
    if key.len() > 100 || (!is_name(key) && !policy.menu().called(key).is_empty()) {
        return Role::Unknown;
    }
    let sentences = policy.read(&Spaced::of(key).text);
    let has =
        |cue: &str| sentences.iter().flat_map(|sentence| &sentence.cues).any(|found| &*found.name == cue);
    ROLES.iter().find(|(_, cue)| has(cue)).map_or(Role::Unknown, |(role, _)| *role)
}
