//! One streamed reply, for hosts whose strings are UTF-16.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::audit::TextHasher;
use crate::gate::{Release, Verdict};
use crate::text::json::Text;
use crate::turn::Scrubber;

struct Stream {
    scrubber: Scrubber,
    hasher: Option<TextHasher>,
    /// What the push that cut the reply released, which `scrubber.finish` hands over.
    last_output: Option<String>,
}

impl Session {
    /// Gives the open scrubber a chunk, and returns what may be sent. `None` means that the reply
    /// has ended, as at a cut: `scrubber.finish` then has its last words and its verdict.
    pub fn push(&mut self, chunk: &[u16]) -> Option<String> {
        let stream = self.state::<Stream>().ok().filter(|stream| stream.last_output.is_none())?;
        if let Some(hasher) = &mut stream.hasher {
            hasher.push_utf16(chunk);
        }
        let output = stream.scrubber.push_utf16(chunk).ok()?;
        if stream.scrubber.blocked() {
            stream.last_output = Some(output);
            return None;
        }
        Some(output)
    }
}

/// The payload is the hash key, or empty for no hash.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Open {
    release: Release,
    locale: Option<Text>,
    dialogue: Option<String>,
}

impl Operation for Open {
    fn run(self, session: &mut Session, hash_key: &[u8]) -> Result<impl Serialize, Error> {
        let dialogue = session.dialogue(self.dialogue.as_deref(), self.locale.as_deref(), self.release)?;
        let scrubber = dialogue.gate().scrubber(self.release, dialogue.locale()).with_unit(session.unit);
        session.open(Stream { scrubber, hasher: TextHasher::new(hash_key), last_output: None });
        Ok(())
    }
}

#[derive(Serialize)]
struct Ended {
    output: String,
    verdict: Verdict,
    text_hash: Option<String>,
}

impl Stream {
    fn end(&mut self, output: String) -> Ended {
        Ended {
            output,
            verdict: self.scrubber.verdict(),
            text_hash: self.hasher.take().map(TextHasher::finish),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Finish {}

impl Operation for Finish {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let stream = session.state::<Stream>()?;
        let output = match stream.last_output.take() {
            Some(output) => output,
            None => stream.scrubber.finish().map_err(|error| Error::value("finished", error))?,
        };
        Ok(stream.end(output))
    }
}

#[derive(Deserialize)]
pub(super) struct Abort {}

impl Operation for Abort {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let stream = session.state::<Stream>()?;
        stream.scrubber.abort();
        Ok(stream.end(String::new()))
    }
}

#[derive(Deserialize)]
pub(super) struct Inspect {}

#[derive(Serialize)]
struct Progress<'a> {
    held: &'a str,
    verdict: Verdict,
}

impl Operation for Inspect {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        let scrubber = &session.state::<Stream>()?.scrubber;
        Ok(Progress { held: scrubber.held(), verdict: scrubber.verdict() })
    }
}
