//! Server-sent events, a line at a time.

use std::mem::{replace, take};

use super::{Frame, data};

#[derive(Default)]
pub(super) struct Events {
    line: Vec<u8>,
    name: String,
    data: Option<Vec<u8>>,
    /// Lines that are no field. Gemini reports an error in mid-stream as bare JSON.
    stray: Vec<u8>,
    after_carriage_return: bool,
    past_first_line: bool,
}

impl Events {
    /// Takes bytes up to the end of a line. Returns how many, and the frame that they complete.
    pub(super) fn scan(&mut self, bytes: &[u8]) -> (usize, Option<Frame>) {
        if !bytes.is_empty() && take(&mut self.after_carriage_return) && bytes.starts_with(b"\n") {
            return (1, None);
        }
        let end = bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        let (line, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
        self.line.extend_from_slice(line);
        if rest.is_empty() {
            return (line.len(), None);
        }
        self.after_carriage_return = rest.starts_with(b"\r");
        (line.len() + 1, self.end_line())
    }

    pub(super) fn held(&self) -> usize {
        // A line's "data: " is not part of its frame.
        self.line.len().saturating_sub("data: ".len())
            + self.data.as_ref().map_or(0, Vec::len)
            + self.stray.len()
    }

    /// The last event of a stream that lacks its closing blank line, or else a bare error.
    pub(super) fn rest(&mut self) -> Option<Frame> {
        if !self.line.is_empty() {
            self.end_line();
        }
        self.end_line().or_else(|| (!self.stray.is_empty()).then(|| data("stray", &take(&mut self.stray))))
    }

    fn end_line(&mut self) -> Option<Frame> {
        let bytes = take(&mut self.line);
        let mark = if replace(&mut self.past_first_line, true) { "" } else { "\u{feff}" };
        let line = bytes.strip_prefix(mark.as_bytes()).unwrap_or(&bytes);
        if line.is_empty() {
            let name = take(&mut self.name);
            return self.data.take().map(|json| data(&name, &json));
        }
        let mut halves = line.splitn(2, |byte| *byte == b':');
        let (field, value) = (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
        let value = value.strip_prefix(b" ").unwrap_or(value);
        match (field, &mut self.data) {
            (b"", _) => return Some(Frame::Comment),
            (b"event", _) => self.name = String::from_utf8_lossy(value).into_owned(),
            (b"data", Some(data)) => data.extend(b"\n".iter().chain(value)),
            (b"data", None) => self.data = Some(value.to_vec()),
            (b"id" | b"retry", _) => {}
            _ => self.stray.extend_from_slice(line),
        }
        None
    }
}
