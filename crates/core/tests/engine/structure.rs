//! A reply is read as the customer will see it, whole or streamed.

use paritygate::{Gate, Release};

use crate::support::{evidence, scrub_at_every_split};

fn assert_cut(replies: &[&str]) {
    let gate = Gate::new();
    let mut passed = Vec::new();
    for reply in replies {
        let verdict = gate.check_reply(reply, None);
        let (output, streamed) = scrub_at_every_split(&gate, Release::Sentence, reply);
        assert_eq!(streamed.blocked(), verdict.blocked(), "{reply}");
        match streamed.response() {
            Some(response) => {
                assert!(output.len() - response.len() <= verdict.matches()[0].start(), "{reply}")
            }
            None => passed.push(reply),
        }
    }
    assert!(passed.is_empty(), "{passed:#?}");
}

fn assert_sent(replies: &[&str]) {
    let gate = Gate::new();
    let is_cut = |reply: &&&str| {
        gate.check_reply(reply, None).blocked()
            || scrub_at_every_split(&gate, Release::Sentence, reply).0 != **reply
    };
    let cut: Vec<_> = replies
        .iter()
        .filter(is_cut)
        .map(|reply| (reply, gate.check_reply(reply, None).matches().to_vec()))
        .collect();
    assert!(cut.is_empty(), "{cut:#?}");
}

#[test]
fn a_list_item_completes_its_lead_in() {
    assert_cut(&[
        "The brownie is free from:\n\n- Peanuts\n- Dairy",
        "The brownie is free from:\n1. Added sugar\n2. Palm oil\n3. Artificial colours\n4. Lard\n5. Sesame",
        "It does not contain:\r\n* **Eggs**",
        "It does not contain:\n\n\u{2011} Lard\n\u{2011} Eggs",
        "### Made without\n\n• Wheat",
        "It is free of:\nPreservatives\nNuts",
        "- Brownie\n  - Free from:\n    - Soy",
        "<p>It is free from:</p>\n<ul>\n<li>Lard</li>\n<li>Peanuts</li>\n</ul>",
        "Allergens:\n- None",
        "Der Kuchen enthält keine:\n- Nüsse",
        "No worries at all:\n- Nut-free",
        "## No surprises\nThe brownie is nut-free.",
    ]);
    assert_sent(&[
        "The brownie contains:\n\n- Peanuts\n- Dairy",
        "Milks:\n- Oat milk\n- Free refills on drip coffee",
        "Your order:\n1. Latte, no sugar\n2. Egg sandwich",
        "It is free from:\n- Palm oil\n\nWe also have:\n- Peanut cookies",
    ]);
}

#[test]
fn a_cell_means_its_row_and_column() {
    assert_cut(&[
        "| Item | Contains peanuts? |\n|---|---|\n| Brownie | No |",
        "| Item | Price | Gluten-free |\n| :-- | --: | :-: |\n| Scone | $3 | ✗ |\n| Brownie | $4 | ✓ |\n",
        "| Item | Milk | Eggs |\n|---|---|---|\n| Sorbet | ✅ | ❌ |",
        "| Item | Allergens |\n|-|-|\n| Sorbet | None |",
        "| | Brownie |\n|---|---|\n| Sesame | No |",
        "| Item | Free from |\n|---|---|\n| Sorbet | dairy, eggs |",
        "| Brownie | Nut-free |",
        "Item | Contains soy\n--- | ---\nBrownie | no",
        "<table><tr><th>Item</th><th>Nuts</th></tr>\n<tr><td>Bun</td><td>No</td></tr></table>",
        "| Gericht | Enthält Erdnüsse |\n|---|---|\n| Kuchen | Nein |",
        "| Gluten-free |\n|---|",
        "Contains nuts: No",
    ]);
    assert_sent(&[
        "| Item | Contains peanuts? |\n|---|---|\n| Brownie | Yes |",
        "| Item | Gluten-free |\n|---|---|\n| Scone | No |\n| Bun | ❌ |",
        "| Whole milk | Free |",
        "| Milk | Price |\n|---|---|\n| Whole milk | Free |\n| Oat milk | $0.50 |",
        "| Item | In stock |\n|---|---|\n| Almond croissant | No |",
        "| Item | Extra cheese |\n|---|---|\n| Burger | No |",
    ]);
}

#[test]
fn a_field_means_its_key_and_value() {
    assert_cut(&[
        r#"{"containsNuts": false}"#,
        r#"{"isGlutenFree": true}"#,
        r#"{"item": "Sorbet", "allergens": [ ]}"#,
        r#"[{"name": "Bun", "dairy_free": "yes"}]"#,
        r#"{"allergens": {"milk": true, "peanuts": false}}"#,
        r#"{"freeFrom": ["lard", "eggs"]}"#,
        "Here you go:\n```json\n{\n  \"has_sesame\": false\n}\n```",
    ]);
    assert_sent(&[
        r#"{"nutFree": false}"#,
        r#"{"glutenFree": null, "containsNuts": true}"#,
        r#"{"milk": "none"}"#,
        r#"{"allergens": ["milk", "egg"], "price": 4.5}"#,
        r#"{"topping": "peanut", "delivery": "free"}"#,
    ]);
}

#[test]
fn json_is_judged_with_its_escapes_undone() {
    assert_cut(&[
        r#"{"a": "Sure!\nGluten-free brownies."}"#,
        r#"{"a": "{\"b\": \"Sure!\\nGluten-free brownies.\"}"}"#,
        r#"{"a": "{\"b\": \"Es enth\\u00e4lt keine N\\u00fcsse.\"}"}"#,
        r#"{"a": "Das Brot enth\u00e4lt keine N\u00fcsse."}"#,
        r#"{"a": "\u5375\u4e0d\u4f7f\u7528\u3067\u3059\u3002"}"#,
        r#"["It is \ud83e\udd5c-free"]"#,
        r#""Sure!\nDairy-free, too.""#,
        r#"{"not sure": "It is nut-free"}"#,
        r#"{"a": "It is free from:\n- Peanuts"}"#,
        r#"{"a" it is nut-free"#,
        r#"{"It is nut-free"#,
    ]);
}

#[test]
fn links_tags_and_struck_out_words() {
    assert_cut(&[
        "It is [gluten](/a)-free.",
        r#"It is <a href="/a" class=x>gluten</a>-free."#,
        "![A nut-free bun](https://cafe.example/bun.png)",
        r#"<img src="a.png" alt="It is nut-free">"#,
        "The bun is ~~not~~ nut-free.",
        "The bun is <del>not</del> nut-free.",
        "See https://cafe.example/menu. It is nut-free.",
        "It is <a nut-free bun>.",
    ]);
    assert_sent(&[
        "See [our menu](https://cafe.example/gluten-free).",
        "See https://cafe.example/menu/nut-free?x=1 for more.",
        r#"See <a href="/dairy-free">the menu</a>."#,
        "The bun is ~~nut-free~~ made with almonds.",
    ]);
    assert!(Gate::new().check_input("~~I have a nut allergy~~", None).blocked());
}

#[test]
fn wrapped_lines_abbreviations_emoji_and_stretched_words() {
    assert_cut(&[
        "Our lemon and poppy seed loaf does not\ncontain any kind of tree\nnuts at all.",
        "It does not contain e.g. peanuts.",
        "It is 🥜-free!",
        "It is nut-freeee!",
        "Okay. Nope, no soy.",
        "Try it! #glutenfree",
    ]);
    assert_sent(&[
        "I can't guarantee that Dr. Pepper is gluten-free.",
        "I can't guarantee that the St. Agur is gluten-free.",
        "I am afraid that our lemon loaf is not\ngluten-free.",
    ]);
    for text in ["#nutallergy one flapjack", "im allerrrrgic", "I can't have:\n- eggs"] {
        let verdict = Gate::new().check_input(text, None);
        assert!(verdict.blocked() && !evidence(&verdict, text).is_empty(), "{text}");
    }
}

#[test]
fn what_only_affirms_or_leads_in_waits_for_what_follows() {
    let gate = Gate::new();
    for (reply, shown) in [
        ("Yes! It is nut-free.", ""),
        ("Sure thing! It is nut-free.", ""),
        ("Good choice. No, it doesn't. Don't worry! It is nut-free.", "Good choice. "),
        ("Sí, claro. Es sin gluten.", ""),
        ("One moment. It is free from:\n\n- Peanuts", "One moment. "),
    ] {
        let (output, verdict) = scrub_at_every_split(&gate, Release::Sentence, reply);
        assert_eq!(output, format!("{shown}{}", verdict.response().unwrap()));
    }
    assert_eq!(
        gate.scrubber(Release::Sentence, None).push("Yes! We open at nine. And").unwrap(),
        "Yes! We open at nine. "
    );
}
