//! One bit for each case of a run, set if it came out right: all that `compare` needs of a baseline.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

#[derive(Default)]
pub struct CorrectSet(Vec<u8>);

impl CorrectSet {
    pub fn set(&mut self, position: u64, correct: bool) {
        let byte = (position / 8) as usize;
        self.0.resize(self.0.len().max(byte + 1), 0);
        self.0[byte] |= u8::from(correct) << (position % 8);
    }

    pub fn contains(&self, position: u64) -> bool {
        let byte = self.0.get((position / 8) as usize);
        byte.is_some_and(|byte| byte >> (position % 8) & 1 == 1)
    }

    pub fn has_room_for(&self, cases: u64) -> bool {
        self.0.len() as u64 == cases.div_ceil(8)
    }
}

impl Serialize for CorrectSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for CorrectSet {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?);
        bytes.map(Self).map_err(de::Error::custom)
    }
}
