//! The syntax of phrases: parts, gaps and guards.

use super::diagnostic::Problem;
use super::sets::Sets;
use crate::engine::tables::{MAX_GAP, Part, Phrase, Step};

const MAX_PARTS: usize = 32;

#[derive(Clone, Copy, Default)]
struct Gap {
    words: u8,
    crosses_clauses: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Matched,
    Barred,
    Needed,
}

/// A part, with the gaps written on either side of it.
struct Written {
    role: Role,
    slot: u32,
    before: Option<Gap>,
    after: Option<Gap>,
}

impl Written {
    fn part(&self, gap: Option<Gap>) -> Part {
        let Gap { words, crosses_clauses } = gap.unwrap_or_default();
        Part { slot: self.slot, gap: words, crosses_clauses }
    }
}

fn bad(why: &str, remedy: &str) -> Problem {
    Problem::error("bad_phrase", format!("this phrase {why}"), remedy)
}

/// `blank` says whose phrase it is.
pub fn parse(source: &str, blank: &Phrase, sets: &mut Sets) -> Result<Phrase, Problem> {
    let parts = read_parts(source, sets)?;
    let is_matched = |part: &Written| part.role == Role::Matched;
    let (Some(first), Some(last)) = (parts.iter().position(is_matched), parts.iter().rposition(is_matched))
    else {
        return Err(bad("matches empty text", "give it a word or a {set} without `!` or `+`"));
    };
    let mut phrase = blank.clone();
    let mut guard: Option<&Written> = None;
    for (index, written) in parts.iter().enumerate() {
        match written.role {
            Role::Needed if index < first => phrase.needed_before.push(written.part(written.after)),
            Role::Needed => {
                return Err(bad(
                    "has `+` after its first word",
                    "move that part to the start, or drop the `+`",
                ));
            }
            Role::Barred if index < first => phrase.barred_before.push(written.part(written.after)),
            Role::Barred if index > last => phrase.barred_after.push(written.part(written.before)),
            Role::Barred if guard.is_some() || written.before.is_some() == written.after.is_some() => {
                return Err(bad(
                    "has a `!` between two words without one gap of its own",
                    "write it as `A ~3 !(X|Y) B`",
                ));
            }
            Role::Barred => guard = Some(written),
            Role::Matched => {
                let guard = guard.take();
                let gap = guard.and_then(|guard| guard.before).or(written.before);
                phrase.steps.push(Step { part: written.part(gap), barred: guard.map(|guard| guard.slot) });
            }
        }
    }
    Ok(phrase)
}

fn read_parts(source: &str, sets: &mut Sets) -> Result<Vec<Written>, Problem> {
    let misplaced_gap = || bad("has a gap that is not between two parts", "remove the gap");
    let mut depth = 0_usize;
    let splits_here = |ch: char| {
        depth = (depth + usize::from(ch == '(')).saturating_sub(usize::from(ch == ')'));
        depth == 0 && ch.is_ascii_whitespace()
    };
    let mut parts: Vec<Written> = Vec::new();
    for item in source.split(splits_here).filter(|item| !item.is_empty()) {
        let size = item.trim_start_matches('~');
        if size.len() < item.len() && size.bytes().all(|byte| byte.is_ascii_digit()) {
            let words = size.parse().ok().filter(|words| u32::from(*words) <= MAX_GAP);
            let words = words
                .ok_or_else(|| bad("has a gap of no usable size", &format!("write ~0 to ~{MAX_GAP}")))?;
            let previous = parts.last_mut().filter(|part| part.after.is_none()).ok_or_else(misplaced_gap)?;
            previous.after = Some(Gap { words, crosses_clauses: item.starts_with("~~") });
            continue;
        }
        if parts.len() == MAX_PARTS {
            return Err(Problem::too_large("the number of parts in this phrase", MAX_PARTS));
        }
        let (role, terms) = match (item.strip_prefix('!'), item.strip_prefix('+')) {
            (Some(terms), _) => (Role::Barred, terms),
            (_, Some(terms)) => (Role::Needed, terms),
            _ => (Role::Matched, item),
        };
        let before = parts.last().and_then(|part| part.after);
        parts.push(Written { role, slot: sets.slot(terms)?, before, after: None });
    }
    match parts.last() {
        Some(Written { after: Some(_), .. }) => Err(misplaced_gap()),
        _ => Ok(parts),
    }
}
