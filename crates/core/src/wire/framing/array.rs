//! The objects of a JSON array that is still arriving. Only their ends are found here.

use std::mem::take;

use super::{Frame, data};
use crate::wire::reply::Fault;

#[derive(Default)]
pub(super) struct Elements {
    element: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Elements {
    /// Takes bytes up to the end of an object. Returns how many, and that object.
    pub(super) fn scan(&mut self, bytes: &[u8]) -> Result<(usize, Option<Frame>), Fault> {
        for (taken, &byte) in (1..).zip(bytes) {
            if self.depth == 0 && byte != b'{' {
                if byte.is_ascii_whitespace() || matches!(byte, b'[' | b',' | b']') {
                    continue;
                }
                return Err(Fault::Unsupported);
            }
            self.element.push(byte);
            match byte {
                _ if take(&mut self.is_escaped) => {}
                b'"' => self.is_in_string = !self.is_in_string,
                _ if self.is_in_string => self.is_escaped = byte == b'\\',
                b'{' => self.depth += 1,
                b'}' => self.depth -= 1,
                _ => {}
            }
            if self.depth == 0 {
                return Ok((taken, Some(data("", &take(&mut self.element)))));
            }
        }
        Ok((bytes.len(), None))
    }

    pub(super) fn held(&self) -> usize {
        self.element.len()
    }
}
