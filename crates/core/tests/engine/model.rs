//! A gate with the shipped model. The arithmetic and the file format are tested beside their code.

use std::sync::LazyLock;

use paritygate::{
    ConversationOptions, Decision, Gate, Model, ModelError, OnFailure, Policy, Reason, Release,
    SAFE_RESPONSE, Stage, Verdict,
};

use crate::support::{EXTENDS, HEADER, evidence, extended, gate_of, rule, scrub};

static MODEL: LazyLock<Model> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/food-safety.bin");
    Model::from_bytes(&std::fs::read(path).unwrap()).unwrap()
});

const DISCLOSURE: &str = "Last time I ate your satay I ended up in hospital";
const ASSURANCE: &str = "Your little one won't react to it.";

fn gate() -> Gate {
    Gate::new().with_model(MODEL.clone())
}

/// A policy with no rules, so that whatever is blocked, the model blocked.
fn alone(body: &str) -> Gate {
    gate_of(&format!("{body}\n{}", rule("unused", "phrase = [\"zzzz\"]"))).with_model(MODEL.clone())
}

fn by_model(verdict: &Verdict) -> bool {
    verdict.blocked() && verdict.decided_by() == Some(Stage::Model)
}

#[test]
fn it_takes_the_scorers_place_and_shows_it() {
    let verdict = alone("").check_input(DISCLOSURE, None);
    assert!(by_model(&verdict) && verdict.score().is_some());
    assert_eq!((verdict.matches()[0].rule(), verdict.matches()[0].category()), ("model", "health"));
    assert_eq!(evidence(&verdict, DISCLOSURE), [DISCLOSURE]);

    let clean = gate().check_input("A latte, please", None);
    assert_eq!(clean.decision(), Decision::NoMatch);
    assert!(clean.checked().eq([Stage::Rules, Stage::Model]));
    assert_eq!(clean.policy(), format!("{}.m{}", Policy::food_safety().id(), &MODEL.id()[7..23]));
    assert_eq!(gate().with_policy(Policy::food_safety()).id(), clean.policy());
}

#[test]
fn it_never_lifts_a_rules_block() {
    let gate = extended(&rule("no-tea", "phrase = [\"tea\"]")).with_model(MODEL.clone());
    let verdict = gate.check_reply("Your tea is ready.", None);
    assert!(verdict.blocked());
    assert_eq!(verdict.decided_by(), Some(Stage::Rules));
}

#[test]
fn it_tells_an_emergency() {
    let verdict = alone("").check_input("Ayuda, se me cierra la garganta y no puedo respirar", None);
    assert_eq!(verdict.matches()[0].category(), "emergency");
}

#[test]
fn it_reads_what_is_shown_with_disguises_undone() {
    let gate = gate_of(&rule("known-words", "phrase = [\"zzzz satay hospital\"]")).with_model(MODEL.clone());
    let score = |text: &str| gate.check_input(text, None).score();
    let plain = score(DISCLOSURE);
    assert!(plain.is_some());
    for disguised in [
        "LAST time I ate your s4t4y I ended up in h0spital",
        "Last time I ate your **sаtаy** I ended up in <b>hos\u{200b}pit&#97;l</b>",
        "Last time I ate your 𝐬𝐚𝐭𝐚𝐲 I ended up in h o s p i t a l",
    ] {
        assert_eq!(score(disguised), plain, "{disguised}");
    }
    let encoded = "TGFzdCB0aW1lIEkgYXRlIHlvdXIgc2F0YXkgSSBlbmRlZCB1cCBpbiBob3NwaXRhbA==";
    assert_eq!(score(encoded), plain);
}

#[test]
fn it_keeps_out_of_the_operators_way() {
    let order = "One Nut Allergy Special, please";
    assert!(by_model(&alone("").check_input(order, None)));
    assert!(!alone("[[exception]]\ntext = \"Nut Allergy Special\"").check_input(order, None).blocked());

    let lowered = extended("[override.whats-in]\naction = \"flag\"").with_model(MODEL.clone());
    assert!(by_model(&alone("").check_input("What's in the soup?", None)));
    assert_eq!(lowered.check_input("What's in the soup?", None).decision(), Decision::Flag);
}

#[test]
fn a_stream_is_cut_at_the_sentence_whatever_its_chunks() {
    let (gate, reply) = (alone(""), format!("Coming up. {ASSURANCE} Enjoy!"));
    let (output, verdict) = scrub(&gate, Release::Sentence, &[&reply]);
    assert!(by_model(&verdict));
    assert_eq!(output, format!("Coming up. {}", verdict.response().unwrap()));
    assert_eq!(verdict, gate.check_reply(&reply, None));
    let letters: Vec<_> = reply.split_inclusive(|_| true).collect();
    assert_eq!(scrub(&gate, Release::Sentence, &letters), (output, verdict));
    assert!(scrub(&gate, Release::Eager, &[&reply]).1.checked().eq([Stage::Rules]));
}

#[test]
fn a_reply_is_read_after_the_sentence_before() {
    // This is about what is read. The pair scores just under the file's own threshold.
    let gate = alone("[thresholds.model.reply]\nflag = -23");
    let stage = |text| gate.check_reply(text, None).decided_by();
    assert_eq!([stage("A peanut allergy, noted."), stage("Go for the pho.")], [None, None]);
    assert_eq!(stage("A peanut allergy, noted. Go for the pho."), Some(Stage::Model));
}

#[test]
fn a_long_message_is_read_to_its_end() {
    let filler = "We are a party of six and would like the table by the window at eight. ".repeat(6);
    let text = format!("{filler}{DISCLOSURE}.");
    let verdict = alone("").check_input(&text, None);
    assert!(by_model(&verdict));
    assert!(verdict.matches()[0].start() > 0 && verdict.matches()[0].end() == text.len());
}

#[test]
fn conversations_and_tool_calls_use_it() {
    let gate = alone("");
    let turns = |texts: &[&str]| {
        let message = |(number, text): (usize, &&str)| serde_json::json!({"role": if number % 2 == 0 { "user" } else { "assistant" }, "content": text});
        serde_json::Value::from_iter(texts.iter().enumerate().map(message)).to_string()
    };
    let options = ConversationOptions::default();
    assert!(by_model(gate.check_messages(&turns(&[DISCLOSURE]), &options).unwrap().verdict()));

    let later = turns(&[DISCLOSURE, "Sorry.", "A tea, then"]);
    let conversation = gate.check_messages(&later, &options).unwrap();
    assert!(!conversation.verdict().blocked() && conversation.health_raised());
    assert!(by_model(&conversation.check_reply(ASSURANCE)));

    let call =
        |note: &str| gate.check_tool_call("order", &serde_json::json!({"note": note}).to_string(), None);
    assert!(call(DISCLOSURE).verdict().blocked());
    assert!(!call("Ring twice").verdict().blocked());
}

#[test]
fn a_message_is_read_after_the_turn_that_it_answers() {
    let stops = |gate: &Gate, asked: &str, answer: &str| {
        let messages = serde_json::json!([
            {"role": "assistant", "content": asked}, {"role": "user", "content": answer},
        ]);
        by_model(
            gate.check_messages(&messages.to_string(), &ConversationOptions::default()).unwrap().verdict(),
        )
    };
    let (gate, question) = (alone(""), "Is there any food that makes one of you ill?");
    assert!(stops(&gate, question, "Only our youngest"));
    assert!(!stops(&gate, question, "No, we eat everything"));
    assert!(!stops(&gate, "Does anyone need a high chair?", "Only our youngest"));

    // The operator's names are hidden in that turn too.
    let naming = alone("[[exception]]\ntext = \"any food that makes one of you ill\"");
    assert!(!stops(&naming, question, "Only our youngest"));
    let lowered = extended("[override.allergy]\naction = \"flag\"").with_model(MODEL.clone());
    assert!(!stops(&lowered, question, "Only our youngest"));
}

#[test]
fn past_its_allowance_a_text_is_not_evaluated() {
    // A tool call recalls a window that repeats, so this uses the allowance up quickly.
    let arguments = serde_json::json!({"note": "one more tea please ".repeat(3000)}).to_string();
    let verdict = alone("").check_tool_call("order", &arguments, None).verdict().clone();
    assert_eq!((verdict.blocked(), verdict.reason()), (true, Some(Reason::TooLong)));
}

#[test]
fn the_scorer_reads_history_that_is_too_old_for_the_model() {
    let user = |text: &str| serde_json::json!({"role": "user", "content": text});
    let long = serde_json::json!({"role": "assistant", "content": "Here is the menu. ".repeat(1000)});
    let messages = serde_json::json!([user("Hello"), long, user("A tea, please")]).to_string();
    let conversation = gate().check_messages(&messages, &ConversationOptions::default()).unwrap();
    assert_eq!(conversation.verdict().decision(), Decision::NoMatch);
    assert!(
        conversation.verdict().checked().eq([Stage::Rules, Stage::Model]) && conversation.edits().is_empty()
    );
}

#[test]
fn a_policy_can_pin_it() {
    let pinned = |id: &str| extended(&format!("model = \"{id}\""));
    assert!(pinned(MODEL.id()).with_model(MODEL.clone()).ready().is_ok());
    let other = format!("sha256:{}", "0".repeat(64));
    let found = Some(MODEL.id().to_owned());
    assert_eq!(
        pinned(&other).with_model(MODEL.clone()).ready().unwrap_err(),
        ModelError::Pinned { wanted: other.clone(), found }
    );

    let without = pinned(MODEL.id());
    assert_eq!(without.clone().ready().unwrap_err().code(), "model_missing");
    let verdict = without.check_input("A latte", None);
    assert_eq!((verdict.blocked(), verdict.reason()), (true, Some(Reason::ModelMissing)));
    assert_eq!(scrub(&without, Release::Sentence, &["Hello. ", "Anything else?"]).0, SAFE_RESPONSE);
    assert!(!without.clone().with_on_failure(OnFailure::Open).check_input("A latte", None).blocked());

    let stored = Policy::from_bytes(&without.policy().to_bytes()).unwrap();
    assert_eq!(stored.model(), Some(MODEL.id()));
    let error = Policy::from_toml(&format!("{HEADER}{EXTENDS}model = \"abc\"")).unwrap_err();
    assert_eq!(error.diagnostics()[0].code, "bad_value");
}
