//! The scorer's weights and thresholds, as `scorer/train.py` writes them.
//!
//! The file is a version byte, then for inputs and for replies a bias, a flag threshold and a
//! block threshold (each a little-endian `i16`). Then comes a line of topics, with commas between
//! them and spaces between the names of each one's sets. The rest is two halves of equal length: how
//! many buckets to move on, and the `i8` weight of the bucket reached. The replies' buckets follow the
//! inputs'. Sixteen points are one unit of log-odds.

use crate::engine::Side;
use crate::text::lexicon::Key;

const VERSION: u8 = 2;
const BUCKET_BITS: u32 = 18;
const BUCKETS: usize = 1 << BUCKET_BITS;

/// One side's weights, by bucket.
pub type Table = [i8; BUCKETS];

#[derive(Debug, Clone, Copy)]
pub struct Grade {
    pub bias: i32,
    pub flag: i32,
    pub block: i32,
}

#[derive(Debug)]
pub struct Weights {
    weights: Box<[i8]>,
    topics: Vec<(Key, u16)>,
    input: Grade,
    reply: Grade,
}

impl Weights {
    /// The id under which its matches are reported.
    pub const RULE: &str = "scorer";

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut rest = bytes.strip_prefix(&[VERSION])?;
        let mut grade = || {
            let ([a, b, c, d, e, f], after) = rest.split_first_chunk()?;
            rest = after;
            let [bias, flag, block] = [[*a, *b], [*c, *d], [*e, *f]].map(i16::from_le_bytes).map(i32::from);
            Some(Grade { bias, flag, block })
        };
        let (input, reply) = (grade()?, grade()?);
        let mut weights = vec![0; 2 * BUCKETS].into_boxed_slice();
        let (topics, rest) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')? + 1);
        let topics = topics.trim_ascii_end().split(|byte| *byte == b',').zip(0..u16::BITS);
        let topics = topics
            .flat_map(|(names, bit)| {
                names.split(|byte| *byte == b' ').map(move |name| (Key::of(name), 1 << bit))
            })
            .collect();
        let (steps, values) = rest.split_at(rest.len() / 2);
        let mut bucket = 0;
        for (step, weight) in steps.iter().zip(values) {
            bucket += usize::from(*step);
            *weights.get_mut(bucket)? = weight.cast_signed();
        }
        Some(Self { weights, topics, input, reply })
    }

    /// The bit of a set's topic, or 0. Sets are known by name, less any language prefix, so a term
    /// that an operator adds to one counts too.
    pub fn topic_of(&self, set: &str) -> u16 {
        if set.is_empty() {
            return 0;
        }
        let name =
            set.split_once('-').filter(|(language, _)| language.len() == 2).map_or(set, |(_, name)| name);
        let name = if name.starts_with("allergen-") { "allergen" } else { name };
        let key = Key::of(name.as_bytes());
        self.topics.iter().find(|(known, _)| *known == key).map_or(0, |(_, bit)| *bit)
    }

    /// It can tell that a message is about health, but not which kind.
    pub fn category(side: Side) -> &'static str {
        if side == Side::Input { "health" } else { "dangerous_reply" }
    }

    #[inline]
    pub fn grade(&self, side: Side) -> Grade {
        if side == Side::Input { self.input } else { self.reply }
    }

    #[inline]
    pub fn table(&self, side: Side) -> Option<&Table> {
        if side == Side::Input { self.weights.first_chunk() } else { self.weights.last_chunk() }
    }

    #[inline]
    pub fn bucket(feature: u32) -> u32 {
        feature.wrapping_mul(0x9E37_79B1) >> (32 - BUCKET_BITS)
    }
}
