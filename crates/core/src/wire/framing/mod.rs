//! How a body is cut into JSON values, and put together again.

mod array;
mod events;

use std::mem::take;

use self::array::Elements;
use self::events::Events;
use super::reply::Fault;

/// All the bytes of one reply.
const MAX_REPLY_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    /// Server-sent events.
    Events,
    /// One JSON array, whose elements arrive one by one.
    Array,
    /// One JSON object.
    Whole,
}

pub(super) enum Frame {
    Comment,
    Data { name: String, json: String },
}

enum Scanner {
    Events(Events),
    Array(Elements),
    Whole,
}

/// Splits bytes into frames, wherever the chunks happen to end.
pub(super) struct Splitter {
    scanner: Scanner,
    bytes: Vec<u8>,
    /// How many of `bytes` the scanner has taken.
    taken: usize,
    taken_before: usize,
    max_frame_bytes: usize,
}

impl Splitter {
    pub(super) fn new(framing: Framing, max_frame_bytes: usize) -> Self {
        let scanner = match framing {
            Framing::Events => Scanner::Events(Events::default()),
            Framing::Array => Scanner::Array(Elements::default()),
            Framing::Whole => Scanner::Whole,
        };
        Self { scanner, bytes: Vec::new(), taken: 0, taken_before: 0, max_frame_bytes }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..self.taken);
        self.taken_before += take(&mut self.taken);
        // One byte past the limit is enough to be refused.
        let room = (MAX_REPLY_BYTES + 1).saturating_sub(self.taken_before + self.bytes.len());
        self.bytes.extend_from_slice(bytes.get(..room).unwrap_or(bytes));
    }

    /// The next whole frame, if it has arrived.
    pub(super) fn next(&mut self) -> Result<Option<Frame>, Fault> {
        loop {
            let rest = self.bytes.get(self.taken..).unwrap_or_default();
            let ((taken, frame), held) = match &mut self.scanner {
                Scanner::Events(events) => (events.scan(rest), events.held()),
                Scanner::Array(elements) => (elements.scan(rest)?, elements.held()),
                Scanner::Whole => ((0, None), rest.len()),
            };
            self.taken += taken;
            let size = if let Some(Frame::Data { json, .. }) = &frame { json.len() } else { held };
            if size > self.max_frame_bytes || self.taken_before + self.taken > MAX_REPLY_BYTES {
                return Err(Fault::TooLarge);
            }
            if frame.is_some() || taken == 0 {
                return Ok(frame);
            }
        }
    }

    /// What is left once the body has ended, which may be half a frame.
    pub(super) fn rest(&mut self) -> Option<Frame> {
        match &mut self.scanner {
            Scanner::Events(events) => events.rest(),
            Scanner::Array(_) => None,
            Scanner::Whole => Some(data("", &take(&mut self.bytes))),
        }
    }
}

fn data(name: &str, json: &[u8]) -> Frame {
    let json = String::from_utf8_lossy(json).trim_start_matches('\u{feff}').trim_ascii().to_owned();
    Frame::Data { name: name.to_owned(), json }
}
