//! Gathers the fragments of a choice's tool calls, so that each is judged and sent in one piece.

use serde_json::{Value, json};

use crate::wire::reply::{Fault, Reply, objects, string};
use crate::wire::tree::{Tree, extend, is_label, overlay};

const MAX_CALLS: usize = 128;
const MAX_ARGUMENT_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    /// A custom tool takes free text as its `input`.
    is_custom: bool,
    arguments: Value,
    /// Such as Gemini's `extra_content`, which holds a signature.
    extras: Value,
}

impl Call {
    /// Returns how many bytes of arguments it took.
    fn extend(&mut self, mut function: Value) -> Result<usize, Fault> {
        if !(function.is_object() || function.is_null()) {
            return Err(Fault::Unsupported);
        }
        // Some providers repeat the whole name in every fragment.
        let name = string(function.pull("name"))?;
        if name != self.name {
            self.name += &name;
        }
        let arguments = match function.pull(if self.is_custom { "input" } else { "arguments" }) {
            object @ Value::Object(_) => object.to_string(),
            other => string(other)?,
        };
        let bytes = arguments.len();
        extend(&mut self.arguments, arguments.into());
        Ok(bytes)
    }

    fn judge(self, choice: u64, number: u64, is_legacy: bool, reply: &mut Reply) -> Result<(), Fault> {
        if !(is_label(&self.name) && (self.id.is_empty() || is_label(&self.id))) {
            return Err(Fault::Unsupported);
        }
        let written = string(self.arguments)?;
        let (kind, key, arguments) = match self.is_custom {
            true => ("custom", "input", json!(written).to_string()),
            false => ("function", "arguments", written.clone()),
        };
        let function = json!({"name": self.name, key: written});
        let delta = if is_legacy {
            json!({"function_call": function})
        } else {
            let call = reply.screened(self.extras).with("id", self.id).with("type", kind);
            json!({"tool_calls": [call.with(kind, function)]})
        };
        reply.turn(choice).tool_call(number, &self.name, arguments.as_str(), delta);
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct Calls {
    tools: Vec<Call>,
    /// The older `function_call`, of which a choice has at most one.
    function: Option<Call>,
    argument_bytes: usize,
}

impl Calls {
    /// Takes the fragments out of `delta`.
    pub(super) fn gather(&mut self, delta: &mut Value) -> Result<(), Fault> {
        if delta.has("function_call") {
            self.argument_bytes +=
                self.function.get_or_insert_default().extend(delta.pull("function_call"))?;
        }
        for mut fragment in objects(delta.pull("tool_calls"))? {
            let call = self.call_for(fragment.pull("index").as_u64(), string(fragment.pull("id"))?)?;
            match string(fragment.pull("type"))?.as_str() {
                "function" | "" => {}
                "custom" => call.is_custom = true,
                _ => return Err(Fault::Unsupported),
            }
            let bytes = call.extend(fragment.pull(if call.is_custom { "custom" } else { "function" }))?;
            if fragment.has("function") || fragment.has("custom") {
                return Err(Fault::Unsupported);
            }
            overlay(&mut call.extras, fragment);
            self.argument_bytes += bytes;
        }
        if self.argument_bytes > MAX_ARGUMENT_BYTES { Err(Fault::TooLarge) } else { Ok(()) }
    }

    /// Providers that omit the index, or always send 0, tell their calls apart by id.
    fn call_for(&mut self, index: Option<u64>, id: String) -> Result<&mut Call, Fault> {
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

    /// The reason to give for a choice that ended without one.
    pub(super) fn finish_reason(&self) -> &'static str {
        match (self.tools.is_empty(), &self.function) {
            (false, _) => "tool_calls",
            (true, Some(_)) => "function_call",
            (true, None) => "stop",
        }
    }

    pub(super) fn judge(self, choice: u64, reply: &mut Reply) -> Result<(), Fault> {
        let calls =
            self.tools.into_iter().map(|call| (call, false)).chain(self.function.map(|call| (call, true)));
        (0..)
            .zip(calls)
            .try_for_each(|(number, (call, is_legacy))| call.judge(choice, number, is_legacy, reply))
    }
}
