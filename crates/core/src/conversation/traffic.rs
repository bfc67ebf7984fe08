//! Which tool each result came from, and what has come back since the customer last spoke.

use std::collections::BTreeMap;

use super::shapes::{CUSTOMER_TOOL, ToolCall, ToolResult};
use crate::policy::ToolRules;

#[derive(Default)]
pub(super) struct Traffic {
    /// The calls that wait for a result, by id. An id that two tools share names neither.
    waiting: BTreeMap<String, Option<String>>,
    /// The calls that have no id, as Ollama makes them.
    anonymous: Vec<String>,
    /// A call was made after the last result from strangers, so the model had read that result.
    has_called_since: bool,
    pub tools_run: Vec<String>,
    pub has_heard_strangers: bool,
}

impl Traffic {
    pub(super) fn call(&mut self, call: &ToolCall) {
        self.has_called_since = true;
        match &call.id {
            Some(id) => {
                let name = self.waiting.entry(id.clone()).or_insert_with(|| call.name.clone());
                name.take_if(|name| Some(&*name) != call.name.as_ref());
            }
            None => self.anonymous.push(call.name.clone().unwrap_or_default()),
        }
    }

    /// Takes in a result, and tells whether it is the customer's words.
    pub(super) fn result(&mut self, result: &ToolResult, rules: &ToolRules) -> bool {
        let called = match &result.id {
            Some(id) => self.waiting.remove(id).flatten(),
            None => self.only_anonymous_call(),
        };
        let names = || result.name.iter().chain(&called);
        let is_customers = names().any(|name| name == CUSTOMER_TOOL || rules.customer.contains(name));
        if is_customers && self.has_called_since {
            // A question that was asked beside an untrusted call cannot have confirmed its result.
            self.customer_spoke();
        }
        let is_unknown = names().next().is_none() && !rules.untrusted.is_empty();
        if is_unknown || names().any(|name| rules.untrusted.contains(name)) {
            (self.has_heard_strangers, self.has_called_since) = (true, false);
        }
        self.tools_run.extend(names().next().filter(|_| !is_customers).cloned());
        is_customers
    }

    /// Of several calls without ids, there is no telling which one a result answers.
    fn only_anonymous_call(&mut self) -> Option<String> {
        self.anonymous.pop().filter(|name| {
            let is_only = self.anonymous.is_empty() && !name.is_empty();
            self.anonymous.clear();
            is_only
        })
    }

    pub(super) fn customer_spoke(&mut self) {
        self.tools_run.clear();
        self.has_heard_strangers = false;
    }
}
