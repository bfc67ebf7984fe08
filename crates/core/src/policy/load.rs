//! Compiles an operator's policy, and checks it against the live engine.

use std::collections::{BTreeMap, BTreeSet};

use super::reach::Reach;
use super::tables::{Settings, content_hash};
use super::{
    ExampleFailure, FOOD_SAFETY, Parts, Policy, PolicyError, SAFE_RESPONSE, SelfTest, layers, regexes,
};
use crate::engine::Side;
use crate::engine::tables::Tables;
use crate::engine::{Engine, Scanner};
use crate::policy::Responses;
use crate::policy::compile::Compiler;
use crate::policy::compile::diagnostic::{Problem, locate};
use crate::policy::compile::document::{Document, FORMAT, Text, normalize};

impl Policy {
    /// Compiles a policy in the format of `docs/policy.md`.
    ///
    /// ```
    /// let policy = paritygate::Policy::from_toml(r#"
    ///     format = 1
    ///     name = "corner-bakery"
    ///     version = "3"
    ///     extends = ["food-safety"]
    ///     terms.allergen = ["kiwi"]
    /// "#)?;
    /// let gate = paritygate::Gate::new().with_policy(policy);
    /// assert!(gate.check_input("Is there kiwi in the tart?", None).blocked());
    /// # Ok::<(), paritygate::PolicyError>(())
    /// ```
    pub fn from_toml(source: &str) -> Result<Self, PolicyError> {
        let source = normalize(source);
        let fail = |problem| PolicyError::new(problem, &source);
        let document = Document::parse(&source).map_err(fail)?;
        let (settings, tables) = base_of(&document).map_err(fail)?;
        let mut compiler = Compiler::new(settings, tables);
        layers::apply(&mut compiler, &document).map_err(fail)?;
        compiler.apply(&document);
        let menu_warnings = super::menu::except_names(&mut compiler, &document);
        compiler.reject_unused_sets(&document, is_read_in_talk(&document));
        let mut warnings = PolicyError::check(compiler.take_diagnostics(&source))?;
        warnings.extend(locate(menu_warnings, &source));

        let (settings, mut tables) = compiler.finish();
        tables.allowed_hosts = layers::allowed_hosts(&document).map_err(fail)?;
        let (regexes, problems) = regexes::compile(&tables, &document);
        warnings.extend(PolicyError::check(locate(problems, &source))?);
        let mut engine = Engine::new(tables, regexes);
        let mut problems = check_examples(&mut engine, &document);
        problems.extend(check_responses(&engine, &settings, &document));
        warnings.extend(PolicyError::check(locate(problems, &source))?);
        let hash = content_hash(&settings, &engine.tables);
        Ok(Self::of(Parts::new(settings, engine, &hash, Some(source), warnings)))
    }
}

/// Conversations read the `talk-` sets, which no rule cites. The built-in policy has each kind.
fn is_read_in_talk(document: &Document) -> impl Fn(&str) -> bool + use<> {
    let kind_of = |name: &str| Some(name.split_once("talk-")?.1.to_owned());
    let mut kinds = BTreeSet::new();
    if document.terms.keys().any(|name| kind_of(name.get_ref()).is_some()) {
        kinds.extend(super::built_in().2.sets.iter().filter_map(|set| kind_of(&set.name)));
    }
    move |name| kind_of(name).is_some_and(|kind| kind.starts_with("allergen-") || kinds.contains(&kind))
}

fn base_of(document: &Document) -> Result<(Settings, Tables), Problem> {
    let missing = |key: &str, line: &str| {
        Problem::error("missing_key", format!("missing key `{key}`"), format!("add `{line}` at the top"))
            .at(0..0)
    };
    let format = document.format.as_ref().ok_or_else(|| missing("format", "format = 1"))?;
    if *format.get_ref() != FORMAT {
        let message = format!("format {} is not one that this release reads", format.get_ref());
        return Err(Problem::error("unsupported_format", message, "use format = 1, or upgrade paritygate")
            .at(format.span()));
    }
    document.name.as_ref().ok_or_else(|| missing("name", "name = \"my-shop\""))?;
    document.version.as_ref().ok_or_else(|| missing("version", "version = \"1\""))?;
    if let Some(unknown) = document
        .extends
        .iter()
        .find(|name| ![FOOD_SAFETY, layers::PRIVACY].contains(&name.get_ref().as_str()))
    {
        let message = format!("there is no built-in policy `{}`", unknown.get_ref());
        return Err(Problem::error(
            "unknown_policy",
            message,
            format!("extend \"{FOOD_SAFETY}\", \"{}\", both or nothing", layers::PRIVACY),
        )
        .at(unknown.span()));
    }
    if document.extends.iter().any(|name| name.get_ref() == FOOD_SAFETY) {
        let (_, settings, tables) = super::built_in();
        return Ok((settings, tables));
    }
    if document.rule.is_empty() && layers::of(document).next().is_none() {
        let remedy = format!("add a [[rule]], or extends = [\"{FOOD_SAFETY}\"]");
        return Err(Problem::error(
            "no_rules",
            "this policy has no rules, so it would pass everything",
            remedy,
        )
        .at(0..0));
    }
    Ok(Default::default())
}

/// The operator's own examples must hold. Inherited ones that their changes overturn are retired.
fn check_examples(engine: &mut Engine, document: &Document) -> Vec<Problem> {
    let own_rules = document
        .rule
        .iter()
        .map(|rule| (&rule.id, [&rule.phrase, &rule.field_phrase], &rule.must_match, &rule.must_not_match));
    let widened = document.widen.iter().chain(&document.cue);
    let widened = widened
        .map(|(id, more)| (id, [&more.phrase, &more.field_phrase], &more.must_match, &more.must_not_match));
    let mut places = BTreeMap::new();
    for (id, phrases, must_match, must_not_match) in own_rules.chain(widened) {
        let explained = phrases
            .into_iter()
            .flatten()
            .flat_map(|phrases| phrases.each())
            .filter_map(|(_, _, example)| example);
        let examples = must_match
            .iter()
            .chain(explained)
            .map(|text| (text, true))
            .chain(must_not_match.iter().map(|text| (text, false)));
        places.extend(examples.map(|(text, must)| ((id.get_ref(), text.get_ref(), must), text.span())));
    }

    let reach = Reach::of(document);
    let outcome = SelfTest::run(engine, &|id, example| reach.covers(id, example));
    let mut problems = Vec::new();
    for ExampleFailure { rule, example, must_match } in &outcome.failures {
        let (does, remedy) = match must_match {
            true => ("does not match", "widen the rule, or correct the example"),
            false => ("matches", "narrow the rule, or correct the example"),
        };
        if let Some(place) = places.get(&(rule, example, *must_match)) {
            problems.push(
                Problem::error("failing_example", format!("the rule `{rule}` {does} this example"), remedy)
                    .at(place.clone()),
            );
        } else if let Some(inherited) = engine.tables.examples_of(rule) {
            let examples =
                if *must_match { &mut inherited.must_match } else { &mut inherited.must_not_match };
            examples.retain(|other| other != example);
            let message = format!("with your changes the rule `{rule}` {does} its example {example:?}");
            problems.push(Problem::warning(
                "retired_example",
                message,
                "nothing needs doing if you meant that",
            ));
        }
    }
    for rule in &document.rule {
        let id = rule.id.get_ref();
        let has_phrases =
            rule.phrase.iter().chain(&rule.field_phrase).any(|phrases| !phrases.each().is_empty());
        if !has_phrases && rule.regex.is_none() && rule.format.is_none() {
            problems.push(
                Problem::error(
                    "bad_rule",
                    format!("the rule `{id}` has nothing to match"),
                    "give it a `phrase` or a `regex`",
                )
                .at(rule.id.span()),
            );
        } else if rule.must_match.is_empty() && outcome.dead_rules.contains(id) {
            let message = format!("nothing shows that the rule `{id}` can match");
            problems.push(
                Problem::warning("untested_rule", message, "give it a `must_match` example")
                    .at(rule.id.span()),
            );
        }
    }
    problems
}

fn check_responses(engine: &Engine, settings: &Settings, document: &Document) -> Vec<Problem> {
    let own: Vec<&Text> =
        document.response.iter().chain(document.responses.values().flat_map(BTreeMap::values)).collect();
    let responses = &settings.responses.0;
    let mut texts = BTreeSet::new();
    texts.extend(responses.values().flat_map(BTreeMap::values).map(String::as_str));
    texts.extend((!responses.contains_key(Responses::DEFAULT)).then_some(SAFE_RESPONSE));
    let check = |text: &str| {
        let findings = Scanner::scan(engine, Side::Reply, text, false).findings;
        let tripped = findings.iter().map(|finding| finding.rule).find(|rule| engine.blocks(*rule))?;
        let id = &engine.rule(tripped)?.id;
        Some(match own.iter().find(|own| own.get_ref() == text) {
            Some(own) => Problem::error(
                "response_blocked",
                format!("this response trips the reply rule `{id}`"),
                "reword it",
            )
            .at(own.span()),
            None => Problem::warning(
                "response_blocked",
                format!("a built-in response trips the reply rule `{id}`"),
                "set your own, or narrow the rule",
            ),
        })
    };
    texts.into_iter().filter_map(check).collect()
}
