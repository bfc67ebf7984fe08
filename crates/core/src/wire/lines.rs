//! Splits bytes into server-sent events, wherever the chunks happen to end.

use std::mem::take;

use super::Fault;

const MAX_EVENT_BYTES: usize = 2 << 20;

pub(super) enum Item {
    Comment,
    Event { name: String, data: String },
}

#[derive(Default)]
pub(super) struct Lines {
    line: Vec<u8>,
    name: String,
    data: Option<String>,
    after_carriage_return: bool,
    past_first_line: bool,
}

impl Lines {
    /// Takes one byte, and returns the item that it completes.
    pub(super) fn push(&mut self, byte: u8) -> Result<Option<Item>, Fault> {
        let ends_crlf = take(&mut self.after_carriage_return) && byte == b'\n';
        match byte {
            _ if ends_crlf => Ok(None),
            b'\r' | b'\n' => {
                self.after_carriage_return = byte == b'\r';
                Ok(self.end_line())
            }
            _ if self.line.len() + self.data.as_ref().map_or(0, String::len) >= MAX_EVENT_BYTES => {
                Err(Fault::TooLarge)
            }
            _ => {
                self.line.push(byte);
                Ok(None)
            }
        }
    }

    /// The last event of a stream that lacks its closing blank line.
    pub(super) fn finish(&mut self) -> Option<Item> {
        if !self.line.is_empty() {
            self.end_line();
        }
        self.end_line()
    }

    fn end_line(&mut self) -> Option<Item> {
        let bytes = take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = if self.past_first_line { &line } else { line.trim_start_matches('\u{feff}') };
        self.past_first_line = true;
        if line.is_empty() {
            let name = take(&mut self.name);
            return self.data.take().map(|data| Item::Event { name, data });
        }
        let (field, value) = line.split_once(':').unwrap_or((line, ""));
        let value = value.strip_prefix(' ').unwrap_or(value);
        match (field, &mut self.data) {
            ("", _) => return Some(Item::Comment),
            ("event", _) => value.clone_into(&mut self.name),
            ("data", Some(data)) => data.extend(["\n", value]),
            ("data", None) => self.data = Some(value.to_owned()),
            _ => {}
        }
        None
    }
}
