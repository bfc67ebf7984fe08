//! Who decides a case.

use anyhow::Result;
use paritygate::Gate;

use super::Judgement;
use crate::input::Case;

pub enum Judge {
    Local,
}

impl Judge {
    pub fn judge(&mut self, gate: &Gate, case: &Case) -> Result<Option<Judgement>> {
        Ok(Some(Judgement::from(&gate.check(case.side, &case.text, None))))
    }

    pub fn describe(&self) -> String {
        "gate".to_owned()
    }
}
