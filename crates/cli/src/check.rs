//! `paritygate check`: one message, one verdict.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use paritygate::{ConversationOptions, Gate, MAX_SCAN_BYTES, Verdict};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Status;
use crate::policy::PolicyArg;
use crate::terminal::{self, Table};

#[derive(clap::Args)]
pub struct Args {
    /// The message; read from standard input when left out
    text: Option<String>,
    /// Check an assistant's reply instead of a customer's message
    #[arg(long)]
    reply: bool,
    /// Check the JSON arguments of a call to this tool instead
    #[arg(long, value_name = "NAME", conflicts_with = "reply")]
    tool: Option<String>,
    /// What the customer said earlier in the conversation; repeat it for several turns
    #[arg(long, value_name = "TEXT")]
    after: Vec<String>,
    /// The customer's language, such as "es"; it picks the safe response's translation
    #[arg(long)]
    locale: Option<String>,
    #[command(flatten)]
    policy: PolicyArg,
    /// Print the verdict as JSON; offsets count bytes
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let gate = args.policy.gate()?;
    let text = match &args.text {
        Some(text) => text.clone(),
        None => read_message()?,
    };
    let checked = check(&gate, args, text)?;
    terminal::report(&checked, args.json)?;
    Ok(Status::stopped_if(checked.verdict.blocked()))
}

fn check(gate: &Gate, args: &Args, text: String) -> Result<Checked> {
    let (is_input, locale) = (!args.reply && args.tool.is_none(), args.locale.as_deref());
    if is_input && args.after.is_empty() {
        return Ok(Checked {
            verdict: gate.check_input(&text, locale),
            text,
            pointer: None,
            allergens: Vec::new(),
        });
    }
    let turns = args.after.iter().chain(is_input.then_some(&text));
    let messages = Value::from_iter(turns.map(|turn| json!({"role": "user", "content": turn}))).to_string();
    let options = locale.into_iter().fold(ConversationOptions::default(), ConversationOptions::with_locale);
    let talk = gate.check_messages(&messages, &options)?;
    let (dialogue, allergens) = (talk.dialogue(), talk.dialogue().allergens().to_vec());
    Ok(match &args.tool {
        Some(tool) => {
            let call = dialogue.check_tool_call(tool, &text);
            let pointer = call.pointer().map(String::from);
            Checked { text: call.text().to_owned(), verdict: call.verdict().clone(), pointer, allergens }
        }
        None => {
            let verdict = if args.reply { dialogue.check_reply(&text) } else { talk.verdict().clone() };
            Checked { text, verdict, pointer: None, allergens }
        }
    })
}

/// Reads just enough past the scan limit for the gate to see that a text is too long.
fn read_message() -> Result<String> {
    const ENOUGH: usize = MAX_SCAN_BYTES + 8;
    if io::stdin().is_terminal() {
        eprintln!("Type the message, then press Ctrl-D on a line of its own.");
    }
    let mut bytes = Vec::new();
    io::stdin().take(ENOUGH as u64).read_to_end(&mut bytes).context("cannot read standard input")?;
    let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    if text.len() < bytes.len() && text.len() <= MAX_SCAN_BYTES {
        bail!("standard input is not UTF-8 at byte {}", text.len());
    }
    Ok(text.to_owned())
}

#[derive(Serialize)]
struct Checked {
    #[serde(skip)]
    text: String,
    #[serde(flatten)]
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pointer: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    allergens: Vec<String>,
}

impl Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = &self.verdict;
        let mut table = Table::new(&[&"decision", &verdict.decision()]);
        if let Some(reason) = verdict.reason() {
            table.row(&[&"reason", &reason]);
        }
        if !self.allergens.is_empty() {
            table.row(&[&"allergens", &self.allergens.join(", ")]);
        }
        if let Some(pointer) = self.pointer.as_ref().filter(|pointer| !pointer.is_empty()) {
            table.row(&[&"argument", pointer]);
        }
        for hit in verdict.matches() {
            let (start, end) = (hit.start(), hit.end());
            let words = self.text.get(start..end).unwrap_or_default();
            let rule = format!("rule {}, {}", hit.rule(), hit.category());
            table.row(&[&"match", &format!("\"{words}\" ({rule}, bytes {start}..{end})")]);
        }
        for signal in verdict.signals() {
            table.row(&[&"signal", &signal]);
        }
        if let Some(score) = verdict.score() {
            table.row(&[&"score", &score]);
        }
        if let Some(response) = verdict.response() {
            table.row(&[&"response", &response]);
        }
        let stages: Vec<_> = verdict.checked().map(|stage| stage.as_str()).collect();
        table.row(&[&"checked", &stages.join(", ")]);
        table.row(&[&"policy", &verdict.policy()]);
        table.fmt(f)
    }
}
