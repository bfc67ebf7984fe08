//! `paritygate scrub`: the reply scrubber as a Unix filter.

use std::io::{self, BufRead, Write};

use anyhow::{Context, Result, bail};
use encoding_rs::{DecoderResult, UTF_8};
use paritygate::Release;

use crate::Status;
use crate::policy::PolicyArg;

#[derive(clap::Args)]
pub struct Args {
    /// What to hold back until it is checked: "sentence", "eager" (only what could still become
    /// a match) or "reply" (everything)
    #[arg(long, value_name = "MODE", default_value = "sentence")]
    release: Release,
    /// The customer's language, such as "es"; it picks the safe response's translation
    #[arg(long)]
    locale: Option<String>,
    #[command(flatten)]
    policy: PolicyArg,
}

/// Every early return drops the scrubber, and with it the text that was still held.
pub fn run(args: &Args) -> Result<Status> {
    let mut scrubber = args.policy.gate()?.scrubber(args.release, args.locale.as_deref());
    let mut decoder = UTF_8.new_decoder_without_bom_handling();
    let mut input = io::stdin().lock();
    while !scrubber.blocked() {
        let bytes = input.fill_buf().context("cannot read standard input")?;
        let ended = bytes.is_empty();
        // The decoder keeps up to three bytes of a character that the last read split.
        let mut chunk = String::with_capacity(bytes.len() + 8);
        let (result, read) = decoder.decode_to_string_without_replacement(bytes, &mut chunk, ended);
        input.consume(read);
        send(&scrubber.push(&chunk)?)?;
        if matches!(result, DecoderResult::Malformed(..)) && !scrubber.blocked() {
            bail!("standard input is not UTF-8");
        }
        if ended {
            send(&scrubber.finish()?)?;
            break;
        }
    }
    Ok(Status::stopped_if(scrubber.blocked()))
}

fn send(text: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).context("cannot write to standard output")
}
