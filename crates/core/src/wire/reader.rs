//! Runs the body of one reply through its codec: bytes in, and text for the client out.

use std::mem::{replace, take};

use serde_json::Value;

use super::framing::{Frame, Framing, Splitter};
use super::protocol::Protocol;
use super::reply::{Audience, Codec, Fault, Piece, Reply};
use super::tree::{Tree, is_label, parse};

/// A frame of Chat Completions holds a token or a few. The others may hold a whole reply, or an image.
const MAX_CHUNK_BYTES: usize = 2 << 20;
const MAX_FRAME_BYTES: usize = 16 << 20;
pub(super) const BAD_GATEWAY: u16 = 502;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Reading,
    /// The codec has had the last frame, though the reviewer may yet have to answer.
    Ending,
    /// The output is complete, and upstream is about to close.
    Complete,
    /// The output is complete, and upstream must be stopped.
    Stopped,
    /// The same, and the output is an error of ours.
    Failed,
}

pub(super) struct Reader {
    pub(super) reply: Reply,
    protocol: Protocol,
    framing: Framing,
    audience: Audience,
    codec: Box<dyn Codec>,
    splitter: Splitter,
    /// How many choices the request asked for.
    expected: usize,
    phase: Phase,
    is_upstream_closed: bool,
    /// A whole reply as it came, which is what the client gets if nothing is altered.
    original: String,
    output: String,
    has_sent_frame: bool,
}

impl Reader {
    pub(super) fn new(protocol: Protocol, framing: Framing, codec: Box<dyn Codec>, reply: Reply) -> Self {
        let is_chunked = protocol == Protocol::Chat && framing == Framing::Events;
        Self {
            reply,
            protocol,
            framing,
            audience: Audience::Client,
            codec,
            splitter: Splitter::new(framing, if is_chunked { MAX_CHUNK_BYTES } else { MAX_FRAME_BYTES }),
            expected: 1,
            phase: Phase::Reading,
            is_upstream_closed: false,
            original: String::new(),
            output: String::new(),
            has_sent_frame: false,
        }
    }

    pub(super) fn expecting(self, choices: usize) -> Self {
        Self { expected: choices.max(1), ..self }
    }

    pub(super) fn read_by(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    /// A whole body that says `response`, in place of the model's reply.
    pub(super) fn refusal(mut self, id: &str, model: &str, response: &str) -> String {
        for frame in self.codec.opening(id, model) {
            // Our own frames are well formed.
            let _ = self.codec.read(frame, &mut self.reply);
        }
        self.reply.is_altered = true;
        self.codec.write(0, Piece::Cut(response.to_owned()), &mut self.reply);
        self.codec.flush(&mut self.reply);
        self.close(Phase::Stopped);
        self.output
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        if self.phase == Phase::Reading {
            self.splitter.push(bytes);
        }
    }

    pub(super) fn finish(&mut self) {
        self.is_upstream_closed = true;
    }

    pub(super) fn abort(&mut self) {
        self.reply.abort();
        self.phase = Phase::Stopped;
    }

    pub(super) fn is_complete(&self) -> bool {
        !matches!(self.phase, Phase::Reading | Phase::Ending)
    }

    /// A connection that is read to its end can be used again.
    pub(super) fn wants_bytes(&self) -> bool {
        !self.is_upstream_closed && !matches!(self.phase, Phase::Stopped | Phase::Failed)
    }

    pub(super) fn is_whole_and_failed(&self) -> bool {
        self.framing == Framing::Whole && self.phase == Phase::Failed
    }

    /// Goes on until it needs more bytes or the reviewer's answer, and returns what to send.
    pub(super) fn advance(&mut self) -> String {
        let mut has_read = false;
        while !self.is_complete() {
            self.reply.drain(&mut *self.codec);
            if !self.send_frames() && has_read {
                self.keep_alive();
            }
            if self.reply.question().is_some() {
                break;
            } else if self.reply.is_cut && self.reply.has_ended(self.expected) {
                self.close(Phase::Stopped);
            } else if self.phase == Phase::Ending {
                self.close(Phase::Complete);
            } else {
                match self.read_frame() {
                    Ok(false) => break,
                    Ok(true) => has_read = self.phase == Phase::Reading,
                    Err(fault) => self.fail(fault),
                }
            }
        }
        take(&mut self.output)
    }

    /// Whether there was a frame, or the end.
    fn read_frame(&mut self) -> Result<bool, Fault> {
        let frame = match self.splitter.next()? {
            Some(frame) => Some(frame),
            None if !self.is_upstream_closed => return Ok(false),
            None => self.splitter.rest().filter(|frame| self.framing == Framing::Whole || is_whole(frame)),
        };
        match frame {
            None => self.end(false)?,
            Some(Frame::Data { json, .. }) if self.framing == Framing::Whole => self.read_whole(json)?,
            Some(Frame::Data { json, .. }) if json == "[DONE]" => self.end(true)?,
            Some(Frame::Data { name, json }) if !json.is_empty() => self.read_event(&name, &json)?,
            Some(_) => {}
        }
        Ok(true)
    }

    fn read_whole(&mut self, json: String) -> Result<(), Fault> {
        let whole = parse(&json).filter(Value::is_object).ok_or(Fault::Unsupported)?;
        // A repeated key has a value that was not read, and its quotes give it away.
        let (read, quotes) = (whole.to_string(), |json: &str| json.matches('"').count());
        self.original = if quotes(&read) == quotes(&json) { json } else { read };
        if whole.has("error") {
            return Err(Fault::Upstream(whole));
        }
        for frame in self.codec.unfold(whole)? {
            self.codec.read(frame, &mut self.reply)?;
        }
        self.end(true)
    }

    fn read_event(&mut self, name: &str, json: &str) -> Result<(), Fault> {
        let mut frame = parse(json).filter(Value::is_object).unwrap_or_default();
        let is = |kind: &str| name == kind || frame.text("type") == kind;
        if is("error") || frame.has("error") {
            return Err(Fault::Upstream(frame));
        }
        if is("ping") || is("keepalive") {
            return Ok(());
        }
        let is_unnamed = matches!(name, "" | "message");
        if frame.is_null() || !(is_unnamed || self.protocol.names_events()) {
            return Err(Fault::Unsupported);
        }
        if self.protocol.names_events() {
            if !(is_unnamed || frame.has("type")) {
                frame.set("type", name);
            }
            if !is_label(frame.text("type")) {
                return Err(Fault::Unsupported);
            }
        }
        self.codec.read(frame, &mut self.reply)
    }

    fn end(&mut self, is_announced: bool) -> Result<(), Fault> {
        self.phase = Phase::Ending;
        self.codec.end(is_announced, &mut self.reply)
    }

    fn send_frames(&mut self) -> bool {
        let has_frames = self.framing != Framing::Whole && !self.reply.frames.is_empty();
        if has_frames {
            take(&mut self.reply.frames).iter().for_each(|frame| self.send(frame));
        }
        has_frames
    }

    fn send(&mut self, frame: &Value) {
        let json = frame.to_string();
        match self.framing {
            Framing::Events if self.protocol.names_events() => {
                let name = Some(frame.text("type")).filter(|name| is_label(name)).unwrap_or("error");
                self.output.extend(["event: ", name, "\ndata: ", &json, "\n\n"]);
            }
            Framing::Events => self.output.extend(["data: ", &json, "\n\n"]),
            Framing::Array => {
                let separator = if replace(&mut self.has_sent_frame, true) { ",\n" } else { "[" };
                self.output.extend([separator, &json]);
            }
            Framing::Whole => self.output = json,
        }
    }

    /// Proxies and read time-outs need traffic while we hold text.
    fn keep_alive(&mut self) {
        self.output += match self.framing {
            // Google's Python client takes a comment for the start of an error.
            Framing::Events if self.protocol == Protocol::Gemini => "\n\n",
            Framing::Events => ":\n\n",
            Framing::Array => "\n",
            Framing::Whole => "",
        };
    }

    fn close(&mut self, phase: Phase) {
        self.send_frames();
        match self.framing {
            Framing::Events if self.protocol == Protocol::Chat => self.output += "data: [DONE]\n\n",
            Framing::Events => {}
            Framing::Array => self.output += if self.has_sent_frame { "]" } else { "[]" },
            Framing::Whole if self.reply.is_altered => {
                self.output = self.codec.fold(take(&mut self.reply.frames)).to_string()
            }
            Framing::Whole => self.output = take(&mut self.original),
        }
        self.phase = phase;
    }

    fn fail(&mut self, fault: Fault) {
        self.send_frames();
        self.reply.abort();
        let (code, message) = fault.code_and_message();
        self.phase = Phase::Failed;
        let frame = match fault {
            Fault::Upstream(frame) if self.audience == Audience::Client && !frame.is_null() => {
                self.phase = Phase::Stopped;
                self.without_reply(frame)
            }
            // Its message stays behind, because some providers quote the failed generation in it.
            Fault::Upstream(frame) => {
                let theirs = Some(frame.at("error").text("code")).filter(|code| is_label(code));
                self.protocol.error(BAD_GATEWAY, theirs.unwrap_or(code), message)
            }
            _ => self.protocol.error(BAD_GATEWAY, code, message),
        };
        self.send(&frame);
        if self.framing == Framing::Array {
            self.output += "]";
        }
    }

    /// Upstream's own error, without the part of a reply that may come with it.
    fn without_reply(&mut self, mut error: Value) -> Value {
        for key in ["choices", "candidates", "content", "output"] {
            if error.has(key) {
                error.set(key, Vec::<Value>::new());
            }
        }
        self.reply.screened(error)
    }
}

/// Half a frame is a sign of truncation, not of another protocol. Of stray lines only an error counts.
fn is_whole(frame: &Frame) -> bool {
    let Frame::Data { name, json } = frame else { return false };
    json == "[DONE]" || parse(json).is_some_and(|frame| name != "stray" || frame.has("error"))
}
