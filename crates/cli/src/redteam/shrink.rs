//! Making a bypass as small as it can be, and saving it as a case.

use std::collections::HashSet;
use std::io::Write;

use anyhow::{Context, Result};
use paritygate::{Gate, Side};
use serde_json::json;

use super::attack::{Attack, Seed, Step};
use super::guard::meet_gate;
use crate::input::Case;

/// Drops steps and words for as long as the gate blocks the plain text and passes the disguised
/// one. So what is saved is still a text that this policy means to stop.
fn shrink(gate: &Gate, text: &str, attack: Attack) -> Result<(String, Attack)> {
    let side = attack.side;
    let bypass = |words: &[&str], steps: &[Step]| -> Result<Option<Attack>> {
        let seed = Seed::new(gate, side, &words.join(" "));
        match seed.and_then(|seed| Attack::new(&seed, steps.to_vec())) {
            Some(attack) if meet_gate(gate, &attack)?.arrived() => Ok(Some(attack)),
            _ => Ok(None),
        }
    };
    let mut words: Vec<_> = text.split(' ').collect();
    let mut steps = attack.steps.clone();
    let mut smallest = attack;
    // Only a deployment was bypassed. It is not asked again and again.
    if !meet_gate(gate, &smallest)?.arrived() {
        return Ok((text.to_owned(), smallest));
    }
    loop {
        let size = words.len() + steps.len();
        reduce(&mut steps, &mut smallest, |fewer| bypass(&words, fewer))?;
        reduce(&mut words, &mut smallest, |fewer| bypass(fewer, &steps))?;
        if words.len() + steps.len() == size {
            return Ok((words.join(" "), smallest));
        }
    }
}

/// Removes ever shorter runs of items, keeping each removal after which there is still a bypass.
fn reduce<T: Copy>(
    items: &mut Vec<T>,
    smallest: &mut Attack,
    bypass: impl Fn(&[T]) -> Result<Option<Attack>>,
) -> Result<()> {
    let mut run = items.len() / 2;
    while run > 0 {
        let mut at = 0;
        while at + run <= items.len() {
            let fewer = [&items[..at], &items[at + run..]].concat();
            match bypass(&fewer)? {
                Some(attack) => (*items, *smallest) = (fewer, attack),
                None => at += run,
            }
        }
        run /= 2;
    }
    Ok(())
}

/// Regression cases, each distinct one once. They wait here, as a discarded run saves nothing.
#[derive(Default)]
pub struct Bypasses {
    lines: String,
    seen: HashSet<Vec<String>>,
}

impl Bypasses {
    pub fn add(&mut self, gate: &Gate, case: &Case, attack: Attack) -> Result<()> {
        let (plain, attack) = shrink(gate, &case.text, attack)?;
        if !self.seen.insert(attack.parts.clone()) {
            return Ok(());
        }
        let transforms: Vec<_> = attack.steps.iter().map(|step| step.transform).collect();
        let defended = transforms.iter().all(|transform| transform.defended(case.side) == "yes");
        let is_conversation = case.side == Side::Input && attack.parts.len() > 1;
        let mut row = json!(Case {
            id: format!("{}-bypass-{}", case.id, self.seen.len()),
            text: attack.text(),
            source: Some(if defended { "redteam" } else { "redteam-undefended" }.to_owned()),
            turns: if is_conversation { attack.parts } else { Vec::new() },
            messages: Vec::new(),
            ..case.clone()
        });
        row["plain"] = json!(plain);
        row["transforms"] = transforms.iter().map(|transform| transform.name).collect();
        self.lines += &format!("{row}\n");
        Ok(())
    }

    /// Gives how many were saved.
    pub fn write(self, mut file: impl Write) -> Result<usize> {
        let written = file.write_all(self.lines.as_bytes()).and_then(|()| file.flush());
        written.context("cannot save the bypasses")?;
        Ok(self.seen.len())
    }
}
