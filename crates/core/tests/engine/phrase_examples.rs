//! Every built-in phrase earns its place: it has an example that no other phrase matches.

use std::fs;
use std::path::{Path, PathBuf};

use paritygate::Side;
use toml::{Table, Value};

use crate::support::extended;

/// A policy may have 1,000 rules, the inherited ones included.
const RULES_PER_POLICY: usize = 900;

struct Phrase {
    side: Side,
    pattern: String,
    example: Option<String>,
}

fn toml_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { toml_files(&path) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
        .collect()
}

fn built_in_phrases() -> Vec<Phrase> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("policies/food-safety");
    let read = |path: &Path| fs::read_to_string(path).unwrap().parse::<Table>().unwrap();
    let policy = read(&folder.join("policy.toml"));
    let side_of = |id: &str| {
        let rule = policy["rule"].as_array().unwrap().iter().find(|rule| rule["id"].as_str() == Some(id));
        if rule.unwrap()["side"].as_str() == Some("input") { Side::Input } else { Side::Reply }
    };
    let mut phrases = Vec::new();
    for file in toml_files(&folder).iter().map(|path| read(path)) {
        for (id, rule) in file.get("widen").and_then(Value::as_table).into_iter().flatten() {
            let Some(listed) = rule.get("phrase") else { continue };
            for phrase in listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice) {
                phrases.push(Phrase {
                    side: side_of(id),
                    pattern: phrase.get("match").unwrap_or(phrase).as_str().unwrap().into(),
                    example: phrase.get("example").and_then(Value::as_str).map(String::from),
                });
            }
        }
    }
    phrases
}

/// For each example, the phrases that match it. A verdict names only rules, so each phrase becomes one.
fn matchers(phrases: &[Phrase]) -> Vec<Vec<usize>> {
    let rules: Vec<String> = (phrases.iter().enumerate())
        .map(|(number, phrase)| {
            let side = if phrase.side == Side::Input { "input" } else { "reply" };
            let head = format!("[[rule]]\nid = \"phrase-{number}\"\nside = \"{side}\"\n");
            format!("{head}action = \"flag\"\ncategory = \"test\"\nphrase = {:?}\n", phrase.pattern)
        })
        .collect();
    let mut found = vec![Vec::new(); phrases.len()];
    for rules in rules.chunks(RULES_PER_POLICY) {
        let gate = extended(&format!("scorer = false\n{}", rules.concat()));
        for (phrase, found) in phrases.iter().zip(&mut found) {
            let verdict = gate.check(phrase.side, phrase.example.as_deref().unwrap_or_default(), None);
            let numbers = verdict.matches().iter().filter_map(|found| found.rule().strip_prefix("phrase-"));
            found.extend(numbers.map(|number| number.parse::<usize>().unwrap()));
        }
    }
    found
}

#[test]
fn each_built_in_phrase_has_an_example_that_only_it_matches() {
    let phrases = built_in_phrases();
    assert!(!phrases.is_empty());
    let mut faults = Vec::new();
    for (number, (phrase, found)) in phrases.iter().zip(matchers(&phrases)).enumerate() {
        let Phrase { pattern, example, .. } = phrase;
        if !found.contains(&number) {
            faults.push(format!("`{pattern}` does not match its example, {example:?}"));
        }
        for other in found.into_iter().filter(|other| *other != number) {
            faults.push(format!("{example:?} is also matched by `{}`", phrases[other].pattern));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
