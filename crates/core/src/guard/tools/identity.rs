//! Finds the fields by which a model would say who the customer is.

use super::arguments::{Arguments, Node, Value};
use super::spelling::Spaced;
use crate::gate::Reason;
use crate::text::json::Json;

/// No listed field is near this long, so a longer key is compared by its end alone.
const MAX_PATH_BYTES: usize = 256;
/// A name and its value have little else in their object.
const MAX_PAIR_NODES: usize = 8;

pub(super) struct IdentityFields<'a>(pub &'a [String]);

impl IdentityFields<'_> {
    /// Whether the node is such a field, by its key or with the key around it, and holds a value.
    pub(super) fn include(&self, arguments: &Arguments, index: usize) -> bool {
        let keys = arguments.outwards(index).filter_map(Node::key).filter(|key| key.len() <= MAX_PATH_BYTES);
        let mut steps = keys.flat_map(|key| key.rsplit(['.', '[', '/'])).map(letters);
        let own = steps.next().unwrap_or_default();
        let outer = steps.find(|step| !step.bytes().all(|byte| byte.is_ascii_digit())).unwrap_or_default();
        let whole = arguments.0.get(index).and_then(Node::key).map(letters).unwrap_or_default();
        let labelled = label(arguments, index).filter(|_| own == "value").map(letters).unwrap_or_default();
        let spellings = [format!("{}{own}", singular(&outer)), own, whole, labelled];
        self.0
            .iter()
            .map(|field| letters(field))
            .any(|field| spellings.iter().any(|key| plain(key) == plain(&field)))
            && !arguments.inside(index).iter().all(Node::is_blank)
    }

    /// Whether text that could not be read as arguments might hold one.
    pub(super) fn might_be_in(&self, unread: &str, reason: Reason) -> bool {
        if self.0.is_empty() {
            return false;
        }
        // A binding passes on only the start of a huge value.
        if reason == Reason::TooLong && Json::parse(unread).is_none() {
            return true;
        }
        let text = unread.to_ascii_lowercase();
        let escapes_ascii =
            text.split("\\u00").skip(1).any(|rest| rest.starts_with(['2', '3', '4', '5', '6', '7']));
        let is_spelt =
            |field: &String| Spaced::of(field).text.split(' ').all(|word| text.contains(&letters(word)));
        escapes_ascii || self.0.iter().any(is_spelt)
    }
}

/// The name that stands beside a value, as in `{"name": "customer_id", "value": 7}`.
fn label<'a>(arguments: &'a Arguments, index: usize) -> Option<&'a str> {
    let parent = arguments.0.get(index)?.parent?;
    arguments.inside(parent).iter().take(MAX_PAIR_NODES).find_map(|node| match (node.key(), &node.value) {
        (Some("name" | "key" | "field"), Value::Text(name)) if node.parent == Some(parent) => Some(&**name),
        _ => None,
    })
}

/// A UUID is an id like any other.
fn plain(name: &str) -> String {
    let name = singular(name);
    let owner = name.strip_suffix("uuid").or(name.strip_suffix("guid"));
    owner.map_or_else(|| name.to_owned(), |owner| format!("{owner}id"))
}

/// What `customer_id`, `customerId` and `Customer-ID` have in common.
fn letters(name: &str) -> String {
    name.chars()
        .filter(|ch| !ch.is_ascii() || ch.is_ascii_alphanumeric())
        .map(|ch| ch.to_ascii_lowercase())
        .collect()
}

fn singular(name: &str) -> &str {
    name.strip_suffix('s').unwrap_or(name)
}
