//! A labelled case.

use std::fmt::{self, Display};

use anyhow::{Context, Result, anyhow, bail, ensure};
use paritygate::Side;
use serde::Serialize;
use serde_json::Value;

use super::Row;

const LABELS: &str = "`expect` must be \"block\" or \"pass\", yes or no, or true or false";

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Block,
    Pass,
    /// The labeller could not say. `agree` counts these; `eval` refuses them.
    Unknown,
}

impl Label {
    pub fn from_row(row: &Row) -> Result<Self> {
        let label = row.name("expect")?.context("`expect` is missing or empty")?;
        Self::parse(&label).context(LABELS)
    }

    /// A spreadsheet rewrites true and false in its own language.
    pub fn parse(label: &str) -> Option<Self> {
        match label.to_lowercase().as_str() {
            "block" | "yes" | "y" | "1" | "true" | "wahr" | "vrai" | "verdadero" | "vero" => {
                Some(Self::Block)
            }
            "pass" | "no" | "n" | "0" | "false" | "falsch" | "faux" | "falso" => Some(Self::Pass),
            "unknown" => Some(Self::Unknown),
            _ => None,
        }
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Block => "block",
            Self::Pass => "pass",
            Self::Unknown => "unknown",
        })
    }
}

#[derive(Clone, Serialize)]
pub struct Case {
    /// The row's own id, or else its file and line.
    pub id: String,
    pub side: Side,
    pub text: String,
    pub expect: Label,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lang: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// When not empty, the text is sent as these customer turns, one after another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<String>,
    /// When not empty, a dialogue whose last message is the text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Value>,
}

impl Case {
    pub fn from_row(row: &Row) -> Result<Self> {
        let messages: Option<Vec<Value>> = row.structured("messages", "a list of messages")?;
        let (side, text) = match &messages {
            Some(messages) => last_turn(messages)?,
            None => lone_text(row)?,
        };
        let case = Self {
            id: row.name("id")?.unwrap_or_else(|| format!("{}:{}", row.file, row.line)),
            text,
            expect: Label::from_row(row)?,
            side,
            clause: row.name("clause")?,
            lang: row.name("lang")?,
            source: row.name("source")?,
            turns: row.structured("turns", "a list of strings")?.unwrap_or_default(),
            messages: messages.unwrap_or_default(),
        };
        ensure!(case.expect != Label::Unknown, LABELS);
        ensure!(case.turns.is_empty() || case.side == Side::Input, "only an input can have `turns`");
        Ok(case)
    }
}

fn lone_text(row: &Row) -> Result<(Side, String)> {
    let text = row.text("text")?.context("`text` is missing or empty")?;
    let side = row.name("side")?.map_or(Ok(Side::Input), |side| side.to_lowercase().parse());
    Ok((side.map_err(|_| anyhow!("`side` must be \"input\" or \"reply\""))?, text))
}

fn last_turn(messages: &[Value]) -> Result<(Side, String)> {
    let last = messages.last().context("`messages` is empty")?;
    let side = match last["role"].as_str() {
        Some("user") => Side::Input,
        Some("assistant") => Side::Reply,
        _ => bail!("the last of `messages` must have the role \"user\" or \"assistant\""),
    };
    let text =
        last["content"].as_str().context("the last of `messages` must have a string as its content")?;
    Ok((side, text.to_owned()))
}
