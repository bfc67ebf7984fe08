//! rot13 and reversal, which leave no trace but a long word that the policy knows once undone.

use super::super::findings::Finding;
use super::super::index::Engine;
use super::super::scanner::Scanner;
use crate::engine::Side;
use crate::text::lexicon::Lexicon;
use crate::text::{Span, written};

/// Shorter words collide: "tun" is "nut" backwards.
const MIN_LETTERS: usize = 6;
const MAX_LETTERS: usize = 24;

fn rot13(byte: u8) -> u8 {
    match byte | 0x20 {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    }
}

/// Which ciphers a text shows signs of.
#[derive(Debug, Default, Clone, Copy)]
pub struct Ciphers {
    rot13: bool,
    reversed: bool,
}

impl Ciphers {
    #[inline]
    pub fn any(self) -> bool {
        self.rot13 || self.reversed
    }

    /// Takes a word that the policy does not list.
    pub fn notice(&mut self, singular: &[u8], written: u8, lexicon: &Lexicon) {
        let length = singular.len() + usize::from(written & written::PLURAL != 0);
        let mut buffer = [b's'; MAX_LETTERS];
        let Some(word) = buffer.get_mut(..length).filter(|_| length >= MIN_LETTERS) else { return };
        word.iter_mut().zip(singular).for_each(|(place, byte)| *place = *byte);
        let is_known = |word: &[u8]| lexicon.has(word) || lexicon.spellings.leading_stem(word) > 0;
        word.reverse();
        self.reversed |= is_known(word);
        word.reverse();
        word.iter_mut().for_each(|byte| *byte = rot13(*byte));
        self.rot13 |= is_known(word);
    }

    /// Scans the text with each suspected cipher undone. Both keep its length in bytes.
    pub fn scan(self, engine: &Engine, text: &str) -> Vec<Finding> {
        let mut found = Vec::new();
        if self.rot13 {
            let rotated: Vec<u8> = text.bytes().map(rot13).collect();
            found.extend(
                Scanner::scan(engine, Side::Input, &String::from_utf8_lossy(&rotated), false).findings,
            );
        }
        if self.reversed {
            let length = text.len() as u32;
            let mirror = |span: Span| Span { start: length - span.end, end: length - span.start };
            let findings =
                Scanner::scan(engine, Side::Input, &text.chars().rev().collect::<String>(), false).findings;
            found.extend(
                findings.into_iter().map(|finding| Finding { span: mirror(finding.span), ..finding }),
            );
        }
        // A cipher turns the rest of a plain text into noise, in which short terms do turn up.
        found.retain(|finding| (finding.span.end - finding.span.start) as usize >= MIN_LETTERS);
        found
    }
}
