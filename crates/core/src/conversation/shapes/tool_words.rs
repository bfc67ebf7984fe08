//! The words in the arguments or the output of a tool through which the customer speaks.

use crate::conversation::patch::Path;
use crate::text::json::{Json, Kind, Object};

const MAX_DEPTH: usize = 32;

#[derive(Default)]
pub(in crate::conversation) struct ToolWords {
    /// Each string with its place, and each truth value. A string that holds JSON counts once.
    pub values: Vec<(Option<Path>, String)>,
    /// The keys above them, with `_` as a space.
    pub keys: Vec<String>,
    /// Some of it is an attachment, or is nested too deeply.
    pub is_partial: bool,
}

impl ToolWords {
    pub fn of(value: Json, path: &Path) -> Self {
        let mut words = Self::default();
        words.gather(value, path, 0);
        words
    }

    pub fn text(&self) -> String {
        self.values.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n")
    }

    fn gather(&mut self, value: Json, path: &Path, depth: usize) {
        if depth > MAX_DEPTH {
            self.is_partial = true;
        } else if let Some(text) = value.string() {
            let text = match Json::parse(&text).filter(|inner| inner.kind() != Kind::Number) {
                Some(inner) => self.inner_text(inner, depth + 1),
                None => text,
            };
            self.values.extend((!text.trim().is_empty()).then(|| (Some(path.clone()), text)));
        } else if let Some(truth) = value.boolean() {
            self.values.push((None, truth.to_string()));
        } else if let Some(items) = value.array() {
            for (index, item) in items.into_iter().enumerate() {
                self.gather(item, &path.join(index), depth + 1);
            }
        } else if let Some(members) = value.object() {
            self.gather_members(members, path, depth);
        }
    }

    fn inner_text(&mut self, value: Json, depth: usize) -> String {
        let mut inner = Self::default();
        inner.gather(value, &Path::default(), depth);
        self.is_partial |= inner.is_partial;
        self.keys.append(&mut inner.keys);
        inner.text()
    }

    fn gather_members(&mut self, members: Object, path: &Path, depth: usize) {
        let kind = members.string("type").unwrap_or_default();
        let is_media = |word| matches!(word, "image" | "file" | "document" | "media" | "audio");
        // In the providers' own wrappers, `type` says how the rest is to be read.
        let is_wrapper =
            matches!(kind.trim_start_matches("error-"), "text" | "input_text" | "json" | "content");
        if kind.split(['_', '-']).any(is_media) {
            self.is_partial = true;
            return;
        }
        for (key, value) in members.0.into_iter().filter(|(key, _)| !(is_wrapper && key == "type")) {
            let before = self.values.len();
            self.gather(value, &path.join(key.clone()), depth + 1);
            if self.values.len() > before {
                self.keys.push(key.replace('_', " "));
            }
        }
    }
}
