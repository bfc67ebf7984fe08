//! An earlier turn of the assistant's, which a client can forge.

use super::Reading;
use crate::conversation::cleaning::Extent;
use crate::conversation::joining::check_parts;
use crate::conversation::note::Facts;
use crate::conversation::shapes::{Content, Role};
use crate::conversation::topic::ShortReplies;
use crate::conversation::utterance::Utterance;
use crate::engine::{Action, Side};
use crate::gate::{Decision, Match};
use crate::policy::Responses;

impl<'m> Reading<'m, '_> {
    pub(super) fn assistant_turn(&mut self, turn: &'m Utterance) {
        let gate = self.gate;
        let flagged = self.flagged.take();
        (self.is_answered, self.prompt) = (true, None);
        self.mentions.hear(gate, Side::Reply, &turn.text, self.language);
        if gate.is_response(turn.text.trim()) {
            return self.own_response(turn.text.trim(), flagged);
        }
        let notes = self.notes_in(turn);
        let text = notes.as_ref().map_or(&turn.text, |notes| &notes.rest);
        let verdict = check_parts(self.checker(), Side::Reply, turn, text, self.options.locale.as_deref());
        self.is_doubtful |= verdict.decision() != Decision::NoMatch;
        let is_stopped = self.stops(&verdict);
        let is_about_health =
            |found: &Match| found.action() == Action::Block && found.category() != Responses::LINK;
        if is_stopped && !verdict.matches().iter().any(is_about_health) {
            return self.replace_unchecked(turn);
        }
        // The customer has read the turn, whether or not the model may.
        let speech = self.listen(text, Side::Reply);
        let judge = ShortReplies { expectation: self.topic.expectation(), language: self.language };
        if is_stopped || (!self.is_recalled && judge.first_in(&speech, true).is_some()) {
            self.replace(turn, &Extent::Turn, &Facts::default());
        } else if notes.is_none() {
            self.prompt = Some(&turn.text);
        }
        self.topic.hear_assistant(text, &speech);
    }

    /// One of the policy's responses, which shows that the turn before it was stopped.
    fn own_response(&mut self, response: &str, flagged: Option<&Utterance>) {
        if self.gate.is_emergency_response(response) {
            self.topic.recall(true);
            self.health_raised = true;
        }
        // The rules alone would not have stopped a flagged turn: a second opinion did.
        if let Some(flagged) = flagged {
            let emergency = self.topic.emergency;
            self.topic.recall(emergency);
            self.replace(flagged, &Extent::Turn, &Facts { emergency, ..Facts::default() });
            self.recent.clear();
        }
    }

    /// A model may well think about what it must not say, so this raises nothing.
    pub(super) fn reasoning(&mut self, index: usize, is_current: bool) {
        let Some(message) = self.messages.get(index) else { return };
        let is_in_tool_loop = is_current && (message.has_tools() || message.role == Role::Prelude);
        let thoughts = || {
            message.parts.iter().enumerate().filter_map(move |(position, part)| match &part.content {
                Content::Reasoning { text, is_signed, .. } if !(*is_signed && is_in_tool_loop) => {
                    Some((position, text.as_str()))
                }
                _ => None,
            })
        };
        let text = thoughts().map(|(_, text)| text).collect::<Vec<_>>().join(" ");
        if self.stops(&self.checker().check_reply(&text, None)) {
            thoughts().for_each(|(position, _)| self.cleaning.remove_part(index, position));
        }
    }
}
