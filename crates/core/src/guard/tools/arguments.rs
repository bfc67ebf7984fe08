//! A tool call's arguments as a flat list of values, each of which knows where it stands.

use crate::engine::MAX_SCAN_BYTES;
use crate::gate::Reason;
use crate::text::json::{Json, Kind};

/// Objects and arrays may nest this deep, counting those inside a string that holds JSON.
const MAX_DEPTH: usize = 32;

pub(crate) enum Step {
    Root,
    Index(usize),
    Key(String),
}

pub(crate) enum Value<'a> {
    Text(String),
    Number(String),
    True,
    False,
    Null,
    Array,
    Object,
    Unread(Reason, std::borrow::Cow<'a, str>),
}

pub(crate) struct Node<'a> {
    pub parent: Option<usize>,
    pub step: Step,
    pub value: Value<'a>,
    /// The nodes inside this one follow it, up to this index.
    pub end: usize,
}

impl Node<'_> {
    pub(crate) fn key(&self) -> Option<&str> {
        match &self.step {
            Step::Key(key) => Some(key),
            Step::Root | Step::Index(_) => None,
        }
    }

    /// Whether the value is null, blank, or a container, which says nothing by itself.
    pub(crate) fn is_blank(&self) -> bool {
        match &self.value {
            Value::Text(text) => text.trim_ascii().is_empty(),
            value => matches!(value, Value::Null | Value::Array | Value::Object),
        }
    }
}

/// The nodes in the order of the text. A repeated key has a node for each of its values.
pub(crate) struct Arguments<'a>(pub Vec<Node<'a>>);

impl<'a> Arguments<'a> {
    pub(crate) fn read(args: &'a str) -> Self {
        let mut all = Self(Vec::new());
        let unread = |reason| Node {
            parent: None,
            step: Step::Root,
            value: Value::Unread(reason, args.into()),
            end: 1,
        };
        if args.len() > MAX_SCAN_BYTES {
            all.0.push(unread(Reason::TooLong));
        } else if let Some(json) = Json::parse(args) {
            all.add(json, None, Step::Root, 0);
        } else if !args.trim_ascii().is_empty() {
            all.0.push(unread(Reason::Malformed));
        }
        all
    }

    fn add(&mut self, json: Json, parent: Option<usize>, step: Step, depth: usize) {
        let is_container = |json: &Json| matches!(json.kind(), Kind::Array | Kind::Object);
        let value = match json.kind() {
            _ if depth >= MAX_DEPTH && is_container(&json) => {
                Value::Unread(Reason::TooDeep, json.source().to_owned().into())
            }
            Kind::String => {
                let text = json.string().unwrap_or_default();
                // A tool may parse a string again, and its escapes would then hide words from us.
                let is_bracketed =
                    text.trim_start_matches('\u{feff}').trim_ascii_start().starts_with(['{', '[']);
                match is_bracketed.then(|| Json::parse(&text)).flatten() {
                    Some(inner) => return self.add(inner, parent, step, depth),
                    None => Value::Text(text),
                }
            }
            Kind::Number => Value::Number(
                json.whole().map_or_else(|_| json.source().to_owned(), |whole| whole.to_string()),
            ),
            Kind::Bool if json.boolean() == Some(true) => Value::True,
            Kind::Bool => Value::False,
            Kind::Null => Value::Null,
            Kind::Array => Value::Array,
            Kind::Object => Value::Object,
        };
        let (own, opens) = (self.0.len(), matches!(value, Value::Array | Value::Object));
        self.0.push(Node { parent, step, value, end: own + 1 });
        if opens {
            for (index, item) in json.array().into_iter().flatten().enumerate() {
                self.add(item, Some(own), Step::Index(index), depth + 1);
            }
            for (key, member) in json.object().into_iter().flat_map(|object| object.0) {
                self.add(member, Some(own), Step::Key(key), depth + 1);
            }
            let end = self.0.len();
            self.0.get_mut(own).into_iter().for_each(|node| node.end = end);
        }
    }

    /// The node at `index`, then each that holds it.
    pub(crate) fn outwards(&self, index: usize) -> impl Iterator<Item = &Node<'a>> {
        std::iter::successors(self.0.get(index), |node| self.0.get(node.parent?))
    }

    /// The node at `index`, and all that it holds.
    pub(crate) fn inside(&self, index: usize) -> &[Node<'a>] {
        self.0.get(index).and_then(|node| self.0.get(index..node.end)).unwrap_or_default()
    }

    pub(crate) fn pointer(&self, index: usize) -> String {
        let step = |node: &Node| match &node.step {
            Step::Root => String::new(),
            Step::Index(index) => format!("/{index}"),
            Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        };
        let steps: Vec<String> = self.outwards(index).map(step).collect();
        steps.into_iter().rev().collect()
    }
}
