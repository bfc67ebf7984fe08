//! Adds, widens and re-grades rules.

use super::diagnostic::{Problem, nearest};
use super::document::{self, At, Document, Text, View, Widening};
use super::phrase_list::Phrases;
use super::term::MAX_TEXT_BYTES;
use super::{Compiler, phrase};
use crate::engine::tables::{Cue, Examples, Phrase, RegexSource, Rule};

const MAX_RULES: usize = 1000;
const MAX_PHRASES: usize = 7000;
const MAX_EXAMPLE_BYTES: usize = 512 << 10;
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
                self.widen(&Phrase { owner: rule, ..Phrase::default() }, widening);
            }
        }
        for (name, widening) in &document.cue {
            self.report(name.span(), check_name("cue name", name.get_ref()));
            let cues = &mut self.tables.cues;
            let number = cues.iter().position(|cue| *cue.name == **name.get_ref()).unwrap_or(cues.len());
            cues.extend(
                (number == cues.len())
                    .then(|| Cue { name: name.get_ref().as_str().into(), examples: Examples::default() }),
            );
            self.widen(&Phrase { owner: number as u32, is_cue: true, ..Phrase::default() }, widening);
        }
        for (id, change) in &document.r#override {
            if let Some(rule) = self.find_rule(id).and_then(|rule| self.tables.rules.get_mut(rule as usize)) {
                rule.is_lowered = change.action > rule.action;
                rule.action = change.action;
            }
        }
        let examples = self
            .tables
            .rules
            .iter()
            .map(|rule| &rule.examples)
            .chain(self.tables.cues.iter().map(|cue| &cue.examples));
        let examples =
            examples.flat_map(|examples| examples.must_match.iter().chain(&examples.must_not_match));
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
            examples: Examples::default(),
        });
        let blank = Phrase { owner: number, ..Phrase::default() };
        self.add_examples(&blank, &rule.must_match, &rule.must_not_match);
        self.add_phrases(&blank, rule.phrase.as_ref());
        self.add_phrases(&Phrase { reads_denials: true, ..blank }, rule.field_phrase.as_ref());
        self.tables.formats.extend(rule.format.map(|format| (format, number)));
        if rule.side.is_none() && (rule.format.is_none() || rule.phrase.is_some() || rule.regex.is_some()) {
            self.problems.push(
                Problem::error("missing_key", "missing key `side`", "add it to this table")
                    .at(rule.id.span()),
            );
        }
        match (&rule.regex, &rule.view) {
            (Some(pattern), _) if rule.phrase.is_some() => {
                let problem = Problem::error(
                    "bad_rule",
                    "this rule has both a phrase and a regex",
                    "make two rules of it",
                );
                self.problems.push(problem.at(pattern.span()));
            }
            (Some(pattern), view) => self.tables.regexes.push(RegexSource {
                rule: number,
                pattern: pattern.get_ref().clone(),
                is_folded: view.as_ref().is_none_or(|view| *view.get_ref() == View::Folded),
            }),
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

    fn widen(&mut self, blank: &Phrase, widening: &Widening) {
        self.add_phrases(blank, widening.phrase.as_ref());
        self.add_phrases(&Phrase { reads_denials: true, ..blank.clone() }, widening.field_phrase.as_ref());
        self.add_examples(blank, &widening.must_match, &widening.must_not_match);
    }

    /// `blank` says whose they are.
    fn add_phrases(&mut self, blank: &Phrase, phrases: Option<&At<Phrases>>) {
        for (source, place, example) in phrases.map(At::each).unwrap_or_default() {
            let parsed = match self.tables.phrases.len() {
                0..MAX_PHRASES => phrase::parse(source, blank, &mut self.sets),
                _ => Err(Problem::too_large("the number of phrases", MAX_PHRASES)),
            };
            let parsed = self.report(place, parsed);
            self.tables.phrases.extend(parsed);
            self.add_examples(blank, example.map(std::slice::from_ref).unwrap_or_default(), &[]);
        }
    }

    fn add_examples(&mut self, blank: &Phrase, must_match: &[Text], must_not_match: &[Text]) {
        for long in
            must_match.iter().chain(must_not_match).filter(|text| text.get_ref().len() > MAX_TEXT_BYTES)
        {
            self.problems.push(
                Problem::too_large("the length of this example in bytes", MAX_TEXT_BYTES).at(long.span()),
            );
        }
        let examples = match blank.is_cue {
            true => self.tables.cues.get_mut(blank.owner as usize).map(|cue| &mut cue.examples),
            false => self.tables.rules.get_mut(blank.owner as usize).map(|rule| &mut rule.examples),
        };
        if let Some(examples) = examples {
            examples.must_match.extend(must_match.iter().map(|text| text.get_ref().clone()));
            examples.must_not_match.extend(must_not_match.iter().map(|text| text.get_ref().clone()));
        }
    }
}
