//! The parts of a policy that match nothing: its name, languages, responses and tools.

use super::Compiler;
use super::diagnostic::{Problem, nearest};
use super::document::{Document, Text};
use super::term::MAX_TEXT_BYTES;
use crate::policy::tables::{Responses, slug};

const MAX_LABEL_BYTES: usize = 100;

impl Compiler {
    pub(super) fn add_settings(&mut self, document: &Document) {
        if let Some(name) = document.name.as_ref().and_then(|name| self.label(name)) {
            self.settings.name = name;
        }
        if let Some(version) = document.version.as_ref().and_then(|version| self.label(version)) {
            self.settings.version = version;
        }
        for language in &document.languages {
            let tag = self.locale(language).unwrap_or_default();
            self.tables.languages.extend(tag.split('-').next().map(String::from));
        }
        self.tables.languages.sort();
        self.tables.languages.dedup();

        match &document.scorer {
            Some(wanted) if *wanted.get_ref() && !self.tables.scorer => {
                let problem = Problem::error(
                    "bad_value",
                    "the scorer belongs to food-safety",
                    "extend that policy, or drop `scorer`",
                );
                self.problems.push(problem.at(wanted.span()));
            }
            Some(wanted) => self.tables.scorer = *wanted.get_ref(),
            None => {}
        }

        let own =
            document.terms.iter().filter(|(set, _)| set.get_ref() == "allergen").flat_map(|(_, terms)| terms);
        let plain = own.map(|entry| entry.get_ref()).filter(|entry| !entry.contains(['{', '(']));
        self.settings.own_allergens.extend(plain.flat_map(|entry| entry.split('|')).map(slug));

        self.add_thresholds(&document.thresholds);

        if let Some(model) = &document.model {
            let id = model.get_ref().to_ascii_lowercase();
            let is_hash = |hash: &str| hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
            if !id.strip_prefix("sha256:").is_some_and(is_hash) {
                let remedy = "write \"sha256:\" and the 64 digits that `sha256sum` prints for the model file";
                self.problems
                    .push(Problem::error("bad_value", "`model` is not a hash", remedy).at(model.span()));
            }
            self.settings.model = Some(id);
        }

        let tools = &mut self.settings.tools;
        tools.default = document.tools.default.unwrap_or(tools.default);
        tools.check.extend(document.tools.check.clone());
        if let Some(fields) = &document.tools.identity_fields {
            tools.identity_fields.clone_from(fields);
        }
        tools.untrusted.extend_from_slice(&document.tools.untrusted);
        tools.customer.extend_from_slice(&document.tools.customer);
        tools.irreversible.extend_from_slice(&document.tools.irreversible);
        self.add_responses(document);
    }

    fn add_responses(&mut self, document: &Document) {
        if let Some(response) = &document.response {
            self.set_response(Responses::DEFAULT, Responses::DEFAULT.into(), response);
        }
        for (category, texts) in &document.responses {
            let name = category.get_ref().as_str();
            let known = || {
                let categories = self.tables.rules.iter().map(|rule| rule.category.as_str());
                categories.chain([
                    Responses::DEFAULT,
                    Responses::EMERGENCY,
                    Responses::IDENTITY,
                    Responses::CONFIRMATION,
                    Responses::HEALTH,
                ])
            };
            if known().all(|known| known != name) {
                let remedy = nearest(name, known(), "use the category of a rule, or `default`");
                let problem =
                    Problem::error("unknown_category", format!("no rule has the category `{name}`"), remedy);
                self.problems.push(problem.at(category.span()));
            }
            let (defaults, others): (Vec<_>, Vec<_>) =
                texts.iter().partition(|(locale, _)| locale.get_ref() == Responses::DEFAULT);
            for (locale, text) in defaults.into_iter().chain(others) {
                if let Some(locale) = self.locale(locale) {
                    self.set_response(name, locale, text);
                }
            }
        }
    }

    fn set_response(&mut self, category: &str, locale: String, text: &Text) {
        if text.get_ref().len() > MAX_TEXT_BYTES {
            self.problems.push(
                Problem::too_large("the length of this response in bytes", MAX_TEXT_BYTES).at(text.span()),
            );
        } else if text.get_ref().trim_ascii().is_empty() {
            self.problems.push(
                Problem::error("bad_value", "this response is empty", "tell the customer where to turn")
                    .at(text.span()),
            );
        }
        let texts = self.settings.responses.0.entry(category.into()).or_default();
        // The inherited translations are of the text that this one replaces.
        if locale == Responses::DEFAULT {
            texts.clear();
        }
        texts.insert(locale, text.get_ref().clone());
    }

    pub(super) fn locale(&mut self, text: &Text) -> Option<String> {
        let tag = text.get_ref().to_ascii_lowercase().replace('_', "-");
        let language = tag.split('-').next().unwrap_or_default();
        let is_tag = (2..=3).contains(&language.len())
            && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let problem = || {
            Problem::error(
                "bad_value",
                format!("`{}` is not a locale", text.get_ref()),
                "use a tag such as es or pt-BR",
            )
        };
        let checked = if is_tag || tag == Responses::DEFAULT { Ok(tag) } else { Err(problem()) };
        self.report(text.span(), checked)
    }

    fn label(&mut self, text: &Text) -> Option<String> {
        let label = text.get_ref();
        let is_usable = (1..=MAX_LABEL_BYTES).contains(&label.len())
            && !label.bytes().any(|byte| byte.is_ascii_control());
        let problem = || {
            Problem::error(
                "bad_name",
                "this name or version cannot be used",
                format!("use one line of 1 to {MAX_LABEL_BYTES} bytes"),
            )
        };
        self.report(text.span(), is_usable.then(|| label.clone()).ok_or_else(problem))
    }
}
