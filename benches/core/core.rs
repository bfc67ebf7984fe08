//! The core with no binding around it.
//!
//! `benches/run` supplies the texts that the hosts were timed on. A plain
//! `cargo bench -p paritygate-benches` times the project's English inputs and replies.

mod menu;

use std::hint::black_box;
use std::time::Duration;
use std::{env, fs};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use paritygate::{Gate, Policy, Release};
use serde_json::{Value, json};

const OWN_POLICY: &str = "format = 1\nname = 'shop'\nversion = '1'\nextends = ['food-safety']";
const CHUNK_CHARS: usize = 4;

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

fn stream(gate: &Gate, release: Release, text: &str) {
    let (mut scrubber, mut rest) = (gate.scrubber(release, None), text);
    while !rest.is_empty() {
        let (chunk, later) =
            rest.split_at(rest.char_indices().nth(CHUNK_CHARS).map_or(rest.len(), |(at, _)| at));
        black_box(scrubber.push(chunk).unwrap());
        rest = later;
    }
    black_box(scrubber.finish().unwrap());
}

/// One iteration is one message, and successive ones differ, as in real traffic.
fn checks(criterion: &mut Criterion) {
    let (workload, gate) = (workload(), Gate::new());
    let mut group = criterion.benchmark_group("text");
    let mut each = |name: &str, list: &str, run: &dyn Fn(&str)| {
        let texts: Vec<&str> = items(&workload["sets"][0][list]).filter_map(Value::as_str).collect();
        if !texts.is_empty() {
            let mut texts = texts.iter().cycle();
            group.bench_function(name, |bencher| bencher.iter(|| run(texts.next().unwrap())));
        }
    };
    each("check_input", "inputs", &|text| drop(black_box(gate.check_input(text, None))));
    each("check_reply", "clean_replies", &|text| drop(black_box(gate.check_reply(text, None))));
    for release in [Release::Sentence, Release::Eager] {
        each(&format!("stream, {release}"), "clean_replies", &|text| stream(&gate, release, text));
    }
}

fn policies(criterion: &mut Criterion) {
    let compiled = Policy::food_safety().to_bytes();
    let mut group = criterion.benchmark_group("policy");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.bench_function("from_toml", |bencher| bencher.iter(|| Policy::from_toml(OWN_POLICY).unwrap()));
    group.bench_function("from_bytes", |bencher| bencher.iter(|| Policy::from_bytes(&compiled).unwrap()));
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(1500));
    targets = checks, policies, menu::costs
}
criterion_main!(benches);
