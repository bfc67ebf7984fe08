//! `paritygate check`: one message, its verdict, why, and what would let it through.

mod candidates;
mod change;
mod checked;
mod remedy;
mod weights;

use std::io::{self, IsTerminal, Read};

use anyhow::{Context, Result, bail};
use paritygate::{ConversationOptions, Gate, MAX_SCAN_BYTES, Side};
use serde_json::{Value, json};

pub use weights::{is_learned, weigh};

use crate::policy::PolicyArg;
use crate::{Status, terminal};
use checked::{Checked, Explained};
use remedy::Remedy;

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
    /// What the assistant said just before a customer's message
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["reply", "tool"])]
    asked: Option<String>,
    /// The customer's language, such as "es"; it picks the safe response's translation
    #[arg(long)]
    locale: Option<String>,
    #[command(flatten)]
    policy: PolicyArg,
    /// Print the verdict alone, as JSON; offsets count bytes
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Status> {
    let gate = args.policy.gate()?;
    let text = match &args.text {
        Some(text) => text.clone(),
        None => read_message()?,
    };
    let checked = check(gate, args, &text)?;
    if args.json {
        terminal::print(&(serde_json::to_string_pretty(&checked)? + "\n"))?;
    } else {
        terminal::print(
            &Explained { checked: &checked, policy_file: args.policy.path.as_deref() }.to_string(),
        )?;
        if checked.hits().next().is_some() {
            let recheck = |gate| check(gate, args, &text).ok();
            terminal::print(&Remedy::find(&checked, args.policy.path.is_none(), &recheck).to_string())?;
        }
    }
    Ok(Status::stopped_if(checked.verdict.blocked()))
}

fn check(gate: Gate, args: &Args, text: &str) -> Result<Checked> {
    let (is_input, locale) = (!args.reply && args.tool.is_none(), args.locale.as_deref());
    let side = if args.reply { Side::Reply } else { Side::Input };
    let of = |verdict| Checked {
        gate: gate.clone(),
        side,
        text: text.to_owned(),
        verdict,
        pointer: None,
        allergens: Vec::new(),
    };
    if is_input && args.after.is_empty() && args.asked.is_none() {
        return Ok(of(gate.check_input(text, locale)));
    }
    let turns = (args.after.iter().map(|turn| ("user", turn.as_str())))
        .chain(args.asked.as_deref().map(|turn| ("assistant", turn)))
        .chain(is_input.then_some(("user", text)));
    let messages = turns.map(|(role, content)| json!({"role": role, "content": content}));
    let messages = Value::from_iter(messages).to_string();
    let options = locale.into_iter().fold(ConversationOptions::default(), ConversationOptions::with_locale);
    let talk = gate.check_messages(&messages, &options)?;
    let (dialogue, allergens) = (talk.dialogue(), talk.dialogue().allergens().to_vec());
    Ok(match &args.tool {
        Some(tool) => {
            let call = dialogue.check_tool_call(tool, text);
            let (side, text, pointer) =
                (call.side(), call.text().to_owned(), call.pointer().map(String::from));
            Checked { side, text, pointer, allergens, ..of(call.verdict().clone()) }
        }
        None if args.reply => Checked { allergens, ..of(dialogue.check_reply(text)) },
        None => Checked { allergens, ..of(talk.verdict().clone()) },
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
