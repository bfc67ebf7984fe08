//! Which phrases a term concerns.

use super::tables::{KEY_SLOTS, Membership, Phrase, Tables, set};
use super::terms::Hit;

const LANE_WORDS: usize = 8;
/// Phrases share a lane when there are more, which only makes more of them candidates.
const LANES: usize = LANE_WORDS * 64;

/// For each of a phrase's key slots, a bit in that phrase's lane.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([[u64; LANE_WORDS]; KEY_SLOTS]);

/// Some of a policy's phrases, indexed by the classes of terms.
#[derive(Debug)]
pub struct Grammar {
    /// Their numbers in the tables.
    phrases: Vec<u32>,
    /// By set: the slots that its terms fill.
    slots: Vec<Vec<u32>>,
    /// By class: a place in `lanes`. The first is blank.
    places: Vec<u32>,
    lanes: Vec<Lanes>,
}

impl Grammar {
    #[cold]
    pub fn new(tables: &Tables, runs: impl Fn(&Phrase) -> bool) -> Self {
        let running = || (0..).zip(&tables.phrases).filter(|(_, phrase)| runs(phrase));
        let mut lanes_by_slot: Vec<Option<Box<Lanes>>> = vec![None; tables.slots.len()];
        for (lane, (_, phrase)) in (0..LANES).cycle().zip(running()) {
            for slot in phrase.slots() {
                let Some(lanes) = lanes_by_slot.get_mut(slot as usize) else { continue };
                let keys = lanes.get_or_insert_default().0.iter_mut().zip(phrase.keys);
                let words =
                    keys.filter(|(_, key)| *key == slot).filter_map(|(words, _)| words.get_mut(lane / 64));
                words.for_each(|word| *word |= 1 << (lane % 64));
            }
        }
        let (mut slots, mut lanes) = (vec![Vec::new(); tables.sets.len()], vec![Lanes::default()]);
        let mut set_places = vec![0; tables.sets.len()];
        for ((slot, sets), own) in (0..).zip(&tables.slots).zip(&lanes_by_slot) {
            let Some(own) = own else { continue };
            for set in set::closure(&tables.sets, sets) {
                let Some((slots, place)) = slots.get_mut(set as usize).zip(set_places.get_mut(set as usize))
                else {
                    continue;
                };
                slots.push(slot);
                if *place == 0 {
                    *place = lanes.len() as u32;
                    lanes.push(Lanes::default());
                }
                lanes.get_mut(*place as usize).into_iter().for_each(|lanes| unite(lanes, own));
            }
        }
        // Most classes have one set that matters here, and share its lanes.
        let place_of = |members: &Vec<Membership>| {
            let places = members.iter().filter_map(|member| set_places.get(member.set as usize).copied());
            let mut places = places.filter(|place| *place != 0);
            let (first, second) = (places.next().unwrap_or(0), places.next());
            let Some(second) = second else { return first };
            let mut all = Lanes::default();
            [first, second]
                .into_iter()
                .chain(places)
                .filter_map(|place| lanes.get(place as usize))
                .for_each(|more| unite(&mut all, more));
            lanes.push(all);
            lanes.len() as u32 - 1
        };
        let places = tables.vocabulary.classes.iter().map(place_of).collect();
        Self { phrases: running().map(|(number, _)| number).collect(), slots, places, lanes }
    }

    /// Calls `visit` with the slots that a term fills, written as it is.
    #[inline]
    pub fn fills(&self, tables: &Tables, hit: &Hit, mut visit: impl FnMut(u32)) {
        let Some(members) = tables.vocabulary.classes.get(hit.class as usize) else { return };
        for member in members.iter().filter(|member| member.needs & !hit.written == 0) {
            for slot in self.slots.get(member.set as usize).map(Vec::as_slice).unwrap_or_default() {
                visit(*slot);
            }
        }
    }

    /// Lists the only phrases that can match: those whose key slots are all filled. In a sentence
    /// that goes on, those that have begun come too.
    #[inline]
    pub fn candidates(&self, hits: &[Hit], is_complete: bool, candidates: &mut Vec<u32>) {
        let mut filled = Lanes::default();
        for hit in hits {
            let place = self.places.get(hit.class as usize).copied().unwrap_or(0);
            let Some(lanes) = self.lanes.get(place as usize) else { continue };
            unite(&mut filled, lanes);
        }
        let Lanes([mut lanes, later @ ..]) = filled;
        for other in later.iter().filter(|_| is_complete) {
            lanes.iter_mut().zip(other).for_each(|(word, other)| *word &= other);
        }
        if lanes == [0; LANE_WORDS] {
            return;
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

#[inline(always)]
fn unite(Lanes(lanes): &mut Lanes, Lanes(more): &Lanes) {
    lanes.as_flattened_mut().iter_mut().zip(more.as_flattened()).for_each(|(word, more)| *word |= more);
}
