//! A run, as one page with no scripts and nothing to fetch.

use std::io::Write;

use anyhow::{Context, Result};
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, context};
use serde::Serialize;

use super::{Listed, Listing, Run};
use crate::stats::Rate;
use crate::terminal::{percent, visible};

pub fn write(run: &Run, mut file: impl Write) -> Result<()> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("percent", percent);
    environment.add_filter("visible", visible);
    environment.add_filter("points", |fraction: f64| format!("{:+.1}", fraction * 100.0));
    environment.add_function("small", |n: u64| Rate::new(0, n).is_small());
    let texts = |listing: &Listing| Serde(listing.cases.iter().map(pieces).collect::<Vec<_>>());
    let values = context! {
        run => Serde(run),
        miss_texts => texts(&run.misses),
        wrongly_blocked_texts => texts(&run.wrongly_blocked),
        undecided_texts => texts(&run.undecided),
    };
    // The name's extension turns on HTML escaping for every value.
    let page = environment.render_named_str("report.html", include_str!("report.html"), values)?;
    file.write_all(page.as_bytes()).and_then(|()| file.flush()).context("cannot write the report")
}

#[derive(Serialize)]
struct Piece {
    text: String,
    evidence: bool,
}

/// Cuts a text wherever evidence starts or ends. Matches may overlap.
fn pieces(listed: &Listed) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (at, character) in listed.case.text.char_indices() {
        let evidence = listed.matches.iter().any(|hit| (hit.start..hit.end).contains(&at));
        match pieces.last_mut() {
            Some(last) if last.evidence == evidence => last.text.push(character),
            _ => pieces.push(Piece { text: character.into(), evidence }),
        }
    }
    pieces
}
