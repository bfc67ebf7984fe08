//! Lets a verdict cross to JavaScript as integers, since JSON would cost several times the check.
//!
//! Verdicts come in few *shapes*: all that they say apart from the score and the offsets. A check
//! returns the id of a shape and writes those numbers, and JavaScript asks once for each shape's JSON.

use std::cell::RefCell;

use paritygate::{Gate, Match, Side, Verdict};

use crate::{UNIT, verdict_json};

/// The score, then the start and end of each match.
pub type Numbers = [i32; NUMBER_COUNT];
pub const NUMBER_COUNT: usize = 1 + 2 * Verdict::MAX_MATCHES;

/// The id of the gate's clean verdict.
const CLEAN: u32 = 0;
/// An id is a slot of the cache plus a multiple of this, so it changes when the slot is reused.
const SLOTS: u32 = 256;

/// A gate, with the shapes that it has lately returned.
pub struct Checker {
    pub gate: Gate,
    shapes: RefCell<Vec<Option<(u32, Verdict)>>>,
}

impl Checker {
    pub fn new(gate: Gate) -> Self {
        Self { gate, shapes: RefCell::default() }
    }

    /// Returns the id of the verdict's shape, and fills `numbers` unless the verdict is clean.
    #[inline]
    pub fn check(&self, side: Side, text: &str, locale: Option<&str>, numbers: &mut Numbers) -> u32 {
        let Some(verdict) = self.gate.check_unless_clean(side, text, locale) else { return CLEAN };
        self.pack(if text.is_ascii() { verdict } else { verdict.in_units(text, UNIT) }, numbers)
    }

    /// The JSON of a verdict with the shape that the last check returned.
    pub fn shape(&self, id: u32) -> String {
        match self.shapes.borrow().get((id % SLOTS) as usize) {
            Some(Some((_, verdict))) => verdict_json(verdict),
            _ => String::new(),
        }
    }

    #[inline]
    fn pack(&self, verdict: Verdict, [score, offsets @ ..]: &mut Numbers) -> u32 {
        *score = verdict.score().unwrap_or_default();
        for (pair, found) in offsets.chunks_exact_mut(2).zip(verdict.matches()) {
            pair.copy_from_slice(&[found.start() as i32, found.end() as i32]);
        }

        let mut shapes = self.shapes.borrow_mut();
        shapes.resize(SLOTS as usize, None);
        let slot = slot_for(&verdict);
        let entry = &mut shapes[slot as usize];
        let id = match entry {
            Some((id, known)) if is_same_shape(known, &verdict) => return *id,
            Some((id, _)) => id.checked_add(SLOTS).unwrap_or(slot + SLOTS),
            None => slot + SLOTS,
        };
        *entry = Some((id, verdict));
        id
    }
}

#[inline]
fn slot_for(verdict: &Verdict) -> u32 {
    let rules = verdict.matches().iter().flat_map(|found| found.rule().bytes());
    let signals = verdict.signals().map(|signal| signal as u8);
    let seed = verdict.decision() as u32 + verdict.response().map_or(0, str::len) as u32;
    rules.chain(signals).fold(seed, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into())) % SLOTS
}

#[inline]
fn is_same_shape(a: &Verdict, b: &Verdict) -> bool {
    fn label(found: &Match) -> impl PartialEq {
        (found.rule(), found.category(), found.action())
    }
    fn outcome(verdict: &Verdict) -> impl PartialEq {
        let grounds = (verdict.reason(), verdict.decided_by(), verdict.score().is_some());
        (verdict.decision(), verdict.blocked(), verdict.response(), grounds)
    }
    outcome(a) == outcome(b)
        && a.matches().iter().map(label).eq(b.matches().iter().map(label))
        && a.signals().eq(b.signals())
        && a.checked().eq(b.checked())
}
