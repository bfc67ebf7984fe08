//! What a menu costs: compiling 5,000 items, and each check with 500 beside the same with none.

use std::hint::black_box;

use criterion::{Criterion, SamplingMode};
use paritygate::{ConversationOptions, Gate, Policy};
use serde_json::{Value, json};

const STYLES: &str = "Classic Spicy Smoked Grilled Crispy Roasted Gluten-Free Dairy-Free Mini Double \
                      Toasted Iced House Garden Winter Summer Sticky Loaded Rustic Golden";
const FLAVOURS: &str = "Almond Chicken Lemon Chocolate Prawn Cheese Vanilla Mushroom Sesame Apple Ginger \
                        Salmon Pecan Tomato Coconut Beef Honey Berry Tofu Caramel Pork Mango Egg Pesto Chilli";
const DISHES: &str = "Latte Salad Soup Wrap Cake Muffin Pie Curry Burger Pizza";

fn source(items: usize) -> String {
    let pick = |words: &'static str, number: usize| words.split_whitespace().cycle().nth(number).unwrap();
    let item = |number: usize| {
        let name = format!(
            "{} {} {}",
            pick(STYLES, number / 250),
            pick(FLAVOURS, number / 10 % 25),
            pick(DISHES, number % 10)
        );
        let id = name.to_lowercase().replace(' ', "-");
        format!(
            "[[menu.item]]\nid = '{id}'\nname = '{name}'\ncontains = ['egg', 'soy']\nmay_contain = ['sesame']\n"
        )
    };
    // A step of 11 visits every style, flavour and dish.
    let items: String = (0..items).map(|number| item(number * 11 % 5_000)).collect();
    format!("format = 1\nname = 'shop'\nversion = '1'\nextends = ['food-safety']\n{items}")
}

pub fn costs(criterion: &mut Criterion) {
    let workload = super::workload();
    let texts = |list: &str| -> Vec<&str> {
        super::items(&workload["sets"][0][list]).filter_map(Value::as_str).collect()
    };
    let (inputs, replies) = (texts("inputs"), texts("clean_replies"));
    let turns = |(input, reply)| {
        json!([{"role": "assistant", "content": reply}, {"role": "user", "content": input}]).to_string()
    };
    let histories: Vec<String> = inputs.iter().zip(&replies).map(turns).collect();
    let histories: Vec<&str> = histories.iter().map(String::as_str).collect();
    let order = [r#"{"items": [{"id": "classic-almond-latte", "quantity": 2}], "note": "extra hot"}"#];

    let mut group = criterion.benchmark_group("menu");
    let gates =
        [0, 500].map(|items| (items, Gate::new().with_policy(Policy::from_toml(&source(items)).unwrap())));
    let mut each = |name: &str, texts: &[&str], run: &dyn Fn(&Gate, &str)| {
        for (items, gate) in &gates {
            let mut texts = texts.iter().cycle();
            group.bench_function(format!("{name}, {items} items"), |bencher| {
                bencher.iter(|| run(gate, texts.next().unwrap()))
            });
        }
    };
    each("check_input", &inputs, &|gate, text| drop(black_box(gate.check_input(text, None))));
    each("check_reply", &replies, &|gate, text| drop(black_box(gate.check_reply(text, None))));
    each("check_tool_call", &order, &|gate, args| {
        drop(black_box(gate.check_tool_call("place_order", args, None)))
    });
    let options = ConversationOptions::default();
    each("check_messages", &histories, &|gate, messages| {
        drop(black_box(gate.check_messages(messages, &options)))
    });

    let large = source(5_000);
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group
        .bench_function("compile, 5000 items", |bencher| bencher.iter(|| Policy::from_toml(&large).unwrap()));
}
