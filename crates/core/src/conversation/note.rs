//! What the model reads in place of a blocked turn. Stored histories hold these words and are
//! recognised by them, so they never change.
//!
//! Version 1 is [`HEALTH`] alone. Version 2 follows it with what must not be forgotten, if there is
//! any: `[v2 avoid=peanut,sesame emergency]`.

use std::ops::Range;

const HEALTH: &str = "[A health matter was raised here. It is for staff to handle; do not advise on it.]";
/// For a turn that was stopped because it could not be checked.
pub(super) const UNCHECKED: &str = "[A message that could not be checked was removed here.]";
const FACTS_START: &str = " [v2 ";
const MAX_FACTS_BYTES: usize = 4096;

/// Whether `text` holds a built-in note, whose English is not the speaker's.
pub(super) fn is_in(text: &str) -> bool {
    text.contains(HEALTH) || text.contains(UNCHECKED)
}

/// What a note keeps of the turn that it replaces.
#[derive(Default)]
pub(super) struct Facts {
    pub allergens: Vec<String>,
    /// A reaction was still open after the turn.
    pub emergency: bool,
}

impl Facts {
    /// The note that holds these facts. An operator's `own` wording is left as it is.
    pub(super) fn note(&self, own: Option<&str>) -> String {
        let avoid = (!self.allergens.is_empty()).then(|| format!("avoid={}", self.allergens.join(",")));
        let facts: Vec<&str> =
            avoid.as_deref().into_iter().chain(self.emergency.then_some("emergency")).collect();
        match own {
            Some(own) => own.to_owned(),
            None if facts.is_empty() => HEALTH.to_owned(),
            None => format!("{HEALTH}{FACTS_START}{}]", facts.join(" ")),
        }
    }

    /// Adds the facts with which `text` begins, and gives their length.
    fn take_from(&mut self, text: &str) -> Option<usize> {
        let rest = text.strip_prefix(FACTS_START)?;
        let facts = rest.get(..rest.bytes().take(MAX_FACTS_BYTES).position(|byte| byte == b']')?)?;
        let avoid = facts.strip_suffix("emergency").map_or(facts, str::trim_end);
        let ids = if avoid.is_empty() { "" } else { avoid.strip_prefix("avoid=")? };
        if !ids.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '-' | ',')) {
            return None;
        }
        self.allergens.extend(ids.split(',').filter(|id| !id.is_empty()).map(String::from));
        self.emergency |= avoid.len() < facts.len();
        Some(FACTS_START.len() + facts.len() + 1)
    }
}

/// The notes that an earlier check left in a turn.
#[derive(Default)]
pub(super) struct Notes {
    /// `None` if none of them is about health.
    pub facts: Option<Facts>,
    /// The turn with spaces where they stood, so that offsets still index it.
    pub rest: String,
}

impl Notes {
    pub(super) fn find(text: &str, own: Option<&str>) -> Option<Self> {
        let mut facts: Option<Facts> = None;
        let mut spans: Vec<Range<usize>> = Vec::new();
        for note in [HEALTH, UNCHECKED].into_iter().chain(own) {
            if note.is_empty() || text.len() < note.len() || !text.contains(note) {
                continue;
            }
            for (start, _) in text.match_indices(note) {
                let (before, after) = (text.get(..start)?, text.get(start + note.len()..)?);
                // An own note may be a mere word, and must not be cut out of a longer one.
                let is_letter = |letter: char| letter.is_alphanumeric();
                if Some(note) == own && (before.ends_with(is_letter) || after.starts_with(is_letter)) {
                    continue;
                }
                let stated = (note != UNCHECKED).then(|| facts.get_or_insert_default().take_from(after));
                spans.push(start..start + note.len() + stated.flatten().unwrap_or(0));
            }
        }
        if spans.is_empty() {
            return None;
        }
        let mut rest = text.as_bytes().to_vec();
        for span in spans {
            rest.get_mut(span)?.fill(b' ');
        }
        Some(Self { facts, rest: String::from_utf8(rest).ok()? })
    }
}
