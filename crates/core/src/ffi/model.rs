//! Loading a model into a session's gate.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::engine::Model;

impl Session {
    /// Gives this session's gate the model that another has loaded.
    pub fn share_model(&mut self, owner: &Self) {
        if let Some(model) = owner.gate.model() {
            self.gate = self.gate.clone().with_model(model.clone());
        }
    }
}

/// The payload is a model file.
#[derive(Deserialize)]
pub(super) struct FromBytes {}

impl Operation for FromBytes {
    fn run(self, session: &mut Session, file: &[u8]) -> Result<impl Serialize, Error> {
        session.gate = session.gate.clone().with_model(Model::from_bytes(file)?);
        Ok(())
    }
}

#[derive(Deserialize)]
pub(super) struct Id {}

impl Operation for Id {
    fn run(self, session: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(session.gate.model().map(|model| model.id().to_owned()))
    }
}
