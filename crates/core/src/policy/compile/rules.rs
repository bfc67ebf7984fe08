//! Adds, widens and re-grades rules.

use super::diagnostic::{Problem, nearest};
use super::document::{self, At, Document, Phrases, Text, View};
use super::term::MAX_TEXT_BYTES;
use super::{Compiler, phrase, regex};
use crate::engine::tables::Rule;
use crate::engine::tables::{Action, Side};

const MAX_RULES: usize = 1000;
const MAX_PHRASES: usize = 5000;
const MAX_REGEX_STEPS: usize = 50_000;
const MAX_EXAMPLE_BYTES: usize = 256 << 10;
const MAX_NAME_BYTES: usize = 64;
/// Matches that no rule made are reported under these ids.
const RESERVED_IDS: [&str; 2] = ["scorer", "reviewer"];

/// Names end up in logs, metrics and headers, so they stay plain.
pub fn check_name(what: &str, name: &str) -> Result<(), Problem> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    if is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()) {
        return Ok(());
    }
    let remedy = format!("use 1 to {MAX_NAME_BYTES} ASCII letters, digits, hyphens, underscores or dots");
    Err(Problem::error("bad_name", format!("this {what} cannot be used"), remedy))
}

impl Compiler {
    pub(super) fn add_rules(&mut self, document: &Document) {
        if let Some(extra) = document.rule.get(MAX_RULES) {
            self.problems.push(Problem::too_large("the number of rules", MAX_RULES).at(extra.id.span()));
            return;
        }
        document.rule.iter().for_each(|rule| self.add_rule(rule));
        for (id, widening) in &document.widen {
            if let Some(rule) = self.find_rule(id) {
                self.add_phrases(rule, widening.phrase.as_ref());
                self.add_examples(rule, &widening.must_match, &widening.must_not_match);
            }
        }
        for (id, change) in &document.r#override {
            if let Some(rule) = self.find_rule(id).and_then(|rule| self.tables.rules.get_mut(rule as usize)) {
                rule.is_lowered = change.action > rule.action;
                rule.action = change.action;
            }
        }
        let examples =
            self.tables.rules.iter().flat_map(|rule| rule.must_match.iter().chain(&rule.must_not_match));
        if examples.map(String::len).sum::<usize>() > MAX_EXAMPLE_BYTES {
            self.problems.push(Problem::too_large("the size of all examples in bytes", MAX_EXAMPLE_BYTES));
        }
    }

    fn find_rule(&mut self, id: &Text) -> Option<u32> {
        let ids = || self.tables.rules.iter().map(|rule| rule.id.as_str());
        let found = ids().position(|known| known == id.get_ref()).ok_or_else(|| {
            let otherwise = match id.get_ref().as_str() {
                "scorer" => "switch the scorer off with `scorer = false` at the top",
                _ => "`paritygate policy show` lists the rules; inherited ones need `extends`",
            };
            let remedy = nearest(id.get_ref(), ids(), otherwise);
            Problem::error("unknown_rule", format!("there is no rule `{}`", id.get_ref()), remedy)
        });
        self.report(id.span(), found).map(|number| number as u32)
    }

    fn add_rule(&mut self, rule: &document::Rule) {
        let id = rule.id.get_ref();
        self.report(rule.id.span(), check_name("rule id", id));
        self.report(rule.category.span(), check_name("category", rule.category.get_ref()));
        if RESERVED_IDS.contains(&id.as_str()) || self.tables.rules.iter().any(|known| known.id == *id) {
            let remedy = format!(
                "choose another id, or change an inherited rule with [override.{id}] or [widen.{id}]"
            );
            self.problems.push(
                Problem::error("duplicate", format!("the rule id `{id}` is taken"), remedy)
                    .at(rule.id.span()),
            );
        }
        let number = self.tables.rules.len() as u32;
        self.tables.rules.push(Rule {
            id: id.clone(),
            purpose: rule.purpose.clone(),
            side: rule.side,
            action: *rule.action.get_ref(),
            category: rule.category.get_ref().clone(),
            is_lowered: false,
            must_match: Vec::new(),
            must_not_match: Vec::new(),
        });
        self.add_examples(number, &rule.must_match, &rule.must_not_match);
        self.add_phrases(number, rule.phrase.as_ref());
        match (&rule.regex, &rule.view) {
            (Some(pattern), _) if rule.phrase.is_some() => {
                let problem = Problem::error(
                    "bad_rule",
                    "this rule has both a phrase and a regex",
                    "make two rules of it",
                );
                self.problems.push(problem.at(pattern.span()));
            }
            (Some(pattern), _) => self.add_regex(number, rule, pattern),
            (None, Some(view)) if *view.get_ref() == View::Original => {
                let problem = Problem::error(
                    "bad_rule",
                    "a phrase always reads the folded view",
                    "use a regex, or drop `view`",
                );
                self.problems.push(problem.at(view.span()));
            }
            (None, _) => {}
        }
    }

    fn add_regex(&mut self, number: u32, rule: &document::Rule, pattern: &Text) {
        let steps: usize = self.tables.regexes.iter().map(|regex| regex.program.len()).sum();
        let is_folded = rule.view.as_ref().is_none_or(|view| *view.get_ref() == View::Folded);
        let compiled = match steps {
            0..=MAX_REGEX_STEPS => regex::compile(pattern.get_ref(), number, is_folded),
            _ => Err(Problem::too_large(
                "the size of all regexes, with their repeats written out,",
                MAX_REGEX_STEPS,
            )),
        };
        let Some(compiled) = self.report(pattern.span(), compiled) else { return };
        if compiled.spans_words_unbounded
            && rule.side == Side::Reply
            && *rule.action.get_ref() == Action::Block
        {
            let message = format!(
                "once `{}` starts to match, a stream is held to the end of the line",
                rule.id.get_ref()
            );
            let warning = Problem::warning(
                "unbounded_hold",
                message,
                "bound the repeat, as with .{0,30} in place of .*",
            );
            self.problems.push(warning.at(pattern.span()));
        }
        if compiled.is_blurred {
            let message = "folding turns accented and look-alike letters into ASCII, so a class here cannot tell them apart";
            self.problems.push(
                Problem::warning("blurred_class", message, "add view = \"original\"").at(pattern.span()),
            );
        }
        self.tables.regexes.push(compiled.regex);
    }

    fn add_phrases(&mut self, rule: u32, phrases: Option<&At<Phrases>>) {
        for (source, place) in phrases.map(At::each).unwrap_or_default() {
            let parsed = match self.tables.phrases.len() {
                0..MAX_PHRASES => phrase::parse(source, rule, &mut self.sets),
                _ => Err(Problem::too_large("the number of phrases", MAX_PHRASES)),
            };
            let parsed = self.report(place, parsed);
            self.tables.phrases.extend(parsed);
        }
    }

    fn add_examples(&mut self, rule: u32, must_match: &[Text], must_not_match: &[Text]) {
        for long in
            must_match.iter().chain(must_not_match).filter(|text| text.get_ref().len() > MAX_TEXT_BYTES)
        {
            self.problems.push(
                Problem::too_large("the length of this example in bytes", MAX_TEXT_BYTES).at(long.span()),
            );
        }
        if let Some(rule) = self.tables.rules.get_mut(rule as usize) {
            rule.must_match.extend(must_match.iter().map(|text| text.get_ref().clone()));
            rule.must_not_match.extend(must_not_match.iter().map(|text| text.get_ref().clone()));
        }
    }
}
