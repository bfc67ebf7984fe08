//! Which phrases a term concerns.

use super::tables::{KEY_SLOTS, Phrase, Tables, set};
use super::terms::Hit;

const LANE_WORDS: usize = 8;
/// Phrases share a lane when there are more, which only makes more of them candidates.
const LANES: usize = LANE_WORDS * 64;

/// For each of a phrase's key slots, a bit in that phrase's lane.
type Lanes = [[u64; LANE_WORDS]; KEY_SLOTS];

/// A slot that a term fills, if it is written as `needs` says.
#[derive(Debug, Clone, Copy)]
pub struct Fill {
    pub slot: u32,
    pub needs: u8,
}

#[derive(Debug, Default)]
struct Role {
    lanes: Lanes,
    fills: Vec<Fill>,
}

/// Some of a policy's phrases, indexed by the classes of terms.
#[derive(Debug)]
pub struct Grammar {
    /// Their numbers in the tables.
    phrases: Vec<u32>,
    roles: Vec<Option<Box<Role>>>,
}

impl Grammar {
    #[cold]
    pub fn new(tables: &Tables, runs: impl Fn(&Phrase) -> bool) -> Self {
        let running = || (0..).zip(&tables.phrases).filter(|(_, phrase)| runs(phrase));
        let mut lanes_by_slot: Vec<Option<Box<Lanes>>> = vec![None; tables.slots.len()];
        for (lane, (_, phrase)) in (0..LANES).cycle().zip(running()) {
            for slot in phrase.slots() {
                let Some(lanes) = lanes_by_slot.get_mut(slot as usize) else { continue };
                let keys = lanes.get_or_insert_default().iter_mut().zip(phrase.keys);
                let words =
                    keys.filter(|(_, key)| *key == slot).filter_map(|(words, _)| words.get_mut(lane / 64));
                words.for_each(|word| *word |= 1 << (lane % 64));
            }
        }
        let mut slots_by_set = vec![Vec::new(); tables.sets.len()];
        for ((slot, sets), lanes) in (0..).zip(&tables.slots).zip(&lanes_by_slot) {
            let Some(lanes) = lanes.as_deref() else { continue };
            for set in set::closure(&tables.sets, sets) {
                slots_by_set.get_mut(set as usize).into_iter().for_each(|slots| slots.push((slot, lanes)));
            }
        }
        let roles = tables.vocabulary.classes.iter().map(|members| {
            let mut role: Option<Box<Role>> = None;
            for member in members {
                for (slot, lanes) in slots_by_set.get(member.set as usize).into_iter().flatten() {
                    let role = role.get_or_insert_default();
                    role.fills.push(Fill { slot: *slot, needs: member.needs });
                    unite(&mut role.lanes, lanes);
                }
            }
            role
        });
        Self { phrases: running().map(|(number, _)| number).collect(), roles: roles.collect() }
    }

    #[inline]
    fn role(&self, class: u32) -> Option<&Role> {
        self.roles.get(class as usize)?.as_deref()
    }

    #[inline]
    pub fn fills(&self, hit: &Hit) -> impl Iterator<Item = u32> {
        let fills = self.role(hit.class).map(|role| role.fills.as_slice()).unwrap_or_default();
        fills.iter().filter(|fill| fill.needs & !hit.written == 0).map(|fill| fill.slot)
    }

    /// Lists the only phrases that can match: those whose key slots are all filled. In a sentence
    /// that goes on, those that have begun come too.
    #[inline]
    pub fn candidates(&self, hits: &[Hit], is_complete: bool, candidates: &mut Vec<u32>) {
        let mut filled = Lanes::default();
        hits.iter().filter_map(|hit| self.role(hit.class)).for_each(|role| unite(&mut filled, &role.lanes));
        let [mut lanes, later @ ..] = filled;
        for other in later.iter().filter(|_| is_complete) {
            lanes.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
        }
        for (base, mut word) in (0..).step_by(64).zip(lanes) {
            while word != 0 {
                candidates
                    .extend(self.phrases.iter().skip(base + word.trailing_zeros() as usize).step_by(LANES));
                word &= word - 1;
            }
        }
    }
}

#[inline]
fn unite(lanes: &mut Lanes, more: &Lanes) {
    lanes.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(word, more)| *word |= more);
}
