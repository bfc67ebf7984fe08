//! A model's reasoning, which a customer may be shown and a provider may want back.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::text::utf16::Utf16Decoder;
use crate::turn::{Chunk, Step};

/// A claim may start this far before a pause in the reasoning, and end after it.
const OVERLAP_BYTES: usize = 256;
/// Twelve bytes, so that a seal is base64 as a whole, which a field of bytes must be.
const SEAL_V1: &[u8] = b"paritygate1:";

/// A run of reasoning, and the items that came amid it. It is judged whole, since a provider takes
/// back all of it or none.
pub(super) struct Reasoning<T> {
    pieces: Vec<(Option<String>, T)>,
    decoder: Utf16Decoder,
    /// The end of the reasoning that has been shown.
    shown: String,
}

impl<T> Reasoning<T> {
    pub(super) fn new() -> Self {
        Self { pieces: Vec::new(), decoder: Utf16Decoder::default(), shown: String::new() }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub(super) fn push(&mut self, chunk: Option<Chunk>, item: T) {
        self.pieces.push((chunk.map(|chunk| chunk.decode(&mut self.decoder)), item));
    }

    pub(super) fn close(&mut self, may_show: impl FnOnce(&str) -> bool) -> impl Iterator<Item = Step<T>> {
        let mut text = self.shown.clone();
        text.extend(self.pieces.iter().filter_map(|(words, _)| words.as_deref()));
        let is_shown = text.len() == self.shown.len() || may_show(&text);
        if is_shown {
            let overlap = text.len().saturating_sub(OVERLAP_BYTES)..;
            self.shown = overlap.into_iter().find_map(|start| text.get(start..)).unwrap_or_default().into();
        }
        self.pieces.drain(..).map(move |piece| match piece {
            (Some(text), item) if !is_shown => Step::Withheld { text, item },
            (_, item) => Step::Item(item),
        })
    }
}

/// Packs withheld reasoning with its signature, to travel where the signature does. Clients show
/// no signature, and send it back untouched. This is an encoding and not a secret.
///
/// ```
/// use paritygate::turn::{seal, unseal};
///
/// let sealed = seal("It is nut-free.", "c2ln");
/// assert_eq!(unseal(&sealed), Some(("It is nut-free.".into(), "c2ln".into())));
/// assert_eq!(unseal("c2ln"), None);
/// ```
pub fn seal(words: &str, signature: &str) -> String {
    let contents = serde_json::to_vec(&(words, signature)).unwrap_or_default();
    STANDARD.encode([SEAL_V1, &contents].concat())
}

/// The words and the signature that [`seal`] packed, or `None` for a provider's own signature.
pub fn unseal(sealed: &str) -> Option<(String, String)> {
    // Google's clients hold a signature as bytes, and write them back in the URL-safe alphabet.
    let bytes = STANDARD.decode(sealed.replace('-', "+").replace('_', "/")).ok()?;
    serde_json::from_slice(bytes.strip_prefix(SEAL_V1)?).ok()
}
