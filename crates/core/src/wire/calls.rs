//! Gathers the fragments of a choice's tool calls, which are held until the choice ends.

use super::Fault;
use super::frames::is_label;
use crate::text::json::{Json, Object, Writer, list};

const MAX_CALLS: usize = 128;

#[derive(Default)]
pub(super) struct Call {
    index: Option<u64>,
    id: String,
    pub(super) name: String,
    /// UTF-16, since a fragment can end in half a surrogate pair.
    arguments: Vec<u16>,
}

impl Call {
    pub(super) fn arguments(&self) -> String {
        String::from_utf16_lossy(&self.arguments)
    }

    fn extend(&mut self, function: Json) -> Result<(), Fault> {
        let function = function.object().ok_or(Fault::Unsupported)?;
        // Some providers repeat the whole name in every fragment.
        self.name.extend(function.string("name").filter(|name| *name != self.name));
        if let Some(arguments) = function.get("arguments") {
            self.arguments.extend(arguments.utf16().ok_or(Fault::Unsupported)?);
        }
        Ok(())
    }

    fn function(&self) -> String {
        Writer::default().put("name", self.name.as_str()).put("arguments", self.arguments().as_str()).end()
    }
}

#[derive(Default)]
pub(super) struct Calls {
    tools: Vec<Call>,
    /// The older `function_call`, of which a choice has at most one.
    function: Option<Call>,
}

impl Calls {
    pub(super) fn gather(&mut self, delta: &Object) -> Result<(), Fault> {
        if let Some(function) = delta.get("function_call") {
            self.function.get_or_insert_default().extend(function)?;
        }
        let Some(fragments) = delta.get("tool_calls") else { return Ok(()) };
        for fragment in fragments.array().ok_or(Fault::Unsupported)? {
            let fragment = fragment.object().ok_or(Fault::Unsupported)?;
            if fragment.string("type").is_some_and(|kind| !matches!(kind.as_str(), "function" | "")) {
                return Err(Fault::Unsupported);
            }
            let call = self.call_for(&fragment)?;
            if let Some(function) = fragment.get("function") {
                call.extend(function)?;
            }
        }
        Ok(())
    }

    /// Providers that omit the index, or always send 0, tell their calls apart by id.
    fn call_for(&mut self, fragment: &Object) -> Result<&mut Call, Fault> {
        let index = fragment.get("index").and_then(|index| index.whole().ok());
        let id = fragment.string("id").unwrap_or_default();
        let continues =
            |call: &Call| call.index == index && (id.is_empty() || call.id.is_empty() || call.id == id);
        let position = self.tools.iter().rposition(continues).unwrap_or(self.tools.len());
        if position == self.tools.len() && position < MAX_CALLS {
            self.tools.push(Call { index, ..Call::default() });
        }
        let call = self.tools.get_mut(position).ok_or(Fault::TooLarge)?;
        if call.id.is_empty() {
            call.id = id;
        }
        Ok(call)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Call> {
        self.tools.iter().chain(&self.function)
    }

    /// The reason to give for a choice that ended without one.
    pub(super) fn finish_reason(&self) -> &'static str {
        match (self.tools.is_empty(), &self.function) {
            (false, _) => "tool_calls",
            (true, Some(_)) => "function_call",
            (true, None) => "stop",
        }
    }

    /// Adds the calls to `delta`, each in one piece.
    pub(super) fn write(&self, mut delta: Writer) -> Result<Writer, Fault> {
        if !self.iter().all(|call| is_label(&call.name) && (call.id.is_empty() || is_label(&call.id))) {
            return Err(Fault::Unsupported);
        }
        let whole = |(call, index): (&Call, u64)| {
            let head = Writer::default().put("index", &index).put("id", call.id.as_str());
            head.put("type", "function").raw("function", &call.function()).end()
        };
        if !self.tools.is_empty() {
            delta =
                delta.raw("tool_calls", &list(&self.tools.iter().zip(0..).map(whole).collect::<Vec<_>>()));
        }
        if let Some(call) = &self.function {
            delta = delta.raw("function_call", &call.function());
        }
        Ok(delta)
    }
}
