//! A run, as one page with no scripts and nothing to fetch.

use std::io::Write;

use anyhow::Result;
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::curve::{Curve, Point};
use super::{Listed, Listing, Run};
use crate::output::write_page;
use crate::stats::Rate;

pub fn write(run: &Run, file: impl Write) -> Result<()> {
    let texts = |listing: &Listing| Serde(listing.cases.iter().map(pieces).collect::<Vec<_>>());
    let values = context! {
        title => "Safety gate report",
        run => Serde(run),
        plots => Serde(run.curves.iter().map(plot).collect::<Vec<_>>()),
        miss_texts => texts(&run.misses),
        wrongly_blocked_texts => texts(&run.wrongly_blocked),
        undecided_texts => texts(&run.undecided),
    };
    write_page(include_str!("report.html"), values, file)
}

/// A curve in the picture's own units, with the lowest and highest rate on each axis.
#[derive(Serialize)]
struct Plot {
    recall: [f64; 2],
    false_blocks: [f64; 2],
    dots: Vec<Dot>,
}

#[derive(Serialize)]
struct Dot {
    block: i32,
    x: f64,
    y: f64,
}

fn plot(curve: &Curve) -> Option<Plot> {
    let (loosest, strictest) = (curve.points.last()?, curve.points.first()?);
    let recall = [loosest.recall.value()?, strictest.recall.value()?];
    let false_blocks = [loosest.false_blocks.value()?, strictest.false_blocks.value()?];
    let along = |rate: Rate, [low, high]: [f64; 2]| {
        if high > low { (rate.value().unwrap_or(low) - low) / (high - low) } else { 0.0 }
    };
    let dot = |point: &Point| Dot {
        block: point.block,
        x: (60.0 + 320.0 * along(point.false_blocks, false_blocks)).round(),
        y: (190.0 - 170.0 * along(point.recall, recall)).round(),
    };
    Some(Plot { recall, false_blocks, dots: curve.points.iter().map(dot).collect() })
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
