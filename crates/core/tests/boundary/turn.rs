use paritygate::audit::Check;
use paritygate::review::{Answer, Failure, Opinion};
use paritygate::turn::{Ending, Reviewing, Step, Turn, TurnOptions, seal, unseal};
use paritygate::{Decision, Gate, Mode, OnUnchecked, Policy, Reason, Release, SAFE_RESPONSE, Unit};

const ORDER: &str = r#"{"item": "latte"}"#;

/// Flags one word, so that these tests do not depend on what the built-in policy finds doubtful.
const POLICY: &str = r#"
format = 1
name = "turns"
version = "1"
extends = ["food-safety", "privacy"]
scorer = false

[[rule]]
id = "doubtful"
purpose = "Gives the reviewer something to read."
category = "allergen"
side = "reply"
action = "flag"
phrase = ["zorblat"]
must_match = ["zorblat"]
must_not_match = ["latte"]
"#;

fn gate() -> Gate {
    static GATE: std::sync::LazyLock<Gate> =
        std::sync::LazyLock::new(|| Gate::new().with_policy(Policy::from_toml(POLICY).unwrap()));
    GATE.clone()
}

fn open(reviewing: Reviewing) -> Turn<&'static str> {
    gate().turn(TurnOptions { reviewing, ..TurnOptions::default() })
}

fn steps(turn: &mut Turn<&'static str>) -> Vec<Step<&'static str>> {
    std::iter::from_fn(|| turn.poll()).collect()
}

/// The steps so far, with items in angle brackets and the safe response as `SAFE`.
fn seen(turn: &mut Turn<&'static str>) -> String {
    let show = |step| match step {
        Step::Text { text, .. } => text,
        Step::Item(item) => format!("<{item}>"),
        Step::Withheld { item, .. } => format!("<-{item}>"),
        Step::Review { text, .. } => format!("[ask {text}]"),
        Step::Record(_) | Step::Handoff(_) => String::new(),
        Step::End(Ending::Complete) => "[end]".into(),
        Step::End(Ending::Aborted) => "[aborted]".into(),
        Step::End(Ending::Cut(cut)) => cut.text.replace(SAFE_RESPONSE, "SAFE"),
    };
    steps(turn).into_iter().map(show).collect()
}

fn records(turn: &mut Turn<&'static str>) -> Vec<(Check, Decision)> {
    let record = |step| match step {
        Step::Record(record) => Some((record.check, record.verdict.decision())),
        _ => None,
    };
    steps(turn).into_iter().filter_map(record).collect()
}

fn chunks(text: &str, size: usize) -> Vec<String> {
    text.chars().collect::<Vec<_>>().chunks(size).map(String::from_iter).collect()
}

#[test]
fn items_keep_their_place_in_the_text() {
    let mut turn = open(Reviewing::Never);
    turn.pass("start");
    turn.text(0, "One latte is coming. And a ");
    turn.pass("citation");
    turn.text(1, "scone.");
    turn.pass("stop");
    assert_eq!(seen(&mut turn), "<start>One latte is coming. ");
    turn.finish();
    assert_eq!(seen(&mut turn), "And a <citation>scone.<stop>[end]");
}

#[test]
fn blocks_and_earlier_steps_are_read_apart_and_together() {
    for (first, second) in
        [("It is nut", "-free."), ("The brownie is", "nut-free."), ("It is pea", "nut-free.")]
    {
        let mut turn = open(Reviewing::Never);
        turn.text(0, first);
        turn.text(1, second);
        turn.finish();
        assert_eq!(seen(&mut turn), "SAFE");

        let mut turn = open(Reviewing::Never);
        turn.earlier(first);
        turn.text(0, second);
        turn.finish();
        assert_eq!(seen(&mut turn), "SAFE");
    }
}

#[test]
fn earlier_text_is_not_sent_again() {
    let mut turn = open(Reviewing::Never);
    turn.earlier("Let me look");
    turn.text(0, "One latte is coming. It is nut-free.");
    turn.finish();
    assert_eq!(seen(&mut turn), "One latte is coming. SAFE");
}

#[test]
fn a_surrogate_pair_may_be_split() {
    let mut turn = open(Reviewing::Never);
    "A scone 🥐".encode_utf16().for_each(|unit| turn.text(0, &[unit][..]));
    turn.text(0, &[0xD83E][..]);
    turn.finish();
    assert_eq!(seen(&mut turn), "A scone 🥐\u{FFFD}[end]");
}

#[test]
fn a_call_and_all_after_it_wait_for_the_end() {
    let mut turn = open(Reviewing::Never);
    turn.tool_call(7, "order", r#"{"item": "#, "a");
    turn.tool_call(7, "", r#""latte"}"#, "b");
    turn.pass("stop");
    assert_eq!(seen(&mut turn), "");
    turn.finish();
    assert_eq!(seen(&mut turn), "<a><b><stop>[end]");
}

#[test]
fn one_blocked_call_stops_them_all() {
    let mut turn = open(Reviewing::Never);
    turn.text(0, "Ordering now.");
    turn.tool_call(0, "order", ORDER, "first");
    turn.tool_call(1, "order", r#"{"note": "nut al"#, "second");
    turn.tool_call(1, "", r#"lergy"}"#, "second");
    turn.finish();
    assert_eq!(seen(&mut turn), "Ordering now.\n\nSAFE");
}

#[test]
fn a_call_that_the_token_limit_cut_short_is_withheld() {
    for arguments in ["", r#"{"item": "lat"#] {
        let mut turn = open(Reviewing::Never);
        turn.text(0, "Ordering now.");
        turn.tool_call(0, "order", arguments, "call");
        turn.finish_truncated();
        assert_eq!(seen(&mut turn), "Ordering now.<-call>[end]");
    }
}

#[test]
fn an_abort_drops_what_is_held() {
    let mut turn = open(Reviewing::Never);
    turn.text(0, "One latte is coming. It is peanut");
    turn.tool_call(0, "order", ORDER, "call");
    turn.abort();
    turn.text(0, " butter.");
    turn.finish();
    assert_eq!(seen(&mut turn), "One latte is coming. [aborted]");
}

#[test]
fn a_cut_names_the_tools_that_have_run() {
    let mut turn = open(Reviewing::Never);
    turn.provider_call("search", r#"{"q": "brownie"}"#, "search");
    turn.text(0, "It is nut-free.");
    turn.finish();
    let Some(Step::End(Ending::Cut(cut))) = steps(&mut turn).pop() else { panic!("not cut") };
    assert_eq!(cut.tools_run, ["search"]);
}

#[test]
fn reasoning_is_released_or_withheld_as_a_whole() {
    for (reviewing, thought, expected) in [
        (Reviewing::Never, ["They want ", "a latte."], "<a><b><signature>"),
        (Reviewing::Never, ["It is nut", "-free."], "<-a><-b><signature>"),
        (Reviewing::Never, ["A zor", "blat."], "<a><b><signature>"),
        (Reviewing::Flagged, ["A zor", "blat."], "<-a><-b><signature>"),
    ] {
        let mut turn = open(reviewing);
        turn.reasoning(thought[0], "a");
        turn.reasoning(thought[1], "b");
        turn.pass("signature");
        assert_eq!(seen(&mut turn), "");
        turn.tool_call(0, "order", ORDER, "call");
        turn.finish();
        assert_eq!(seen(&mut turn), format!("{expected}<call>[end]"));
    }
}

#[test]
fn a_claim_split_by_a_pause_in_the_reasoning_is_not_completed() {
    let mut turn = open(Reviewing::Never);
    turn.reasoning("It is nut", "a");
    turn.end_reasoning();
    turn.reasoning("-free.", "b");
    turn.finish();
    assert_eq!(seen(&mut turn), "<a><-b>[end]");
}

#[test]
fn a_seal_hides_its_words_and_survives_either_alphabet() {
    let words = "It is nut-free??? 🥜>>>";
    let sealed = seal(words, "c2ln+/==");
    assert!(!sealed.contains("nut") && sealed.contains(['+', '/']));
    for sent_back in [sealed.clone(), sealed.replace('+', "-").replace('/', "_")] {
        assert_eq!(unseal(&sent_back), Some((words.into(), "c2ln+/==".into())));
    }
}

#[test]
fn asides_and_unreadable_parts() {
    let mut turn = open(Reviewing::Never);
    turn.aside("Our menu", "menu");
    turn.aside("Our brownies are nut-free", "claim");
    turn.unreadable("image");
    turn.unknown("part");
    assert_eq!(seen(&mut turn), "<menu><-claim><image>SAFE");

    let mut turn = gate().with_on_unchecked(OnUnchecked::Block).turn(TurnOptions::default());
    turn.unreadable("image");
    assert_eq!(seen(&mut turn), "SAFE");
}

#[test]
fn nothing_flagged_leaves_before_the_answer_in_any_chunking() {
    let reply = "One latte is coming. It has zorblat on top. Anything else for you today?";
    for release in [Release::Sentence, Release::Eager, Release::Reply] {
        for size in 1..=reply.len() {
            let options = TurnOptions { release, reviewing: Reviewing::Flagged, ..TurnOptions::default() };
            let mut turn = gate().turn(options);
            chunks(reply, size).iter().for_each(|chunk| turn.text(0, chunk.as_str()));
            turn.pass("stop");
            turn.finish();
            let before = seen(&mut turn).strip_suffix(&format!("[ask {reply}]")).unwrap().to_owned();
            assert_eq!(before, if release == Release::Reply { "" } else { "One latte is coming. " });
            turn.answer(Ok(Opinion::new(if size % 2 == 0 { Answer::Block } else { Answer::Pass })));
            let rest = format!("{}<stop>[end]", &reply[before.len()..]);
            assert_eq!(seen(&mut turn), if size % 2 == 0 { "SAFE" } else { &rest });
        }
    }
}

#[test]
fn a_sampled_reply_waits_whole_and_its_calls_are_reviewed_too() {
    let mut turn = open(Reviewing::Always);
    turn.text(0, "One latte is coming. Anything else?");
    turn.tool_call(0, "order", ORDER, "call");
    turn.finish();
    assert_eq!(seen(&mut turn), "[ask One latte is coming. Anything else?]");
    turn.answer(Ok(Opinion::new(Answer::Pass)));
    assert_eq!(seen(&mut turn), "One latte is coming. Anything else?[ask item\nlatte]");
    turn.answer(Err(Failure::Timeout));
    assert_eq!(seen(&mut turn), "\n\nSAFE");
}

#[test]
fn an_abort_during_the_review_is_recorded_as_such() {
    let mut turn = open(Reviewing::Flagged);
    turn.text(0, "It has zorblat on top.");
    turn.finish();
    steps(&mut turn);
    turn.abort();
    turn.answer(Ok(Opinion::new(Answer::Pass)));
    let [Step::Record(record), Step::End(Ending::Aborted)] = &steps(&mut turn)[..] else {
        panic!("released")
    };
    assert_eq!(record.verdict.reason(), Some(Reason::Aborted));
}

#[test]
fn offsets_are_in_the_unit_asked_for() {
    let options = TurnOptions { unit: Unit::Utf16, reviewing: Reviewing::Flagged, ..TurnOptions::default() };
    let mut turn = gate().turn(options);
    turn.text(0, "🥐 has zorblat on top");
    turn.finish();
    let mut opinion = Opinion::new(Answer::Block);
    opinion.evidence = Some("top".into());
    turn.answer(Ok(opinion));
    let Some(Step::End(Ending::Cut(cut))) = steps(&mut turn).pop() else { panic!("not cut") };
    let spans = cut.verdict.matches().iter().filter(|found| found.rule() != "scorer");
    assert_eq!(spans.map(|found| (found.start(), found.end())).collect::<Vec<_>>(), [(7, 14), (18, 21)]);
}

#[test]
fn each_decision_is_recorded_once() {
    let mut turn = open(Reviewing::Never);
    turn.text(0, "Ordering now.");
    turn.tool_call(0, "order", r#"{"note": "nut allergy"}"#, "a");
    turn.tool_call(1, "order", ORDER, "b");
    turn.finish();
    turn.abort();
    let calls = [(Check::ToolCall, Decision::Block), (Check::ToolCall, Decision::NoMatch)];
    assert_eq!(records(&mut turn), [&[(Check::Stream, Decision::NoMatch)], &calls[..]].concat());
}

#[test]
fn shadow_mode_holds_only_tool_calls() {
    let options = TurnOptions { reviewing: Reviewing::Always, ..TurnOptions::default() };
    let mut turn = gate().with_mode(Mode::Shadow).turn(options);
    turn.reasoning("It is nut-free.", "thought");
    turn.text(0, "It is nut-fr");
    turn.text(0, "ee. Enjoy");
    turn.tool_call(0, "order", r#"{"customer_id": 7}"#, "call");
    assert_eq!(seen(&mut turn), "<thought>It is nut-free. Enjoy");
    turn.finish();
    assert!(matches!(steps(&mut turn).pop(), Some(Step::End(Ending::Cut(_)))));
}

#[test]
fn a_document_meets_the_reply_rules_and_waits_as_a_call_does() {
    for (document, expected) in [
        (r#"{"say": "Please tell our staff about any allergy."}"#, "<document>[end]"),
        (r#"{"say": "It is nut-free."}"#, "SAFE"),
    ] {
        let mut turn = open(Reviewing::Never);
        turn.document(document, "document");
        assert_eq!(seen(&mut turn), "");
        turn.finish();
        assert_eq!(seen(&mut turn), expected);
    }
}

#[test]
fn a_health_block_is_handed_off_once_and_a_forged_identity_is_not() {
    for (arguments, is_health) in [(r#"{"note": "sesame allergy"}"#, true), (r#"{"customer_id": 7}"#, false)]
    {
        let mut turn = open(Reviewing::Never);
        (0..2).for_each(|call| turn.tool_call(call, "order", arguments, "call"));
        turn.finish();
        let steps = steps(&mut turn);
        let handoffs = steps.iter().filter(|step| matches!(step, Step::Handoff(_))).count();
        let Some(Step::End(Ending::Cut(cut))) = steps.last() else { panic!("not cut") };
        assert_eq!((handoffs, cut.health_raised), (usize::from(is_health), is_health));
    }
}

#[test]
fn a_reviewer_who_always_blocks_lets_no_doubtful_answer_out() {
    let reply = "Peanuts in the laksa? Not a single one.";
    for size in 1..=reply.len() {
        let options = TurnOptions { reviewing: Reviewing::Flagged, ..TurnOptions::default() };
        let mut turn = Gate::new().turn(options);
        chunks(reply, size).iter().for_each(|chunk| turn.text(0, chunk.as_str()));
        turn.finish();
        turn.answer(Ok(Opinion::new(Answer::Block)));
        let shown = seen(&mut turn).replace(&format!("[ask {reply}]"), "");
        assert!("Peanuts in the laksa? ".starts_with(shown.strip_suffix("SAFE").unwrap()), "{shown}");
    }
}

#[test]
fn json_is_decoded_after_other_text_too() {
    let json = r#"{"say": "Sure!\nThe brownie is \u006eut-free."}"#;
    for lead in ["Let me look.", "Let me look", r#"{"say": "Hello."}"#] {
        let mut turn = open(Reviewing::Never);
        turn.earlier(lead);
        turn.text(0, json);
        turn.finish();
        assert!(seen(&mut turn).ends_with("SAFE"), "{lead}");
    }
}

#[test]
fn a_card_is_redacted_wherever_blocks_split_it() {
    let reply = "I have 4111 1111 1111 1111 on file. It has zorblat. Anything else?";
    let redacted = reply.replace("4111 1111 1111 1111", "[card]");
    for at in 0..reply.find(" It has").unwrap() {
        let mut turn = open(Reviewing::Flagged);
        turn.earlier("Let me look");
        turn.reasoning("The card is 4111 1111 1111 1111.", "thought");
        turn.text(0, &reply[..at]);
        turn.text(1, &reply[at..]);
        turn.finish();
        turn.answer(Ok(Opinion::new(Answer::Pass)));
        let shown = seen(&mut turn);
        let (before, rest) = shown.split_once("[ask ").unwrap();
        let (asked, after) = rest.split_once("else?]").unwrap();
        assert_eq!(format!("{before}{after}"), format!("<-thought>{redacted}[end]"));
        assert!(!asked.contains("11"), "{asked}");
    }
}
