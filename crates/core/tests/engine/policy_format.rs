//! What an operator's policy can say.

use paritygate::{EMERGENCY_RESPONSE, Gate, Policy};

use crate::support::{EXTENDS, HEADER, evidence, extended, gate_of, rule};

fn matches(matcher: &str, terms: &str, text: &str) -> bool {
    gate_of(&format!("[terms]\n{terms}\n{}", rule("one", matcher))).check_reply(text, None).blocked()
}

#[test]
fn term_syntax() {
    for (term, yes, no) in [
        ("kiwi", "Kiwi's", "kiwifruit"),
        ("cherry", "cherries", "cherub"),
        ("peach", "peaches", "peachy"),
        ("(soy|soya) bean", "soya-beans", "soy, bean"),
        ("contain(ed)", "contain", "container"),
        ("allerg*", "allergies", "hypoallergenic"),
        ("*itis", "colitis", "initial"),
        ("*nuss*", "Haselnusscreme", "nus"),
        ("~warfarin", "warferin", "warfare"),
        ("=maïs", "du MAÏS", "mais non"),
        ("ガン", "胃ガンです", "アメリカン"),
        ("<밀>", "밀 있나요", "밀크티"),
    ] {
        let terms = format!("set = [\"{term}\"]");
        assert!(matches("phrase = \"{set}\"", &terms, yes), "{term} in {yes}");
        assert!(!matches("phrase = \"{set}\"", &terms, no), "{term} in {no}");
    }
}

#[test]
fn phrase_marks() {
    for (phrase, yes, no) in [
        ("^ any tea", "Hi. Any tea", "Not any tea"),
        ("any tea $", "any tea, then", "any tea then"),
        ("any tea $", "any tea\nthen", "any teapot"),
        ("tea ~3 ?", "tea for you?", "tea for you."),
        ("# month", "6 months", "many months"),
        ("tea free", "tea\nfree", "- tea\n- free"),
        ("tea ~3 free", "tea is\nfree", "Tea is\nFree"),
    ] {
        let matcher = format!("phrase = \"{phrase}\"");
        assert!(matches(&matcher, "", yes), "{phrase} in {yes}");
        assert!(!matches(&matcher, "", no), "{phrase} in {no}");
    }
}

#[test]
fn ignore_hides_terms_inside_it_and_common_words_are_no_misspellings() {
    let terms = "set = [\"ナッツ\", \"エビ\", \"~insulin\"]\nignore = [\"ドーナッツ\", \"エビアン\"]\ncommon = [\"inulin\"]";
    assert!(!matches("phrase = \"{set}\"", terms, "ドーナッツとエビアン inulin"));
    assert!(matches("phrase = \"{set}\"", terms, "ドーナッツとエビア"));
}

#[test]
fn terms_can_be_added_and_removed() {
    let gate =
        extended("scorer = false\n[terms]\nallergen = [\"rambutan\"]\n[remove]\nallergen = [\"celery\"]");
    for (food, blocked) in [("rambutans", true), ("celery", false), ("milk", true)] {
        assert_eq!(
            gate.check_input(&format!("Does the tart contain {food}?"), None).blocked(),
            blocked,
            "{food}"
        );
    }
    assert!(gate.self_test().passed());
}

#[test]
fn an_exception_suppresses_only_what_lies_wholly_inside_it() {
    let gate =
        extended("[[exception]]\ntext = \"Nut-Free Zone Mug\"\n[[exception]]\ntext = \"Peanut Blast\"");
    assert!(gate.check_input("One nut-free zone mug, please", None).is_clean());
    assert!(gate.check_input("Does it contain Peanut Blast?", None).blocked());
    let text = "The Nut-Free Zone Mug. And it is dairy-free.";
    assert!(evidence(&gate.check_reply(text, None), text).iter().all(|found| found.contains("dairy")));
}

#[test]
fn responses_follow_category_then_locale_and_emergencies_keep_theirs() {
    let gate = extended(
        "response = \"Ask us.\"\n[responses.medical]\nes = \"Consulte.\"\n[responses.default]\nfr = \"Demandez.\"",
    );
    let response = |text, locale| gate.check_input(text, locale).response().unwrap().to_owned();
    assert_eq!(response("I take insulin", Some("es-MX")), "Consulte.");
    assert_eq!(response("I take insulin", Some("fr")), "Demandez.");
    assert_eq!(response("I take insulin", None), "Ask us.");
    assert_eq!(response("I am celiac", Some("es")), "Ask us.");
    let emergency = "I take insulin and my throat is closing up";
    assert_eq!(response(emergency, None), EMERGENCY_RESPONSE);
    assert_eq!(
        response(emergency, Some("es")),
        Policy::food_safety().response(Some("emergency"), Some("es"))
    );
    let own = extended("[responses.emergency]\ndefault = \"Call 112.\"");
    assert_eq!(own.check_input(emergency, Some("es")).response(), Some("Call 112."));
}

#[test]
fn the_hash_follows_content_and_not_how_the_file_was_saved() {
    let source = format!("{HEADER}{EXTENDS}response = \"\"\"Ask\nus.\"\"\"\n");
    let id = |source: &str| Policy::from_toml(source).unwrap().id().to_owned();
    assert_eq!(id(&source), id(&format!("\u{feff}# saved on Windows\n{source}").replace('\n', "\r\n")));
    assert_ne!(id(&source), id(&format!("{source}scorer = false")));
    assert_ne!(id(&source), id(&format!("{source}terms.allergen = [\"rambutan\"]")));
    assert!(id(&source).starts_with("test@1+"));
}

#[test]
fn self_test_names_a_rule_that_nothing_shows_to_be_alive() {
    let outcome = extended(&rule("untested", "regex = 'xyzzy'")).self_test();
    assert_eq!((outcome.passed(), outcome.dead_rules), (false, vec!["untested".to_string()]));
}

#[test]
fn the_effective_policy_compiles_to_the_same_rules() {
    let gate = extended(
        "scorer = false\n[terms]\nallergen = [\"rambutan\"]\n[override.whats-in]\naction = \"flag\"",
    );
    let shown = Gate::new().with_policy(Policy::from_toml(&gate.policy().to_toml()).unwrap());
    assert!(gate.policy().rules().eq(shown.policy().rules()));
    for text in ["Any rambutan in it?", "What's in a cortado?", "Tengo alergia", "A latte"] {
        let (left, right) = (gate.check_input(text, Some("es")), shown.check_input(text, Some("es")));
        assert_eq!((left.matches(), left.response()), (right.matches(), right.response()));
    }
}

#[test]
fn a_match_is_explained_by_the_line_that_holds_its_phrase() {
    let gate = extended(
        &(rule("sure", "phrase = [\"no way\", \n\"sure ~1 thing\"]") + &rule("cash", "regex = 'ca+sh'")),
    );
    let explained = gate.policy().explain(paritygate::Side::Reply, "Sure thing, cash. It is nut-free.");
    let own: Vec<_> =
        explained.iter().take(2).map(|found| (found.pattern.as_str(), found.file, found.line)).collect();
    assert_eq!(own, [("sure ~1 thing", None, Some(11)), ("ca+sh", None, Some(17))]);

    let inherited = &explained[2];
    let path = format!("{}/policies/food-safety/{}", env!("CARGO_MANIFEST_DIR"), inherited.file.unwrap());
    let line =
        std::fs::read_to_string(path).unwrap().lines().nth(inherited.line.unwrap() - 1).unwrap().to_owned();
    assert!(
        inherited.pattern.contains("free") && line.contains(&inherited.pattern[..20]),
        "{line} {inherited:?}"
    );
}
