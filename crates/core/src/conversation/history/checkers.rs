//! Which gate checks each turn, where a model would be too slow over the whole of a long history.

use crate::conversation::events::Event;
use crate::gate::Gate;

/// A model reads this much of the latest history, and the scorer what is older.
const MODEL_BYTES: usize = 16 << 10;
const MODEL_PIECES: usize = 32_768;

pub(super) struct Checkers {
    older: Gate,
    latest: Gate,
    first_latest: usize,
    newest: Option<usize>,
}

impl Checkers {
    /// `None` if the gate has no model. `newest` is the position of the newest customer turn.
    pub(super) fn of(gate: &Gate, events: &[Event], newest: Option<usize>) -> Option<Self> {
        let (older, latest) = gate.resting_model().zip(gate.sharing_work(MODEL_PIECES))?;
        let mut bytes = 0;
        let last_older = events.iter().rposition(|event| {
            if let Event::Customer(turn) | Event::Assistant(turn) = event {
                bytes += turn.text.len();
            }
            bytes > MODEL_BYTES
        });
        Some(Self { older, latest, first_latest: last_older.map_or(0, |last| last + 1), newest })
    }

    /// `None` for the newest customer turn, which has an allowance of its own.
    pub(super) fn at(&self, position: usize, event: &Event) -> Option<Gate> {
        let is_older = position < self.first_latest || matches!(event, Event::Reasoning(_));
        (self.newest != Some(position)).then(|| if is_older { &self.older } else { &self.latest }.clone())
    }
}
