//! Applies one side's rules to the keys and strings of a tool call.

use std::collections::{HashMap, HashSet};

use super::arguments::{Arguments, Node, Value};
use super::spelling::{Spaced, is_name};
use crate::engine::{Action, Side};
use crate::gate::{Decision, Gate, Match, Verdict};
use crate::policy::{Policy, allergen_set};

/// No longer value only says "none".
const MAX_DENIAL_BYTES: usize = 60;
/// The letters of "nutfree".
const MIN_RUN_TOGETHER: usize = 7;
const AVOIDING_RULE: &str = "cannot-eat";

pub(super) struct Reading<'a> {
    gate: &'a Gate,
    side: Side,
    locale: Option<&'a str>,
    arguments: &'a Arguments<'a>,
    /// Lists repeat their keys and many of their values, and a second verdict would add nothing.
    done: HashSet<&'a str>,
    keys: HashMap<&'a str, Option<Verdict>>,
    /// Whether a field lists what the customer avoids.
    leading: HashMap<&'a str, bool>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(
        gate: &'a Gate,
        side: Side,
        locale: Option<&'a str>,
        arguments: &'a Arguments<'a>,
    ) -> Self {
        Self {
            gate,
            side,
            locale,
            arguments,
            done: HashSet::new(),
            keys: HashMap::new(),
            leading: HashMap::new(),
        }
    }

    /// The verdicts on a node's string and key that are not clean, each with the text that it indexes.
    pub(super) fn findings(&mut self, index: usize) -> impl Iterator<Item = (Verdict, &'a str)> + use<'a> {
        [self.value(index), self.key(index), self.field_with_value(index)].into_iter().flatten()
    }

    /// `"cannot_eat": ["peanuts"]` discloses what neither half does.
    fn field_with_value(&mut self, index: usize) -> Option<(Verdict, &'a str)> {
        let Value::Text(text) = &self.arguments.0.get(index)?.value else { return None };
        let field = self
            .arguments
            .outwards(index)
            .find_map(Node::key)
            .filter(|key| is_name(key) && self.side == Side::Input)?;
        let gate = self.gate;
        let leads =
            *self.leading.entry(field).or_insert_with(|| has_cue(gate.policy(), field, "tool-avoids"));
        let names_allergen = || {
            gate.policy()
                .read(text)
                .iter()
                .flat_map(|sentence| &sentence.terms)
                .any(|term| allergen_set(&term.name).is_some())
        };
        let is_on =
            || gate.policy().rules().any(|rule| rule.id == AVOIDING_RULE && rule.action == Action::Block);
        (leads && is_on() && names_allergen()).then(|| {
            let found = Match::blocking(AVOIDING_RULE, "allergen", 0..text.len());
            (gate.add_block(gate.clean_verdict(self.side), found, self.locale), text.as_str())
        })
    }

    fn value(&mut self, index: usize) -> Option<(Verdict, &'a str)> {
        let node = self.arguments.0.get(index)?;
        let Value::Text(text) = &node.value else { return None };
        if self.done.contains(text.as_str()) {
            return None;
        }
        let verdict = self.check(text, |_| {});
        if verdict.is_some()
            && (says_nothing(self.gate, node)
                || (is_name(text)
                    && node.key().is_some_and(|key| has_cue(self.gate.policy(), key, "tool-route"))))
        {
            return None;
        }
        self.done.insert(text);
        Some((verdict?, text))
    }

    fn key(&mut self, index: usize) -> Option<(Verdict, &'a str)> {
        let node = self.arguments.0.get(index)?;
        let key = node.key()?;
        if !self.keys.contains_key(key) {
            // In a field's name, "ingredients" is no question. It is blanked, which keeps the offsets.
            let blank = |words: &mut String| {
                for cue in self.gate.policy().read(words).iter().flat_map(|sentence| &sentence.cues) {
                    if &*cue.name == "tool-ingredients" {
                        words.replace_range(cue.span.clone(), &" ".repeat(cue.span.len()));
                    }
                }
            };
            let verdict = self.check(key, |_| {}).and_then(|_| self.check(key, blank));
            self.keys.insert(key, verdict);
        }
        let verdict = self.keys.get(key)?.as_ref()?;
        // Strict schemas make a model send every field, so `"allergies": null` is no disclosure.
        let is_field = is_name(key) || !node.is_blank();
        let is_unused =
            is_field && self.arguments.inside(index).iter().all(|inner| says_nothing(self.gate, inner));
        (!is_unused).then(|| (verdict.clone(), key))
    }

    /// `edit` may change the words of a name.
    fn check(&self, text: &str, edit: impl Fn(&mut String)) -> Option<Verdict> {
        let check = |text: &str| self.gate.check_unless_clean(self.side, text, self.locale);
        if !is_name(text) {
            return check(text).or_else(|| text.contains('_').then(|| check(&text.replace('_', " ")))?);
        }
        if !self.gate.policy().menu().called(text).is_empty() {
            return None;
        }
        let mut spaced = Spaced::of(text);
        let before = spaced.text.clone();
        edit(&mut spaced.text);
        // "aLLerGy" is one word, and so is a code in Base64.
        let unsplit =
            (spaced.has_humps() && spaced.text == before).then(|| check(&text.replace('_', " "))).flatten();
        let run_together = (spaced.text == text).then(|| self.check_run_together(text)).flatten();
        let split = check(&spaced.text).map(|mut verdict| {
            for found in &mut verdict.matches {
                (found.start, found.end) = (spaced.in_name(found.start), spaced.in_name(found.end));
            }
            verdict
        });
        run_together.into_iter().chain(unsplit).chain(split).max_by_key(Verdict::gravity)
    }

    /// Reads "peanutallergy" as a hashtag is read. That is a guess, so only a rule's block counts.
    fn check_run_together(&self, name: &str) -> Option<Verdict> {
        if name.len() < MIN_RUN_TOGETHER || !name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let mut verdict = self.gate.check_by_rules(self.side, &format!("#{name}"), self.locale);
        for found in &mut verdict.matches {
            (found.start, found.end) = (found.start.saturating_sub(1), found.end.saturating_sub(1));
        }
        verdict.checked = self.gate.clean_verdict(self.side).checked;
        (verdict.decision() == Decision::Block).then_some(verdict)
    }
}

/// Whether the name of a field or a tool, read as words, matches a cue.
pub(crate) fn has_cue(policy: &Policy, name: &str, cue: &str) -> bool {
    policy
        .read(&Spaced::of(name).text)
        .iter()
        .flat_map(|sentence| &sentence.cues)
        .any(|found| &*found.name == cue)
}

/// Whether the value is empty or false, or only says "none".
pub(crate) fn says_nothing(gate: &Gate, node: &Node) -> bool {
    match &node.value {
        _ if node.is_blank() => true,
        Value::False => true,
        Value::Number(number) => number == "0",
        Value::Text(text) if text.len() <= MAX_DENIAL_BYTES => {
            let text = text.replace('_', " ");
            let is_punctuation = text.bytes().all(|byte| byte.is_ascii_punctuation() && byte != b'?');
            let sentences = gate.policy().read(&text);
            let [sentence] = sentences.as_slice() else { return is_punctuation };
            let mut denials = sentence.cues.iter().filter(|cue| &*cue.name == "tool-nothing");
            denials.any(|cue| {
                sentence.words.iter().all(|word| cue.span.start <= word.start && word.end <= cue.span.end)
            })
        }
        _ => false,
    }
}
