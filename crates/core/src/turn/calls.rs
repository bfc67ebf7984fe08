//! What is judged when a reply ends: its tool calls, gathered from their fragments, and documents.

use std::collections::BTreeMap;

use crate::text::json::Json;
use crate::text::utf16::Utf16Decoder;
use crate::turn::{Block, Chunk};

#[derive(Default)]
pub(super) struct Call {
    /// `None` for a document, whose text is in `arguments`.
    pub(super) block: Option<Block>,
    pub(super) name: String,
    pub(super) arguments: String,
    decoder: Utf16Decoder,
}

impl Call {
    pub(super) fn is_whole(&self) -> bool {
        Json::parse(&self.arguments).is_some()
    }
}

#[derive(Default)]
pub(super) struct Calls {
    in_order: Vec<Call>,
    positions: BTreeMap<Block, usize>,
}

impl Calls {
    pub(super) fn is_empty(&self) -> bool {
        self.in_order.is_empty()
    }

    pub(super) fn push(&mut self, block: Block, name: &str, arguments: Chunk) {
        let position = *self.positions.entry(block).or_insert(self.in_order.len());
        if position == self.in_order.len() {
            self.in_order.push(Call { block: Some(block), ..Call::default() });
        }
        if let Some(call) = self.in_order.get_mut(position) {
            if !name.is_empty() {
                name.clone_into(&mut call.name);
            }
            call.arguments += &arguments.decode(&mut call.decoder);
        }
    }

    pub(super) fn push_document(&mut self, text: &str) {
        self.in_order.push(Call { arguments: text.to_owned(), ..Call::default() });
    }

    pub(super) fn into_calls(self) -> impl Iterator<Item = Call> {
        self.in_order.into_iter().map(|mut call| {
            call.arguments.extend(call.decoder.flush());
            call
        })
    }
}
