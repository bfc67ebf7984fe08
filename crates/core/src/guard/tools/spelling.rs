//! Reads a programmer's name, such as `nutAllergy` or `NUT_ALLERGY`, as words.

/// Longer than any name that a schema would have.
const MAX_NAME_BYTES: usize = 100;

/// Whether `text` could be the name of a field, an agent or a choice.
pub(crate) fn is_name(text: &str) -> bool {
    let is_part = |ch: char| !ch.is_ascii() || ch.is_ascii_alphanumeric() || "_-.[]$:/".contains(ch);
    text.len() <= MAX_NAME_BYTES && text.chars().all(is_part)
}

pub(crate) struct Spaced {
    pub text: String,
    /// Where in `text` a space stands that the name lacks.
    added: Vec<usize>,
}

impl Spaced {
    pub(crate) fn of(name: &str) -> Self {
        let (mut text, mut added) = (String::with_capacity(name.len()), Vec::new());
        let (mut chars, mut previous) = (name.chars().peekable(), ' ');
        while let Some(ch) = chars.next() {
            let ends_capitals = previous.is_ascii_uppercase()
                && chars.peek().is_some_and(|next| next.is_ascii_lowercase() && *next != 's');
            if ch.is_ascii_uppercase()
                && (previous.is_ascii_lowercase() || previous.is_ascii_digit() || ends_capitals)
            {
                added.push(text.len());
                text.push(' ');
            }
            text.push(if "_-.[]".contains(ch) { ' ' } else { ch });
            previous = ch;
        }
        Self { text, added }
    }

    pub(super) fn has_humps(&self) -> bool {
        !self.added.is_empty()
    }

    /// The offset in the name of an offset in [`Self::text`].
    pub(super) fn in_name(&self, offset: usize) -> usize {
        offset - self.added.partition_point(|space| *space < offset)
    }
}
