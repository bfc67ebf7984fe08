//! Pasted regexes, and the text that they see.

use crate::support::{evidence, gate_of, rule};

fn found(matcher: &str, text: &str) -> Vec<String> {
    let verdict = gate_of(&rule("pasted", matcher)).check_reply(text, None);
    evidence(&verdict, text).into_iter().map(String::from).collect()
}

#[test]
fn the_folded_view_folds_the_pattern_too() {
    for (pattern, text, expected) in [
        ("Café", "a CAFE here", "CAFE"),
        ("cafe", "a ｃａｆé here", "ｃａｆé"),
        ("[A-Z]{3}[éè]", "ab abcÈ", "abcÈ"),
        ("stra[ßx]e", "STRASSE", "STRASSE"),
        (r"\ballerg\w+", "これはal\u{200b}lergy です", "al\u{200b}lergy"),
        (r"\bорех\b", "Это ОРЕХ.", "ОРЕХ"),
        ("don't-go", "don’t–go", "don’t–go"),
        ("nut free", "nut&nbsp;free", "nut&nbsp;free"),
        (r"a[^a-z]c", "aéc a1c", "a1c"),
        (r"\<b\d{,2}\Z", "x <b12", "<b12"),
    ] {
        assert_eq!(found(&format!("regex = '''{pattern}'''"), text), [expected], "{pattern}");
    }
}

#[test]
fn the_folded_view_keeps_line_ends() {
    assert_eq!(found("regex = 'refund.*sure'", "refund\nfor sure"), [""; 0]);
}

#[test]
fn the_original_view_keeps_case_and_look_alikes() {
    let key = "regex = 'AKIA[0-9A-Z]{4}'\nview = \"original\"";
    assert_eq!(found(key, "akia1234 АKIA1234 AKIA12AB"), ["AKIA12AB"]);
}

#[test]
fn classes_and_flags_mean_what_they_do_elsewhere() {
    for (pattern, text, expected) in [
        (r"(?i)ak[a-c]\d", "AKd1 aKB7", "aKB7"),
        (r"(?i:a)b", "AB Ab", "Ab"),
        (r"[^\W\d_]+", "12_@été9", "été"),
        (r"[\w.]+@\S+", "to a.b_1@x.org now", "a.b_1@x.org"),
        (r"(?s)a.b", "a\nb", "a\nb"),
        (r"(?m)^b$", "ab\nb\nc", "b"),
        (r"\p{Lu}\p{Han}+", "a卵 É卵白", "É卵白"),
        (r"[[:alpha:]]{2}", "é1 ab", "ab"),
        (r"a[^]b(?#any)", "a\nb", "a\nb"),
        (r"(?a)\w{2}", "éé ab", "ab"),
        (r"\ud83e\udd5c+", "a 🥜🥜", "🥜🥜"),
        (r"(?i)é", "É", "É"),
        (r"\d\s\D", "$ x 1\u{a0}y", "1\u{a0}y"),
    ] {
        assert_eq!(
            found(&format!("regex = '{pattern}'\nview = \"original\""), text),
            [expected],
            "{pattern}"
        );
    }
}

#[test]
fn a_rule_reports_its_leftmost_match_only() {
    assert_eq!(found("regex = 'ab+'", "x abbb ab"), ["abbb"]);
}

#[test]
fn a_match_inside_an_exception_does_not_hide_a_later_one() {
    let body = format!("[[exception]]\ntext = \"Sure Thing Bagel\"\n{}", rule("sure", "regex = 'sure'"));
    let text = "A Sure Thing Bagel, for sure";
    assert_eq!(gate_of(&body).check_reply(text, None).matches()[0].start(), text.len() - 4);
}

#[test]
fn braces_brackets_and_hyphens_are_literal_where_javascript_takes_them_so() {
    for (pattern, matching, other) in [
        ("{{name}}", "Hi {{name}}", "Hi {name}"),
        ("a{b{2}", "a{bb", "a{b"),
        (r"x[\w-.]+@", "xa-b.c@", "x+@"),
        (r"x[^[\]]z", "xyz", "x[z"),
        ("x[a&&b]z", "x&z", "xcz"),
        (r"x\u{79}z", "xyz", "xuz"),
    ] {
        let gate = gate_of(&rule("pasted", &format!("regex = '{pattern}'")));
        assert!(gate.check_reply(matching, None).blocked(), "{pattern}");
        assert!(!gate.check_reply(other, None).blocked(), "{pattern}");
    }
}
