//! The trainer's view of the engine: `read_cases WEIGHTS` reads cases as JSON Lines on standard
//! input, and writes how the scorer sees each.

use std::io::{BufWriter, Write, stdin, stdout};

use paritygate::Side;
use paritygate::training::Trial;

#[derive(serde::Deserialize)]
struct Case {
    side: Side,
    text: String,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let weights = std::fs::read(std::env::args().nth(1).ok_or("usage: read_cases WEIGHTS")?)?;
    let trial = Trial::new(&weights).ok_or("that is not a file of weights")?;
    let mut output = BufWriter::new(stdout().lock());
    for line in stdin().lines() {
        let Case { side, text } = serde_json::from_str(&line?)?;
        writeln!(output, "{}", serde_json::to_string(&trial.read(side, &text))?)?;
    }
    Ok(output.flush()?)
}
