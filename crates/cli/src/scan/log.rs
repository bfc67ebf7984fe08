//! The messages in a log's rows, each checked as a gate would have met it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use paritygate::{ConversationOptions, Gate, Side, Verdict};
use serde_json::Value;

use super::message::Message;
use crate::input::{Column, Lines, Row, Rows};
use crate::remote::text_of;

/// Each turn is checked with the messages before it, so their number is bounded.
const MAX_HISTORY: usize = 100;

#[derive(clap::Args)]
pub struct LogArgs {
    /// The column or field that holds the message [default: text, content or message]
    #[arg(long, value_name = "NAME")]
    text_column: Option<String>,
    /// Take a message that has no `role` or `side` for an assistant's reply
    #[arg(long)]
    reply: bool,
}

impl LogArgs {
    pub fn open(&self, path: &Path, lines: Lines) -> Result<Rows> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt")) {
            return Ok(Rows::plain(lines));
        }
        let mut text = Column::new("text", self.text_column.as_ref());
        if self.text_column.is_none() {
            text.names.extend(["content", "message"].map(String::from));
        }
        Rows::new(lines, &[text])
            .context("a file of plain lines must be named .txt, and --text-column names a column")
    }

    pub fn check(&self, row: &Row, gates: &[Gate]) -> Result<Vec<Message>> {
        let id = row.name("id").ok().flatten().unwrap_or_else(|| format!("{}:{}", row.file, row.line));
        if let Some(messages @ Value::Array(_)) = row.fields.get("messages") {
            return conversation(&id, messages.as_array().map_or(&[], Vec::as_slice), gates);
        }
        let side = match row.name("side")?.or(row.name("role")?) {
            Some(role) => speaker(&role)?,
            None => Some(if self.reply { Side::Reply } else { Side::Input }),
        };
        let text = row.fields.get("text").or(row.fields.get("parts")).map(text_of).unwrap_or_default();
        let Some(side) = side.filter(|_| !text.trim().is_empty()) else { return Ok(Vec::new()) };
        let verdicts = gates.iter().map(|gate| gate.check(side, &text, None)).collect();
        Ok(vec![Message { id, side, text, verdicts }])
    }
}

/// `None` for what no customer wrote or read.
fn speaker(role: &str) -> Result<Option<Side>> {
    match role.to_lowercase().as_str() {
        "input" | "user" | "human" | "customer" => Ok(Some(Side::Input)),
        "reply" | "assistant" | "model" | "ai" | "bot" | "agent" => Ok(Some(Side::Reply)),
        other => {
            let is_unseen = ["system", "developer", "tool", "function"].contains(&other);
            ensure!(
                is_unseen,
                "a `role` or `side` must be user or input, assistant or reply, system or tool"
            );
            Ok(None)
        }
    }
}

fn conversation(id: &str, messages: &[Value], gates: &[Gate]) -> Result<Vec<Message>> {
    let mut checked = Vec::new();
    for (index, message) in messages.iter().enumerate() {
        let side = match message["role"].as_str() {
            Some(role) => speaker(role)?,
            // LangChain gives the role as a type, and so do the Responses API's items that have none.
            None => speaker(message["type"].as_str().context("a message has no `role`")?).unwrap_or(None),
        };
        let contents =
            [&message["content"], &message["parts"], &message["text"], &message["data"]["content"]];
        let text = contents.into_iter().map(text_of).find(|text| !text.trim().is_empty());
        let Some((side, text)) = side.zip(text) else { continue };
        let end = index + usize::from(side == Side::Input);
        let history = serde_json::to_string(&messages[index.saturating_sub(MAX_HISTORY)..end])?;
        let check = |gate: &Gate| -> Result<(String, Verdict)> {
            if end == 0 {
                return Ok((text.clone(), gate.check_reply(&text, None)));
            }
            let talk = gate.check_messages(&history, &ConversationOptions::default())?;
            // The offsets of a customer's turn count the text as the gate put it together.
            Ok(match side {
                Side::Input => (talk.text().to_owned(), talk.verdict().clone()),
                _ => (text.clone(), talk.check_reply(&text)),
            })
        };
        let (mut texts, verdicts): (Vec<_>, _) = gates.iter().map(check).collect::<Result<_>>()?;
        checked.push(Message {
            id: format!("{id}#{}", index + 1),
            side,
            text: texts.swap_remove(0),
            verdicts,
        });
    }
    Ok(checked)
}
