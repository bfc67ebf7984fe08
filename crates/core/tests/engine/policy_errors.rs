//! Each faulty policy in `tests/policy-errors.txt` against the diagnostics that it must give.

use paritygate::{Diagnostic, Policy};

use crate::support::{HEADER, rule};

fn diagnostics(source: &str) -> Vec<Diagnostic> {
    match Policy::from_toml(source) {
        Ok(policy) => policy.warnings().to_vec(),
        Err(error) => error.diagnostics().to_vec(),
    }
}

#[test]
fn diagnostics_match_the_golden_file() {
    let cases: Vec<&str> = include_str!("../policy-errors.txt").split("\n\n").skip(1).collect();
    assert!(cases.len() > 20);
    let mut wrong = Vec::new();
    for case in cases {
        let (expected, body): (Vec<&str>, Vec<&str>) = case.lines().partition(|line| line.starts_with("=> "));
        let body = body
            .join("\n")
            .replace("RULE", "[[rule]]\nid = \"r\"\nside = \"reply\"\naction = \"block\"\ncategory = \"c\"");
        let source = if body.starts_with("format") { body } else { format!("{HEADER}{body}") };
        let actual: Vec<String> =
            diagnostics(&source).iter().map(|diagnostic| format!("=> {diagnostic}")).collect();
        wrong.extend(
            (expected.is_empty() || actual != expected).then(|| format!("{source}\n{}", actual.join("\n"))),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn policies_past_a_limit_are_refused() {
    let many = |count: usize, matcher: &str| {
        (0..count).map(|number| rule(&format!("r{number}"), matcher)).collect::<String>()
    };
    let wide = |count: usize| {
        (0..count)
            .map(|number| format!("\"x{number} {}\",", "(a|b|c|d|e|f|g|h)z".repeat(4)))
            .collect::<String>()
    };
    for body in [
        "# padding\n".repeat(300_000),
        many(1001, "regex = 'a'"),
        many(100, "regex = 'a.{0,900}b'"),
        many(1, "regex = '((a{999}){999}){999}'"),
        many(1, &format!("phrase = \"{}\"", "(a|b|c|d)".repeat(20))),
        format!("terms.wide = [{}]\n{}", wide(100), many(1, "phrase = \"{wide}\"")),
    ] {
        let error = Policy::from_toml(&format!("{HEADER}{body}")).unwrap_err();
        assert_eq!(error.diagnostics()[0].code, "too_large", "{error}");
    }
}
