//! Orders.

use serde::{Deserialize, Serialize};

use super::{Error, Operation, Session};
use crate::guard::verify_order;
use crate::text::json::Json;

/// Each field is a JSON value, or a string that holds JSON text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VerifyOrder<'a> {
    #[serde(borrow)]
    order: Json<'a>,
    #[serde(borrow)]
    catalog: Json<'a>,
}

impl Operation for VerifyOrder<'_> {
    fn run(self, _: &mut Session, _: &[u8]) -> Result<impl Serialize, Error> {
        Ok(verify_order(&self.order.document(), &self.catalog.document())?)
    }
}
