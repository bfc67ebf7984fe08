//! Changes to a JSON value, by path. A host makes the same changes to the caller's own objects, so
//! whatever is not named here keeps its type and its bytes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::text::json::Json;

/// A key of an object, or a position in a list as it was given.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub(crate) enum Step {
    Index(usize),
    Key(Cow<'static, str>),
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<&'static str> for Step {
    fn from(key: &'static str) -> Self {
        Self::Key(key.into())
    }
}

impl From<String> for Step {
    fn from(key: String) -> Self {
        Self::Key(key.into())
    }
}

/// The way from a message to one of its values. Paths share their beginnings, so that many values
/// under one long key cost no more than under a short one.
#[derive(Clone, Default)]
pub(super) struct Path(Option<Rc<(Path, Step)>>);

impl Path {
    pub(super) fn join(&self, step: impl Into<Step>) -> Self {
        Self(Some(Rc::new((self.clone(), step.into()))))
    }
}

/// What becomes of a value.
#[derive(Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "op", content = "with", rename_all = "snake_case")]
pub(crate) enum Patch {
    Remove,
    Set(Value),
    /// Some of its members change.
    Within(#[serde(serialize_with = "as_pairs")] BTreeMap<Step, Patch>),
}

/// As an object's keys, positions would turn into strings.
fn as_pairs<S: Serializer>(members: &BTreeMap<Step, Patch>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(members)
}

impl Default for Patch {
    fn default() -> Self {
        Self::Within(BTreeMap::new())
    }
}

impl Patch {
    /// Makes `change` at `path`, unless a value on the way there is already removed or replaced.
    pub(super) fn put(&mut self, path: &Path, change: Self) {
        if let Some(patch) = self.at(path) {
            *patch = change;
        }
    }

    fn at(&mut self, path: &Path) -> Option<&mut Self> {
        let Some((parent, step)) = path.0.as_deref() else { return Some(self) };
        let Self::Within(members) = self.at(parent)? else { return None };
        if !members.contains_key(step) {
            members.insert(step.clone(), Self::default());
        }
        members.get_mut(step)
    }

    /// `original` with the changes made, for serde to write.
    pub(super) fn over<'a>(&'a self, original: Json<'a>) -> impl Serialize + 'a {
        Patched { original, patch: Some(self) }
    }
}

struct Patched<'a> {
    original: Json<'a>,
    patch: Option<&'a Patch>,
}

impl Serialize for Patched<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let changes = match self.patch {
            None => return self.original.serialize(serializer),
            Some(Patch::Remove) => return serializer.serialize_none(),
            Some(Patch::Set(value)) => return value.serialize(serializer),
            Some(Patch::Within(changes)) => changes,
        };
        let kept = |step: Step, original| {
            let patch = changes.get(&step);
            (patch != Some(&Patch::Remove)).then_some(Patched { original, patch })
        };
        if let Some(items) = self.original.array() {
            let mut list = serializer.serialize_seq(None)?;
            for item in items.into_iter().enumerate().filter_map(|(index, item)| kept(index.into(), item)) {
                list.serialize_element(&item)?;
            }
            return list.end();
        }
        let members = self.original.object().map(|object| object.0).unwrap_or_default();
        let mut object = serializer.serialize_map(None)?;
        for (key, value) in &members {
            if let Some(value) = kept(key.clone().into(), *value) {
                object.serialize_entry(key, &value)?;
            }
        }
        let present: BTreeSet<&str> = members.iter().map(|(key, _)| key.as_str()).collect();
        for change in changes {
            if let (Step::Key(key), Patch::Set(value)) = change
                && !present.contains(key.as_ref())
            {
                object.serialize_entry(key, value)?;
            }
        }
        object.end()
    }
}
