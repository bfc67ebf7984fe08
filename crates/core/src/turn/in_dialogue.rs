//! The scrubber for a reply to a conversation.

use super::{Scrub, Scrubber};
use crate::conversation::{Conversation, Dialogue};

impl Dialogue {
    /// Starts checking the streamed reply, in the dialogue's language and release mode.
    pub fn scrubber(&self) -> Scrubber {
        self.gate().scrubber(self.release(), self.locale())
    }
}

impl Conversation<'_> {
    /// See [`Dialogue::scrubber`].
    pub fn scrubber(&self) -> Scrubber {
        self.dialogue().scrubber()
    }

    /// Turns chunks of the reply into the pieces that may be sent, as [`Scrubber::scrub`] does.
    pub fn scrub<I: IntoIterator<Item: AsRef<str>>>(&self, chunks: I) -> Scrub<I::IntoIter> {
        self.scrubber().scrub(chunks)
    }
}
