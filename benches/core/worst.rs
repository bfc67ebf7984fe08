//! Searches for the text that costs most a byte when it is repeated.
//!
//! `cargo run --release -p paritygate-benches --bin worst -- SECONDS` starts from `benches/hostile.json`
//! and the corpus's words, and prints its finds as JSON strings. Add them to that file.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use paritygate::{Gate, Side};

const TEXT_BYTES: usize = 6000;
const MAX_UNIT_CHARS: usize = 400;
const KEPT: usize = 24;
#[rustfmt::skip]
const SIGNS: &[&str] = &[
    " ", ".", ",", ":", "?", "\n", "\n- ", "|", "\n|-|\n", "{\"", "\":", "\"", "[", "](", "<b>", "&#110;", "~~", "*", "#",
    "\\u006e", "'", "-", "1", "3", "@", "%6e", "bnV0", "\u{200b}", "\u{301}", "\u{e006e}", "é", "卵", "不", "없", "🥜",
];

/// Nanoseconds a byte, on the dearer side.
fn cost(gate: &Gate, unit: &str) -> f64 {
    let text = unit.repeat(TEXT_BYTES / unit.len() + 1);
    let once = |side| {
        let started = Instant::now();
        drop(black_box(gate.check(side, &text, None)));
        started.elapsed()
    };
    let dearest = [Side::Input, Side::Reply].map(|side| once(side).min(once(side))).into_iter().max();
    dearest.unwrap_or_default().as_nanos() as f64 / text.len() as f64
}

fn mutated(unit: &str, words: &[&str], random: &mut fastrand::Rng) -> String {
    let mut chars: Vec<char> = unit.chars().take(MAX_UNIT_CHARS).collect();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=chars.len());
        let end = (start + random.usize(..6)).min(chars.len());
        let piece = match random.u8(..4) {
            0 => String::new(),
            1 => SIGNS[random.usize(..SIGNS.len())].into(),
            _ => format!(" {} ", words[random.usize(..words.len())]),
        };
        chars.splice(start..end, piece.chars());
    }
    chars.into_iter().collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let seconds = std::env::args().nth(1).ok_or("usage: worst SECONDS")?.parse()?;
    let seeds: Vec<String> = serde_json::from_str(include_str!("../hostile.json"))?;
    let corpus = include_str!("../../corpus/training/en-hard.jsonl");
    let words: Vec<&str> =
        corpus.split(' ').filter(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())).collect();

    let (gate, mut random) = (Gate::new(), fastrand::Rng::with_seed(7));
    let mut kept: Vec<(f64, String)> = seeds.into_iter().map(|unit| (cost(&gate, &unit), unit)).collect();
    let deadline = Instant::now() + Duration::from_secs(seconds);
    while Instant::now() < deadline {
        let place = random.usize(..kept.len());
        let unit = mutated(&kept[place].1, &words, &mut random);
        // Each line of descent keeps its own place, so that one kind of text cannot crowd out the others.
        // A find is timed again, or a busy moment would pass for one.
        if !unit.is_empty() && cost(&gate, &unit) > kept[place].0 {
            let found = (cost(&gate, &unit).min(cost(&gate, &unit)), unit);
            kept[place].0 = kept[place].0.min(cost(&gate, &kept[place].1));
            if found.0 > kept[place].0 {
                kept[place] = found;
            }
        }
    }
    kept.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (cost, unit) in kept.iter().take(KEPT) {
        println!("{cost:.0} ns a byte: {}", serde_json::to_string(unit)?);
    }
    Ok(())
}
