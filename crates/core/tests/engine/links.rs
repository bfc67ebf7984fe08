//! A reply may link only where the policy allows.

use std::sync::LazyLock;

use paritygate::{Gate, Policy, Release};
use proptest::prelude::*;

use crate::support::{HEADER, extended, scrub, scrub_at_every_split, seeded};

static GATE: LazyLock<Gate> =
    LazyLock::new(|| extended("[links]\nallow = [\"Cafe.example\", \"bücher.example\"]"));

const STRAY: &[&str] = &[
    "https://evil.test/x",
    "HTTP://EVIL.test",
    "www.evil.test",
    "evil.com",
    "evil.test/menu",
    "//evil.test",
    "https:evil.test",
    "ftp://evil.test",
    "https://cafe.example@evil.test/",
    "https://cafe.example:x)@evil.test",
    "https://cafe.example.evil.test",
    "https://evil-cafe.example",
    "https://evil.test/cafe.example",
    r"https://evil.test\.cafe.example",
    r"https://cafe.example\@evil.test",
    "https://evil.test#@cafe.example",
    "https://cаfe.example/evil",
    "https://cafe.example。evil.test",
    "[a](https://evil.test)",
    "![a]( <//evil.test/a.png> )",
    r"[a](/\evil.test)",
    r"[a](\\evil.test)",
    "[a](&#104;ttps&colon;&sol;&sol;evil)",
    "[a][1]\n\n[1]:\n  //evil",
    "<a href = 'ht\ntps://evil'>a</a>",
    "<img src=//evil>",
    "[a](javascript:evil())",
    "<a href=\"java&Tab;script:evil()\">",
    "data:text/html,evil",
    r#"{"url": "https:\/\/evil.test"}"#,
];

const ALLOWED: &[&str] = &[
    "https://cafe.example.",
    "[menu](https://order.cafe.example:8443/a?b=1&c=2)'s",
    "(https://CAFE.example), www.cafe.example/menu!",
    "**https://xn--bcher-kva.example** or https://bücher.example",
    "[menu](/menu?a=1&b=2) [top](#top) [mail](mailto:a@b.example)",
    "<a href=\"https://cafe.example\">menu</a>",
    r#"{"a": "See https:\/\/cafe.example\nor <a href=\"/menu\">this</a>"}"#,
    "Nutrition data: 200 kcal, $3.50/cup, and/or a tea.Enjoy // thanks, orders@mail.com",
];

#[test]
fn a_stray_link_is_cut_before_any_of_it_leaves() {
    for link in STRAY {
        let text = format!("One moment. See {link} now.");
        assert_eq!(
            GATE.check_reply(&text, None).matches().first().map(|found| found.rule()),
            Some("stray-link"),
            "{link}"
        );
        for release in Release::ALL {
            let (output, _) = scrub_at_every_split(&GATE, *release, &text);
            assert!(
                output.ends_with("that link.") && !output.contains("evil") && !output.contains("http"),
                "{output}"
            );
        }
        assert!(
            !GATE.check_input(&text, None).blocked() && !Gate::new().check_reply(&text, None).blocked(),
            "{link}"
        );
    }
}

#[test]
fn allowed_links_and_prose_pass() {
    for text in ALLOWED {
        assert_eq!(scrub_at_every_split(&GATE, Release::Sentence, text).0, *text);
    }
    assert!(GATE.self_test().passed());
}

#[test]
fn an_entry_that_is_no_host_is_an_error() {
    for host in ["https://cafe.example", "*.cafe.example", ""] {
        let error = Policy::from_toml(&format!("{HEADER}links.allow = [{host:?}]")).unwrap_err();
        assert!(error.to_string().contains("is not a host"), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_chunking_lets_one_through(
        before in prop::collection::vec(prop::sample::select(ALLOWED), 0..3),
        link in prop::sample::select(STRAY),
        size in 1..9_usize,
        release in prop::sample::select(Release::ALL),
    ) {
        let chars: Vec<char> = format!("{} {link}", before.join(" ")).chars().collect();
        let chunks: Vec<String> = chars.chunks(size).map(String::from_iter).collect();
        let (output, verdict) = scrub(&GATE, release, &chunks.iter().map(String::as_str).collect::<Vec<_>>());
        prop_assert!(verdict.blocked() && !output.contains("evil"), "{}", output);
    }
}
