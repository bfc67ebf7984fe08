//! Why a list of messages cannot be read.

use std::fmt;

/// What is wrong with a message, worded to follow `messages[3]`.
pub(super) type Problem = &'static str;

/// A list of messages that cannot be read. Nothing in it has been checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ConversationError {
    index: Option<usize>,
    problem: Problem,
}

impl ConversationError {
    pub(super) fn of_list(problem: Problem) -> Self {
        Self { index: None, problem }
    }

    pub(super) fn of_message(index: usize, problem: Problem) -> Self {
        Self { index: Some(index), problem }
    }

    /// The position of the message at fault, from 0, if it is one message.
    pub fn index(&self) -> Option<usize> {
        self.index
    }
}

impl fmt::Display for ConversationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            Some(index) => write!(f, "messages[{index}] {}", self.problem),
            None => f.write_str(self.problem),
        }
    }
}

impl std::error::Error for ConversationError {}
