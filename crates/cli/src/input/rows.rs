//! Rows of named fields, from JSON Lines, CSV or plain lines.
//! No error here quotes a value: a shifted column can put customer text in any field.

use std::rc::Rc;

use anyhow::{Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Column;
use super::lines::Lines;
use super::sheet::Sheet;

pub struct Row {
    pub file: Rc<str>,
    /// The line on which the row starts.
    pub line: u64,
    pub fields: Map<String, Value>,
}

impl Row {
    /// A field as it stands.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        match self.fields.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.clone())),
            Some(_) => bail!("`{name}` must be a string"),
        }
    }

    /// A field that names something: trimmed, absent when blank, and possibly a number or a boolean.
    pub fn name(&self, name: &str) -> Result<Option<String>> {
        if let Some(value @ (Value::Number(_) | Value::Bool(_))) = self.fields.get(name) {
            return Ok(Some(value.to_string()));
        }
        let trimmed = self.text(name)?.map(|text| text.trim().to_owned());
        Ok(trimmed.filter(|text| !text.is_empty()))
    }

    /// A field that holds JSON of the given shape, or a cell with its text.
    pub fn structured<T: DeserializeOwned>(&self, name: &str, shape: &str) -> Result<Option<T>> {
        let value = self.fields.get(name).filter(|value| !value.is_null());
        let parsed =
            value.map(|value| value.as_str().map_or_else(|| T::deserialize(value), serde_json::from_str));
        let parsed = parsed.transpose();
        parsed.map_err(|_| anyhow!("`{name}` must be {shape}"))
    }
}

pub struct Rows {
    lines: Lines,
    format: Format,
    columns: Vec<Column>,
    /// The line that told the format, if it is a row too.
    first: Option<String>,
}

enum Format {
    JsonLines,
    Csv(Box<Sheet>),
    Text,
}

impl Rows {
    /// A file that starts with `{` is JSON Lines. Any other needs a header with these columns.
    pub fn new(mut lines: Lines, columns: &[Column]) -> Result<Self> {
        let (format, first) = match lines.next_filled()? {
            Some(line) if !line.trim_start().starts_with(['{', '[']) => {
                (Format::Csv(Box::new(Sheet::find_header(&mut lines, line, columns)?)), None)
            }
            first => (Format::JsonLines, first),
        };
        Ok(Self { lines, format, columns: columns.to_vec(), first })
    }

    /// Each line is the `text` of a row.
    pub fn plain(lines: Lines) -> Self {
        Self { lines, format: Format::Text, columns: Vec::new(), first: None }
    }

    pub fn bytes_read(&self) -> u64 {
        self.lines.bytes_read
    }

    pub fn next(&mut self) -> Result<Option<Row>> {
        loop {
            let text = self.first.take().map_or_else(|| self.lines.next_filled(), |first| Ok(Some(first)))?;
            let Some(text) = text else { return Ok(None) };
            let line = self.lines.number;
            let fields = match &mut self.format {
                Format::JsonLines => json_fields(&text),
                Format::Text => Ok(Map::from_iter([("text".to_owned(), text.into())])),
                Format::Csv(sheet) => {
                    let cells = sheet.read_record(text, &mut self.lines)?;
                    if cells.iter().all(|cell| cell.trim().is_empty()) {
                        continue;
                    }
                    sheet.fields(cells)
                }
            };
            let mut fields = fields.map_err(|error| self.lines.error(line, error))?;
            self.columns.iter().for_each(|column| column.rename_in(&mut fields));
            let file = self.lines.name.clone();
            return Ok(Some(Row { file, line, fields }));
        }
    }
}

fn json_fields(line: &str) -> Result<Map<String, Value>> {
    const RULE: &str = "JSON Lines has one whole object on each line";
    match serde_json::from_str(line) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(Value::Array(list)) if list.first().is_some_and(|first| first["role"].is_string()) => {
            Ok(Map::from_iter([("messages".to_owned(), list.into())]))
        }
        Ok(_) => bail!("not a JSON object; {RULE}"),
        Err(_) if matches!(line.trim(), "{" | "[") => {
            bail!("a JSON document, such as a saved result, where cases were expected; {RULE}")
        }
        Err(error) => {
            let message = error.to_string().replace(" at line 1 column", " at column");
            bail!("invalid JSON ({message}); {RULE}")
        }
    }
}
