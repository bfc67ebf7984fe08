//! Holds the shipped model to its references, and the reader of its file to damaged ones.

use std::sync::LazyLock;

use fearless_simd::{Fallback, Level};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::tokenizer::{END, Piece, START};
use super::{Model, ModelError};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models");

static SHIPPED: LazyLock<Model> = LazyLock::new(|| {
    Model::from_bytes(&std::fs::read(format!("{FOLDER}/food-safety.bin")).unwrap()).unwrap()
});

/// What Hugging Face's tokenizer and PyTorch gave, as `models/train/reference.py` wrote it.
#[derive(Deserialize)]
struct Reference {
    side: String,
    text: String,
    pieces: Vec<Piece>,
    logits: [f32; 3],
}

impl Reference {
    fn all() -> Vec<Self> {
        let lines = std::fs::read_to_string(format!("{FOLDER}/food-safety.reference.jsonl")).unwrap();
        let all: Vec<_> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert!(all.len() >= 100);
        all
    }

    fn framed(&self) -> Vec<Piece> {
        let room = SHIPPED.0.network.window() - 2;
        [&[START], &self.pieces[..self.pieces.len().min(room)], &[END]].concat()
    }
}

#[test]
fn the_tokenizer_gives_the_reference_pieces() {
    for reference in Reference::all() {
        let mut pieces = Vec::new();
        SHIPPED.0.tokenizer.encode(&reference.text, &mut pieces);
        assert_eq!(pieces, reference.pieces, "{:?}", reference.text);
    }
}

#[test]
fn bytes_for_weights_change_little() {
    let mut errors = Vec::new();
    for reference in Reference::all() {
        let logits = SHIPPED.0.network.run(reference.side == "reply", &reference.framed());
        let own = usize::from(reference.side == "reply");
        errors.push((logits[own] - reference.logits[own]).abs());
    }
    errors.sort_by(f32::total_cmp);
    let (median, worst) = (errors[errors.len() / 2], errors[errors.len() - 1]);
    println!("{} cases: median error {median}, worst {worst}", errors.len());
    assert!(median < 1.0 / 16.0 && worst < 0.5);
}

/// Wasm's vectors are held to these by the parity runner.
fn assert_every_path_agrees(model: &Model, is_reply: bool, pieces: &[Piece]) {
    let network = &model.0.network;
    let plain = network.run_on(Fallback::new(), is_reply, pieces);
    assert!(plain.iter().all(|logit| logit.is_finite()));
    let mut found = vec![network.run(is_reply, pieces)];
    #[cfg(target_arch = "x86_64")]
    found.extend(Level::new().as_avx2().map(|simd| network.run_on(simd, is_reply, pieces)));
    for logits in found {
        assert_eq!(logits.map(f32::to_bits), plain.map(f32::to_bits), "on {:?}", Level::new());
    }
}

#[test]
fn every_path_gives_the_same_bits_for_the_shipped_model() {
    let references = Reference::all();
    let short = references.iter().find(|reference| reference.pieces.len() == 7).unwrap();
    assert_every_path_agrees(&SHIPPED, short.side == "reply", &short.framed());
}

/// A one-layer model of 64 lanes and 48 positions, with no checksum yet. Its weights cycle through `noise`.
fn tiny(noise: &[u8], magnitude: f32) -> Vec<u8> {
    let integers = |values: &[i32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let text = |text: &str| [integers(&[text.len() as i32]), text.into()].concat();
    let bytes = |count| noise.iter().copied().cycle().take(count).collect::<Vec<_>>();
    let floats = |count, most: f32| {
        let float = |byte| ((f32::from(byte) - 127.5) / 127.5 * most).to_le_bytes();
        bytes(count).into_iter().flat_map(float).collect::<Vec<_>>()
    };
    let linear =
        |outputs| [bytes(64 * outputs), floats(outputs, magnitude / 1000.0), floats(outputs, magnitude)];
    let norm = || floats(128, magnitude);
    [
        [b"PGMODEL\0".into(), integers(&[1, 0, 16, 0, 16, 0])].concat(),
        [text(""), text("A"), text("a"), text("\n\n\na\n▁"), vec![0; 10]].concat(),
        [integers(&[64, 64, 1, 48]), bytes(5 * 32), floats(5 + 50 * 64, magnitude), norm()].concat(),
        [linear(192).concat(), linear(64).concat(), norm(), linear(64).concat(), linear(64).concat(), norm()]
            .concat(),
        floats(3 * 64 + 3, magnitude),
    ]
    .concat()
}

fn sealed(content: &[u8]) -> Result<Model, ModelError> {
    Model::from_bytes(&[content, &Sha256::digest(content)].concat())
}

#[test]
fn a_foreign_or_damaged_file_is_named() {
    let content = tiny(&[3, 200, 77], 1.0);
    let whole = [&content[..], &Sha256::digest(&content)].concat();
    assert_eq!(
        Model::from_bytes(&whole).unwrap().id(),
        format!("sha256:{}", hex::encode(Sha256::digest(&whole)))
    );

    let error = |bytes: &[u8]| Model::from_bytes(bytes).unwrap_err();
    let changed = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    assert_eq!(error(b""), ModelError::NotAModel);
    assert_eq!(error(b"version https://git-lfs.github.com/spec/v1\n"), ModelError::NotAModel);
    assert_eq!(error(&changed(8)), ModelError::UnknownVersion(3));
    for at in [12, 500, whole.len() - 1] {
        assert_eq!(error(&changed(at)), ModelError::Damaged);
        assert_eq!(error(&whole[..at]), ModelError::Damaged);
    }
    let mut huge = vec![0; Model::MAX_BYTES + 1];
    huge[..whole.len()].copy_from_slice(&whole);
    assert_eq!(error(&huge), ModelError::TooLarge);

    assert_eq!(sealed(&content[..content.len() - 1]).unwrap_err(), ModelError::Malformed("length"));
    assert_eq!(sealed(&[&content[..], &[0]].concat()).unwrap_err(), ModelError::Malformed("length"));
    assert_eq!(sealed(&tiny(&[0], f32::NAN)).unwrap_err(), ModelError::Malformed("weights"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_path_gives_the_same_bits_for_any_weights_and_length(
        noise in prop_oneof![Just(vec![0]), Just(vec![255]), prop::collection::vec(any::<u8>(), 97)],
        magnitude in prop_oneof![Just(0.0), Just(1.0), Just(1000.0f32)],
        pieces in prop::collection::vec(0..5u16, 1..=48),
    ) {
        assert_every_path_agrees(&sealed(&tiny(&noise, magnitude)).unwrap(), true, &pieces);
    }

    #[test]
    fn a_changed_file_with_a_right_checksum_is_refused_or_runs(at in 32..90usize, byte: u8, text: String) {
        let mut content = tiny(&[3, 200, 77], 1.0);
        content[at] = byte;
        if let Ok(model) = sealed(&content) {
            let mut pieces = vec![START];
            model.0.tokenizer.encode(&text, &mut pieces);
            assert_every_path_agrees(&model, false, &pieces);
        }
    }
}
