//! The core with no binding around it.
//!
//! `benches/run` supplies the texts that the hosts were timed on. A plain
//! `cargo bench -p paritygate-benches` times the project's English inputs and replies.

use std::hint::black_box;
use std::time::Duration;
use std::{env, fs};

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use paritygate::{Gate, Policy, Release, Side};
use serde_json::{Value, json};

const RULES_ONLY: &str =
    "format = 1\nname = 'rules'\nversion = '1'\nextends = ['food-safety']\nscorer = false";

fn workload() -> Value {
    if let Some(file) = env::var_os("PARITYGATE_WORKLOAD") {
        return serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    }
    let rows = |name: &str| -> Vec<Value> {
        let path = format!("{}/../../corpus/training/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
        fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let text = |row: Value| row["text"].clone();
    let inputs: Value = rows("en-input").into_iter().map(text).collect();
    let replies: Value =
        rows("en-reply").into_iter().filter(|row| row["expect"] == "pass").map(text).collect();
    json!({"sets": [{"name": "own corpus, English", "inputs": inputs, "clean_replies": replies}]})
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Streams a reply in chunks that end at the characters for which `ends_chunk` holds.
fn stream(gate: &Gate, release: Release, text: &str, ends_chunk: fn(char) -> bool) {
    let mut scrubber = gate.scrubber(release, None);
    for chunk in text.split_inclusive(ends_chunk) {
        black_box(scrubber.push(chunk).unwrap());
    }
    black_box(scrubber.finish().unwrap());
}

/// One iteration is one message, and successive ones differ, as in real traffic.
fn messages(criterion: &mut Criterion, stages: &str, gate: &Gate, set: &Value) {
    let mut group = criterion.benchmark_group(format!("{}/{stages}", set["name"].as_str().unwrap()));
    let mut each = |name: &str, list: &str, run: &dyn Fn(&str)| {
        let texts: Vec<&str> = items(&set[list]).filter_map(Value::as_str).collect();
        if !texts.is_empty() {
            let mut texts = texts.iter().cycle();
            group.bench_function(name, |bencher| bencher.iter(|| run(texts.next().unwrap())));
        }
    };
    each("check_input", "inputs", &|text| drop(black_box(gate.check_input(text, None))));
    each("check_reply", "clean_replies", &|text| drop(black_box(gate.check_reply(text, None))));
    for release in [Release::Sentence, Release::Eager] {
        let by_word = |text: &str| stream(gate, release, text, char::is_whitespace);
        each(&format!("stream by word, {release}"), "clean_replies", &by_word);
    }
}

fn long_texts(criterion: &mut Criterion, stages: &str, gate: &Gate, workload: &Value) {
    let mut group = criterion.benchmark_group(format!("long/{stages}"));
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let ascii = json!({"name": "ASCII", "how": "input", "texts": [workload["long"]]});
    for kind in [&ascii].into_iter().chain(items(&workload["hostile"])) {
        let side = kind["how"].as_str().unwrap().parse::<Side>();
        for text in items(&kind["texts"]).filter_map(Value::as_str) {
            group.throughput(Throughput::Bytes(text.len() as u64));
            group.bench_function(BenchmarkId::new(kind["name"].as_str().unwrap(), text.len()), |bencher| {
                bencher.iter(|| match side {
                    Ok(side) => drop(black_box(gate.check(side, text, None))),
                    Err(_) => stream(gate, Release::Sentence, text, |_| true),
                });
            });
        }
    }
}

fn checks(criterion: &mut Criterion) {
    let workload = workload();
    let rules_only = Gate::new().with_policy(Policy::from_toml(RULES_ONLY).unwrap());
    for (stages, gate) in [("rules", rules_only), ("scorer", Gate::new())] {
        for set in items(&workload["sets"]) {
            messages(criterion, stages, &gate, set);
        }
        long_texts(criterion, stages, &gate, &workload);
    }
}

fn policies(criterion: &mut Criterion) {
    let compiled = Policy::food_safety().to_bytes();
    let mut group = criterion.benchmark_group("policy");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("from_toml", |bencher| bencher.iter(|| Policy::from_toml(RULES_ONLY).unwrap()));
    group.bench_function("from_bytes", |bencher| bencher.iter(|| Policy::from_bytes(&compiled).unwrap()));
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500));
    targets = checks, policies
}
criterion_main!(benches);
