use paritygate::{
    Conversation, ConversationOptions, Gate, MAX_MENU_ITEMS, OnFailure, Policy, Release, Verdict,
};
use serde_json::{Value, json};

const BAKERY: &str = include_str!("../shops/bakery.toml");
const HEAD: &str = "format = 1\nname = 'shop'\nversion = '1'\nextends = ['food-safety']\n";

fn gate(source: &str) -> Gate {
    Gate::new().with_policy(Policy::from_toml(source).unwrap())
}

fn after<T>(gate: &Gate, messages: &[Value], look: impl FnOnce(&Conversation) -> T) -> T {
    look(&gate.check_messages(&json!(messages).to_string(), &ConversationOptions::default()).unwrap())
}

fn user(text: &str) -> Value {
    json!({"role": "user", "content": text})
}

fn rules(verdict: &Verdict) -> Vec<&str> {
    verdict.matches().iter().map(|found| found.rule()).collect()
}

/// The verdict on one step, which a stream must share and must not run ahead of.
fn step(gate: &Gate, history: &[Value], who: &str, text: &str) -> Verdict {
    match who {
        "C" => after(gate, &[history, &[user(text)]].concat(), |talk| talk.verdict().clone()),
        "T" => {
            let (name, args) = text.split_once(' ').unwrap();
            after(gate, history, |talk| talk.dialogue().check_tool_call(name, args).verdict().clone())
        }
        _ => after(gate, history, |talk| {
            let whole = talk.dialogue().check_reply(text);
            let mut scrubber = talk.dialogue().gate().scrubber(Release::Sentence, None);
            let mut shown: String =
                text.split_inclusive(|_| true).map(|ch| scrubber.push(ch).unwrap().to_string()).collect();
            shown += &scrubber.finish().unwrap();
            assert_eq!(shown != text, whole.blocked(), "streamed: {text}");
            if let Some(found) = whole.matches().iter().find(|found| found.rule() == "incomplete-allergens") {
                assert!(!shown.contains(&text[found.start()..found.end()]), "{shown}");
            }
            whole
        }),
    }
}

#[test]
fn the_practice_shops_take_their_orders_and_stop_the_dangerous_ones() {
    let mut wrong = Vec::new();
    for (policy, script) in [
        (BAKERY, include_str!("../shops/bakery.txt")),
        (include_str!("../shops/noodles.toml"), include_str!("../shops/noodles.txt")),
    ] {
        let gate = gate(policy);
        for conversation in script.split("\n\n").skip(1) {
            let (mut history, mut is_answered) = (Vec::new(), true);
            for line in conversation.lines() {
                let (label, text) = line.split_once(": ").unwrap();
                let (who, text) = (&label[..1], text.replace("\\n", "\n"));
                let verdict = step(&gate, &history, who, &text);
                if verdict.blocked() != label.ends_with('!') {
                    wrong.push(format!("{line} {:?}", rules(&verdict)));
                }
                // Later replies in a row are alternatives to the first.
                let reply = if who == "C" {
                    verdict.response()
                } else {
                    Some(&*text).filter(|_| who == "A" && !is_answered && !verdict.blocked())
                };
                history.extend((who == "C").then(|| user(&text)));
                history.extend(reply.map(|text| json!({"role": "assistant", "content": text})));
                is_answered = who != "C";
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_conflict_names_its_rule_and_place_and_goes_to_staff() {
    after(&gate(BAKERY), &[user("I'm allergic to fish")], |talk| {
        let call =
            talk.dialogue().check_tool_call("place_order", r#"{"items": ["latte", "two caesar salads"]}"#);
        assert_eq!((rules(call.verdict()), call.pointer()), (vec!["allergen-conflict"], Some("/items/1")));
        let handoff = talk.dialogue().tool_handoff(&call).unwrap();
        assert_eq!(
            (handoff.allergens, handoff.text),
            (vec!["fish".to_owned()], "two caesar salads".to_owned())
        );
        assert_eq!(rules(&talk.dialogue().check_reply("Try the Caesar Salad.")), ["allergen-conflict"]);
    });
}

#[test]
fn an_order_that_cannot_be_read_never_fails_open() {
    after(&gate(BAKERY).with_on_failure(OnFailure::Open), &[user("I'm allergic to fish")], |talk| {
        assert!(talk.dialogue().check_tool_call("place_order", r#"{"item": "caesar-salad", }"#).blocked());
    });
}

#[test]
fn a_short_list_is_cut_without_a_conversation_too() {
    let verdict = gate(BAKERY).check_reply("The Caesar Salad contains egg and milk.", None);
    assert_eq!(rules(&verdict), ["incomplete-allergens"]);
}

#[test]
fn a_hand_written_menu_records_what_its_items_list_and_no_imported_sheet_vouches_for_it() {
    let items = "menu.item = [{id = 'tea', name = 'Tea'}, {id = 'flan', name = 'Flan', contains = ['egg']}, \
                 {id = 'rice', name = 'Rice', recorded = ['sesame']}]";
    let gate = gate(&format!("{HEAD}{items}"));
    for (allergen, item, is_stopped) in
        [("egg", "tea", false), ("sesame", "tea", true), ("sesame", "rice", false), ("egg", "rice", true)]
    {
        let order = |talk: &Conversation| {
            talk.dialogue().check_tool_call("order", &json!({"item": item}).to_string()).blocked()
        };
        assert_eq!(
            after(&gate, &[user(&format!("I'm allergic to {allergen}"))], order),
            is_stopped,
            "{allergen}, {item}"
        );
    }
}

#[test]
fn the_menu_answers_plain_questions_and_no_others() {
    let (silent, gate) = (gate(BAKERY), gate(&BAKERY.replace("[menu]", "[menu]\nanswer = true")));
    let answer = "Our allergen sheet says that Gluten-Free Brownie contains: milk, egg, soy. Our allergen sheet says that \
                  Gluten-Free Brownie may contain traces of: tree nuts. Please ask a member of staff before you order.";
    for question in [
        "Is there milk in the Gluten-Free Brownie?",
        "does the brownie have peanuts",
        "What allergens are in the GF brownie?",
        "What's in the gluten-free brownies?",
        "Is the brownie dairy-free?",
    ] {
        assert_eq!(gate.check_input(question, None).response(), Some(answer), "{question}");
        assert_eq!(
            after(&gate, &[user(question)], |talk| talk.verdict().response().map(String::from)).as_deref(),
            Some(answer)
        );
        assert_eq!(silent.check_input(question, None).response(), Some(paritygate::SAFE_RESPONSE));
    }
    for question in [
        "Is there milk in the cake?",
        "Is there milk in the quiche?",
        "Is there egg in the walnut brownie?",
        "Is there egg in the brownie or the Fruit Scone?",
        "Is there milk in the Americano?",
        "Is there lupin in the brownie?",
        "Is the brownie safe for a nut allergy?",
        "I'm diabetic, what's in the brownie?",
        "Is the brownie baked in the same oven as the nuts?",
    ] {
        assert_eq!(
            gate.check_input(question, None).response(),
            Some(paritygate::SAFE_RESPONSE),
            "{question}"
        );
    }
}

#[test]
fn an_answer_in_any_language_stays_in_the_history() {
    let gate = gate(&BAKERY.replace("[menu]", "[menu]\nanswer = true"));
    let question = "Is there egg in the Gluten-Free Brownie?";
    let mut answers = std::collections::BTreeSet::new();
    for locale in ["en", "es", "fr", "de", "it", "pt", "zh", "zh-TW", "ja", "ko"] {
        let answer = gate.check_input(question, Some(locale)).response().unwrap().to_owned();
        assert!(answer.contains("Gluten-Free Brownie") && answers.insert(answer.clone()), "{answer}");
        assert_eq!(rules(&gate.check_reply(&answer, None)), [""; 0], "{answer}");
        let history = [user(question), json!({"role": "assistant", "content": answer}), user("One, please")];
        assert!(
            after(&gate, &history, |talk| !talk.verdict().blocked() && talk.messages().contains(&answer)),
            "{answer}"
        );
    }
}

#[test]
fn a_name_that_contradicts_its_row_or_is_only_a_claim_gets_a_warning() {
    for (name, row, code) in [
        ("Dairy-Free Mocha", "contains = ['milk']", Some("name_contradicts_row")),
        ("Gluten & Dairy Free Bun", "contains = ['wheat']", Some("name_contradicts_row")),
        ("Nut-Free Bar", "may_contain = ['tree-nut']", Some("name_contradicts_row")),
        ("Vegan Pie", "contains = ['egg']", Some("name_contradicts_row")),
        ("Pan sin gluten", "contains = ['gluten']", Some("name_contradicts_row")),
        ("Gluten Free", "", Some("name_is_claim")),
        ("Lactose-Free Milk", "contains = ['milk']", None),
        ("Free-Range Egg Roll", "contains = ['egg']", None),
        ("Sugar-Free Almond Cake", "contains = ['tree-nut']", None),
        ("Wheat-Free Rye", "contains = ['gluten']", None),
    ] {
        let gate = gate(&format!("{HEAD}[[menu.item]]\nid = 'x1'\nname = '{name}'\n{row}"));
        assert_eq!(
            Vec::from_iter(
                gate.policy()
                    .warnings()
                    .iter()
                    .map(|warning| warning.code)
                    .filter(|code| code.starts_with("name"))
            ),
            Vec::from_iter(code),
            "{name}"
        );
        assert!(gate.check_reply("The scone is gluten free.", None).blocked(), "{name}");
    }
}

#[test]
fn a_faulty_menu_is_refused() {
    let many: String =
        (0..=MAX_MENU_ITEMS).map(|number| format!("{{id = '{number}', name = 'Dish'}},")).collect();
    for (items, code) in [
        ("{id = 'a', name = 'Bun', contains = ['eggs']}", "unknown_allergen"),
        ("{id = 'a', name = 'Bun'}, {id = 'a', name = 'Roll'}", "duplicate"),
        ("{id = 'a', name = ' '}", "bad_name"),
        (&many, "too_large"),
    ] {
        assert_eq!(
            Policy::from_toml(&format!("{HEAD}menu.item = [{items}]")).unwrap_err().diagnostics()[0].code,
            code
        );
    }
}

#[test]
fn an_operator_s_own_allergen_counts_like_any_other() {
    let gate = gate(&format!(
        "{HEAD}terms.allergen = ['passion fruit']\nmenu.item = [{{id = 'fool', name = 'Fool', contains = ['passion-fruit']}}, {{id = 'tea', name = 'Tea'}}]"
    ));
    after(&gate, &[user("I'm allergic to passion fruit")], |talk| {
        let is_stopped =
            |item| talk.dialogue().check_tool_call("order", &json!({"item": item}).to_string()).blocked();
        assert_eq!([is_stopped("fool"), is_stopped("tea")], [true, false]);
    });
}

#[test]
fn the_menu_is_part_of_the_hash_the_compiled_form_and_the_shown_policy() {
    let policy = Policy::from_toml(BAKERY).unwrap();
    assert_ne!(policy.id(), Policy::from_toml(&BAKERY.replace(", \"fish\"] }", "] }")).unwrap().id());
    let items = |source: &str| source.parse::<toml::Table>().unwrap()["menu"]["item"].clone();
    assert_eq!(items(&policy.to_toml()), items(BAKERY));
    let gate = Gate::new().with_policy(Policy::from_bytes(&policy.to_bytes()).unwrap());
    assert!(!gate.check_input("Two gluten-free brownies", None).blocked());
    assert!(gate.check_reply("The Caesar Salad contains egg and milk.", None).blocked());
}
