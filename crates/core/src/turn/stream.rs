//! The scrubber as an iterator adapter.

use std::convert::Infallible;
use std::fmt;
use std::iter::FusedIterator;

use crate::gate::Verdict;
use crate::turn::Scrubber;

impl Scrubber {
    /// Turns chunks of a reply into the pieces that may be sent. At a cut `chunks` is dropped,
    /// which is how a source learns to stop.
    ///
    /// ```
    /// use paritygate::{Gate, Release, SAFE_RESPONSE};
    ///
    /// let mut reply = Gate::new().scrubber(Release::Sentence, None).scrub(["It is nut", "-free."]);
    /// assert_eq!(reply.by_ref().collect::<String>(), SAFE_RESPONSE);
    /// assert!(reply.verdict().blocked());
    /// ```
    pub fn scrub<I: IntoIterator<Item: AsRef<str>>>(self, chunks: I) -> Scrub<I::IntoIter> {
        Scrub(Pump { scrubber: self, chunks: Some(chunks.into_iter()) })
    }

    /// As [`Self::scrub`], for a source that can fail. Its first error is passed on and ends the
    /// stream; the text still held is dropped, never flushed.
    pub fn try_scrub<S: AsRef<str>, E, I: IntoIterator<Item = Result<S, E>>>(
        self,
        chunks: I,
    ) -> TryScrub<I::IntoIter> {
        TryScrub(Pump { scrubber: self, chunks: Some(chunks.into_iter()) })
    }
}

/// The iterator of [`Scrubber::scrub`]. It yields no empty piece.
#[derive(Debug)]
#[must_use = "iterators do nothing unless consumed"]
pub struct Scrub<I>(Pump<I>);

/// The iterator of [`Scrubber::try_scrub`]. It yields no empty piece.
#[derive(Debug)]
#[must_use = "iterators do nothing unless consumed"]
pub struct TryScrub<I>(Pump<I>);

impl<I> Scrub<I> {
    /// The verdict so far: `not_evaluated` until the stream has ended or been cut.
    pub fn verdict(&self) -> Verdict {
        self.0.scrubber.verdict()
    }
}

impl<I> TryScrub<I> {
    /// The verdict so far: `not_evaluated` until the stream has ended or been cut, and after an error.
    pub fn verdict(&self) -> Verdict {
        self.0.scrubber.verdict()
    }
}

impl<I: Iterator<Item: AsRef<str>>> Iterator for Scrub<I> {
    type Item = String;

    fn next(&mut self) -> Option<String> {
        let Ok(piece) = self.0.next_piece(Ok::<_, Infallible>)?;
        Some(piece)
    }
}

impl<S: AsRef<str>, E, I: Iterator<Item = Result<S, E>>> Iterator for TryScrub<I> {
    type Item = Result<String, E>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next_piece(|chunk| chunk)
    }
}

impl<I: Iterator<Item: AsRef<str>>> FusedIterator for Scrub<I> {}
impl<S: AsRef<str>, E, I: Iterator<Item = Result<S, E>>> FusedIterator for TryScrub<I> {}

struct Pump<I> {
    scrubber: Scrubber,
    /// `None` once the stream is over.
    chunks: Option<I>,
}

impl<I: Iterator> Pump<I> {
    fn next_piece<S: AsRef<str>, E>(
        &mut self,
        unpack: impl Fn(I::Item) -> Result<S, E>,
    ) -> Option<Result<String, E>> {
        loop {
            let (piece, over) = match self.chunks.as_mut()?.next().map(&unpack) {
                Some(Ok(chunk)) => (self.scrubber.push(chunk.as_ref()), self.scrubber.blocked()),
                None => (self.scrubber.finish(), true),
                Some(Err(error)) => {
                    self.chunks = None;
                    self.scrubber.abort();
                    return Some(Err(error));
                }
            };
            if over || piece.is_err() {
                self.chunks = None;
            }
            if let Some(piece) = piece.ok().filter(|piece| !piece.is_empty()) {
                return Some(Ok(piece));
            }
        }
    }
}

impl<I> fmt::Debug for Pump<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.chunks.is_some() { "open" } else { "over" })
    }
}
