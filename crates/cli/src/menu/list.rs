//! Reads a cell that names allergens, such as "Contains: milk, egg; may contain nuts".

use super::words::{Allergen, Word, Words};

const SEPARATORS: [char; 13] = [',', ';', '/', '|', '\n', '.', '、', '，', '；', '。', '・', '·', '•'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    May,
    Contains,
}

/// The text outside brackets, and the text in each pair.
pub fn without_brackets(text: &str) -> (String, Vec<String>) {
    let (mut outside, mut asides, mut depth) = (String::new(), Vec::<String>::new(), 0_usize);
    for ch in text.chars() {
        match (ch, asides.last_mut()) {
            ('(' | '[' | '（', _) => {
                depth += 1;
                asides.push(String::new());
                outside.push(' ');
            }
            (')' | ']' | '）', _) => depth = depth.saturating_sub(1),
            (_, Some(aside)) if depth > 0 => aside.push(ch),
            _ => outside.push(ch),
        }
    }
    (outside, asides)
}

/// Each allergen of the cell. `presence` holds until the cell says otherwise.
///
/// The error is the entry that was not understood.
pub fn read(cell: &str, mut presence: Presence, words: &Words) -> Result<Vec<(Allergen, Presence)>, String> {
    let mut found = Vec::new();
    let mut depth = 0_usize;
    let entries = cell.split(|ch| {
        match ch {
            '(' | '[' | '（' => depth += 1,
            ')' | ']' | '）' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && SEPARATORS.contains(&ch)
    });
    for entry in entries {
        let (outside, asides) = without_brackets(entry);
        let first = found.len();
        let read = words.read(&outside);
        let names_any = read.iter().any(|word| matches!(word, Word::Allergen(_)));
        let mut previous = None;
        for (index, word) in read.iter().enumerate() {
            let leads = !names_any || read[index..].iter().any(|word| matches!(word, Word::Allergen(_)));
            match word {
                Word::Allergen(allergen) => found.push((allergen.clone(), presence)),
                Word::May if leads => presence = Presence::May,
                Word::May => weaken_last(&mut found[first..]),
                // "Y" is also Spanish for "and", and German puts "enthalten" after "kann".
                Word::Contains if previous.is_none() && leads => presence = Presence::Contains,
                Word::Contains | Word::Filler => {}
                Word::Free if !names_any && asides.is_empty() => {}
                Word::Free | Word::Unknown(_) => return Err(entry.trim().to_owned()),
            }
            previous = Some(word).filter(|word| **word != Word::Filler).or(previous);
        }
        for aside in asides {
            let inner = self::read(&aside, presence, words)?;
            if inner.is_empty() && words.read(&aside).contains(&Word::May) {
                weaken_last(&mut found[first..]);
            }
            found.extend(inner);
        }
    }
    Ok(found)
}

/// "Egg and nuts (traces)" may mean traces of both, but the egg is safer read as an ingredient.
fn weaken_last(entry: &mut [(Allergen, Presence)]) {
    if let Some((_, presence)) = entry.last_mut() {
        *presence = Presence::May;
    }
}
