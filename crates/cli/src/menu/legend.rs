//! Learns a sheet's own marks and codes from its legend, such as "M = may contain" or "7 = Milk".

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, ensure};

use super::grid::Grid;
use super::words::{Allergen, Mark, Scope, Word, Words};

const MAX_SYMBOL_CHARS: usize = 3;

/// Adds the legend to `words`, and returns the rows that it takes up.
pub fn learn(grid: &Grid, header: &Range<usize>, words: &mut Words) -> Result<BTreeSet<usize>> {
    let (mut rows, mut is_open) = (BTreeSet::new(), false);
    for row in (0..grid.rows.len()).filter(|row| !header.contains(row)) {
        let cells: Vec<(usize, &str)> = grid.filled(row).collect();
        let opens = cells.first().is_some_and(|(_, cell)| words.opens_legend(cell));
        is_open = opens || (is_open && !cells.is_empty() && row != header.end);
        let is_apart = is_open || row < header.start;

        let mut pairs = Vec::new();
        for (index, &(column, cell)) in cells.iter().enumerate() {
            pairs.extend(equations(cell).into_iter().map(|(symbol, meaning)| (column, symbol, meaning)));
            // Among the items, "7, Milk" is a code and a name. Only "✓, Contains" is surely a legend.
            let is_lone_pair = |meaning| {
                cells.len() == 2
                    && !cell.contains(char::is_numeric)
                    && cell.chars().count() < MAX_SYMBOL_CHARS
                    && cell.chars().all(|ch| ch < '\u{3040}')
                    && explains_mark(meaning, words)
            };
            if let Some(&(_, meaning)) =
                cells.get(index + 1).filter(|(_, meaning)| is_apart || is_lone_pair(meaning))
            {
                pairs.push((column, cell, meaning));
            }
        }
        let mut has_learnt = false;
        for (column, symbol, meaning) in pairs {
            if symbol.is_empty() || symbol.chars().count() > MAX_SYMBOL_CHARS || words.opens_legend(symbol) {
                continue;
            }
            if let Some(mark) = mark_of(meaning, words) {
                ensure!(
                    mark != Mark::Absent || words.mark(symbol) != Some(Mark::Contains),
                    "{}: the legend says that \"{symbol}\" marks what an item lacks; the import needs what it contains",
                    grid.place(row, column)
                );
                words.define_mark(symbol, mark);
                has_learnt = true;
            } else if let Some(allergen) =
                allergen_of(meaning, words).filter(|_| words.allergens(symbol).is_empty())
            {
                words.define_allergen(symbol, allergen);
                has_learnt = true;
            }
        }
        // A legend may stand beside the items, whose rows are then still read.
        let starts_row = cells.first().is_some_and(|(_, cell)| {
            !equations(cell).is_empty() || (cells.len() == 2 && cell.chars().count() < MAX_SYMBOL_CHARS)
        });
        if opens || (has_learnt && (is_apart || starts_row)) {
            rows.insert(row);
        }
    }
    Ok(rows)
}

/// The pairs of "✓ = contains, M = may contain".
fn equations(cell: &str) -> Vec<(&str, &str)> {
    let sign: &[char] = if cell.contains(['=', '＝']) { &['=', '＝'] } else { &[':', '：'] };
    let parts: Vec<&str> = cell.split(sign).map(str::trim).collect();
    let last_word = |part: &'_ str| {
        part.rfind([' ', ',', ';', ':', '\n', '、', '　'])
            .map_or(0, |at| at + part[at..].chars().next().map_or(0, char::len_utf8))
    };
    let pair = |(index, sides): (usize, &[&'_ str])| {
        let end = if index + 2 < parts.len() { last_word(sides[1]) } else { sides[1].len() };
        (last_word(sides[0]), end)
    };
    let bounds = parts.windows(2).enumerate().map(pair);
    bounds
        .enumerate()
        .map(|(index, (start, end))| (&parts[index][start..], &parts[index + 1][..end]))
        .collect()
}

fn explains_mark(meaning: &str, words: &Words) -> bool {
    meaning.chars().count() > MAX_SYMBOL_CHARS && mark_of(meaning, words).is_some()
}

/// Legends are wordy ("contains this allergen as an ingredient"), so unknown words do not count.
fn mark_of(meaning: &str, words: &Words) -> Option<Mark> {
    let read = words.read(meaning);
    let says = |word| read.contains(&word);
    let negations = read.iter().filter(|word| **word == Word::Free).count();
    if read.iter().any(|word| matches!(word, Word::Allergen(_))) {
        None
    } else if says(Word::May) {
        Some(Mark::May)
    } else if negations > 0 {
        // "Not suitable" is two of them, and is left for the operator to explain.
        (negations == 1).then_some(Mark::Absent)
    } else {
        says(Word::Contains).then_some(Mark::Contains)
    }
}

fn allergen_of(meaning: &str, words: &Words) -> Option<Allergen> {
    let named = words.allergens(meaning);
    let mut ids: Vec<String> = named.iter().flat_map(|allergen| allergen.ids.clone()).collect();
    ids.dedup();
    let is_claim = words.read(meaning).contains(&Word::Free);
    let scope = named.first().map_or(Scope::Whole, |allergen| allergen.scope);
    (!ids.is_empty() && !is_claim).then_some(Allergen { ids, scope })
}
