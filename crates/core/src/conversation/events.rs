//! Lays the messages out as the steps of a conversation, whoever's role each step came in.

use std::ops::Range;

use super::shapes::{Content, Message, Role, ToolWords};
use super::traffic::Traffic;
use super::utterance::Utterance;
use crate::policy::ToolRules;

/// One step of a conversation.
pub(super) enum Event {
    Customer(Utterance),
    Assistant(Utterance),
    /// What the customer was asked through a tool, or by the fields of a form.
    Prompt(String),
    /// The reasoning among the parts of the message at this position.
    Reasoning(usize),
    /// The assistant called a tool.
    Call,
}

#[derive(Default)]
pub(super) struct Events {
    pub steps: Vec<Event>,
    pub traffic: Traffic,
}

impl Events {
    pub(super) fn of(messages: &[Message], rules: &ToolRules) -> Self {
        let mut events = Self::default();
        for (index, message) in messages.iter().enumerate() {
            events.add(index, message, rules);
        }
        events
    }

    fn add(&mut self, index: usize, message: &Message, rules: &ToolRules) {
        let words = |parts: Range<usize>| {
            Utterance::of_parts(index, parts.clone().zip(message.parts.get(parts).unwrap_or_default()))
        };
        let reply = |parts| {
            let utterance = (message.role == Role::Assistant).then(|| words(parts))?;
            (!utterance.text.is_empty()).then_some(Event::Assistant(utterance))
        };
        // Gemini and Anthropic send tool results in the user's role.
        let turn = (message.role == Role::Customer).then(|| words(0..message.parts.len()));
        let turn = turn.filter(|turn| !(turn.is_empty() && message.has_tools()));
        // Words that come with a result were written before the customer could be asked about it.
        if turn.is_some() {
            self.traffic.customer_spoke();
        }

        let mut unread = 0;
        for (position, part) in message.parts.iter().enumerate() {
            let (prompt, answer) = match &part.content {
                Content::Call(call) => {
                    self.traffic.call(call);
                    self.steps.push(Event::Call);
                    let asks = call.name.as_ref().is_some_and(|name| rules.customer.contains(name));
                    (
                        call.arguments.filter(|_| asks).map(|value| ToolWords::of(value, &part.path).text()),
                        None,
                    )
                }
                Content::Result(result) if self.traffic.result(result, rules) => {
                    let output = result.output.as_ref().map(|(path, value)| ToolWords::of(*value, path));
                    let output = output.unwrap_or_default();
                    let fields =
                        output.keys.iter().flat_map(|key| [key.as_str(), ", "]).chain(["?"]).collect();
                    (Some(fields), Some(Event::Customer(Utterance::of_result(index, &output))))
                }
                _ => continue,
            };
            let Some(prompt) = prompt else { continue };
            // The AI SDK keeps a question, its answer and the reply to that in one message.
            self.steps.extend(reply(std::mem::replace(&mut unread, position)..position));
            self.steps.extend([Event::Prompt(prompt)].into_iter().chain(answer));
        }
        self.steps.extend(reply(unread..message.parts.len()).or(turn.map(Event::Customer)));
        if message.parts.iter().any(|part| matches!(part.content, Content::Reasoning { .. })) {
            self.steps.push(Event::Reasoning(index));
        }
    }
}
