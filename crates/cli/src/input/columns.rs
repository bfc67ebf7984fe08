//! The columns that a command needs, under the names that a file may give them.

use serde_json::{Map, Value};

#[derive(Clone)]
pub struct Column {
    /// What the command calls it.
    pub field: &'static str,
    /// In lower case. The first that a file has is taken.
    pub names: Vec<String>,
}

impl Column {
    pub fn new(field: &'static str, named: Option<&String>) -> Self {
        Self { field, names: vec![named.map_or(field.to_owned(), |name| name.trim().to_lowercase())] }
    }

    /// Puts the column's value under its field, in place of any other.
    pub fn rename_in(&self, fields: &mut Map<String, Value>) {
        let key_of = |name: &String| fields.keys().find(|key| key.trim().to_lowercase() == *name);
        match self.names.iter().find_map(key_of).map(|key| fields[key].clone()) {
            Some(value) => fields.insert(self.field.to_owned(), value),
            None => fields.remove(self.field),
        };
    }
}

/// How to read labelled cases from a sheet that was not made for this program.
#[derive(Default, clap::Args)]
pub struct CaseColumns {
    /// The column or field that holds the message [default: text]
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// The one that holds the label: block, yes or true, and pass, no or false [default: expect]
    #[arg(long, value_name = "NAME")]
    expect_column: Option<String>,
    /// Leave out rows that have no label, as in a sheet from `scan` that is partly done
    #[arg(long)]
    pub skip_unlabelled: bool,
}

impl CaseColumns {
    pub fn list(&self) -> [Column; 2] {
        [Column::new("text", self.text_column.as_ref()), Column::new("expect", self.expect_column.as_ref())]
    }
}
