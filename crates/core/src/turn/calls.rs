//! The tool calls of a reply, gathered from their fragments.

use std::collections::BTreeMap;

use crate::text::json::Json;
use crate::text::utf16::Utf16Decoder;
use crate::turn::{Block, Chunk};

#[derive(Default)]
pub(super) struct Call {
    pub(super) block: Block,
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
            self.in_order.push(Call { block, ..Call::default() });
        }
        if let Some(call) = self.in_order.get_mut(position) {
            if !name.is_empty() {
                name.clone_into(&mut call.name);
            }
            call.arguments += &arguments.decode(&mut call.decoder);
        }
    }

    pub(super) fn into_calls(self) -> impl Iterator<Item = Call> {
        self.in_order.into_iter().map(|mut call| {
            call.arguments.extend(call.decoder.flush());
            call
        })
    }
}

/// What a reviewer reads of arguments that the gate has read: their keys and strings, one to a line.
pub(super) fn words_of(arguments: &str) -> String {
    let mut lines = Vec::new();
    let mut unread = Vec::from_iter(Json::parse(arguments).map(|value| (None, value)));
    while let Some((key, value)) = unread.pop() {
        lines.extend(key.into_iter().chain(value.string()));
        let members = value.object().into_iter().flat_map(|members| members.0);
        unread.extend(members.map(|(key, member)| (Some(key), member)).rev());
        unread.extend(value.array().into_iter().flatten().map(|item| (None, item)).rev());
    }
    lines.join("\n")
}
