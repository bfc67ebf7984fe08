//! Reads parsed TOML into the types of a [`Document`](super::document::Document).
//!
//! Deriving serde's `Deserialize` for them would add about 50 KB gzipped to the wasm.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::diagnostic::Problem;

pub type Value<'a> = Spanned<DeValue<'a>>;

const LIST: &str = "a list";

pub trait Read: Sized {
    fn read(value: &Value) -> Result<Self, Problem>;
}

pub fn wrong_type(value: &Value, expected: &str) -> Problem {
    let found = match value.get_ref() {
        DeValue::String(text) => format!("string \"{}\"", text.escape_debug()),
        other => other.type_str().to_owned(),
    };
    let message = format!("invalid type: {found}, expected {expected}");
    let remedy = match (expected, value.get_ref()) {
        (LIST, DeValue::Table(_)) => "double the brackets of its heading, as in [[rule]]",
        (LIST, _) => "put it in square brackets, as in [\"one\", \"two\"]",
        _ => "write it as that type; text goes in quotes",
    };
    Problem::error("bad_value", message, remedy).at(value.span())
}

/// The choice that a string names.
pub fn choice<T: Copy>(value: &Value, choices: &[T], name_of: fn(T) -> &'static str) -> Result<T, Problem> {
    let name = String::read(value)?;
    choices.iter().copied().find(|choice| name_of(*choice) == name).ok_or_else(|| {
        let names: Vec<_> = choices.iter().copied().map(name_of).collect();
        let message = format!("unknown value `{name}`, expected {}", one_of(&names));
        Problem::error("bad_value", message, "use one of those values").at(value.span())
    })
}

fn one_of(names: &[&str]) -> String {
    format!("{}`{}`", if names.len() > 1 { "one of " } else { "" }, names.join("`, `"))
}

fn table<'a>(value: &'a Value) -> Result<&'a DeTable<'a>, Problem> {
    value.get_ref().as_table().ok_or_else(|| wrong_type(value, "a table"))
}

/// A table whose keys are fixed.
pub struct Fields<'a> {
    table: &'a DeTable<'a>,
    span: Range<usize>,
}

impl<'a> Fields<'a> {
    pub fn new(value: &'a Value, keys: &[&str]) -> Result<Self, Problem> {
        let table = table(value)?;
        let Some(unknown) = table.keys().find(|key| !keys.contains(&key.get_ref().as_ref())) else {
            return Ok(Self { table, span: value.span() });
        };
        let message = format!("unknown key `{}`, expected {}", unknown.get_ref(), one_of(keys));
        let remedy = "use one of those keys; a key below a [table] belongs to that table";
        Err(Problem::error("unknown_key", message, remedy).at(unknown.span()))
    }

    pub fn optional<T: Read + Default>(&self, key: &str) -> Result<T, Problem> {
        self.table.get(key).map_or_else(|| Ok(T::default()), T::read)
    }

    pub fn required<T: Read>(&self, key: &str) -> Result<T, Problem> {
        T::read(self.table.get(key).ok_or_else(|| self.missing(key))?)
    }

    fn missing(&self, key: &str) -> Problem {
        Problem::error("missing_key", format!("missing key `{key}`"), "add it to this table")
            .at(self.span.clone())
    }
}

/// Implements [`Read`] for a struct, from a table with a key for each field.
macro_rules! read_struct {
    ($type:ident { $($presence:ident $field:ident),+ $(,)? }) => {
        impl Read for $type {
            fn read(value: &Value) -> Result<Self, Problem> {
                let key = |field: &'static str| field.strip_prefix("r#").unwrap_or(field);
                let fields = reader::Fields::new(value, &[$(stringify!($field)),+].map(key))?;
                Ok(Self { $($field: fields.$presence(key(stringify!($field)))?),+ })
            }
        }
    };
}
pub(super) use read_struct;

impl Read for String {
    fn read(value: &Value) -> Result<Self, Problem> {
        value.get_ref().as_str().map(Self::from).ok_or_else(|| wrong_type(value, "a string"))
    }
}

impl Read for bool {
    fn read(value: &Value) -> Result<Self, Problem> {
        value.get_ref().as_bool().ok_or_else(|| wrong_type(value, "a boolean"))
    }
}

impl Read for u32 {
    fn read(value: &Value) -> Result<Self, Problem> {
        let integer = value.get_ref().as_integer();
        integer
            .and_then(|integer| Self::from_str_radix(integer.as_str(), integer.radix()).ok())
            .ok_or_else(|| wrong_type(value, "a small whole number"))
    }
}

impl<T: Read> Read for Option<T> {
    fn read(value: &Value) -> Result<Self, Problem> {
        T::read(value).map(Some)
    }
}

impl<T: Read> Read for Vec<T> {
    fn read(value: &Value) -> Result<Self, Problem> {
        let mut items = Self::new();
        for item in value.get_ref().as_array().ok_or_else(|| wrong_type(value, LIST))? {
            items.push(T::read(item)?);
        }
        Ok(items)
    }
}

impl<K: Read + Ord, V: Read> Read for BTreeMap<K, V> {
    fn read(value: &Value) -> Result<Self, Problem> {
        let mut map = Self::new();
        for (key, value) in table(value)? {
            let key = Spanned::new(key.span(), DeValue::String(key.get_ref().clone()));
            map.insert(K::read(&key)?, V::read(value)?);
        }
        Ok(map)
    }
}
