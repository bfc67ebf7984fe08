//! A BERT encoder with mean pooling and a linear head. `lanes` says why its result never varies.
#![allow(clippy::float_arithmetic, reason = "only operations that IEEE 754 fixes, in a fixed order")]

mod attention;
mod kernels;
mod lanes;
mod linear;

use fearless_simd::prelude::*;
use fearless_simd::{Fallback, Level};

use self::lanes::{LANES, Norm, Stored, Vector, load, read_stored, total};
use self::linear::Linear;
use super::file::{ModelError, Sections, require};
use super::tokenizer::Piece;

/// The logits of blocking an input, of blocking a reply, and of an input being an emergency.
pub type Logits = [f32; 3];

struct Layer {
    attend: Linear,
    mix: Linear,
    mix_norm: Norm,
    up: Linear,
    down: Linear,
    down_norm: Norm,
}

pub struct Network {
    /// How many vectors one piece's state is.
    length: usize,
    /// Four bits for each lane: the low halves of sixteen bytes are one vector, and the high the next.
    codes: Vec<[u8; LANES]>,
    code_scales: Vec<f32>,
    positions: Stored,
    sides: Stored,
    norm: Norm,
    layers: Vec<Layer>,
    head: Stored,
    head_biases: Vec<f32>,
}

impl Network {
    pub fn read(sections: &mut Sections, pieces: usize) -> Result<Self, ModelError> {
        let (width, inner) = (sections.count()?, sections.count()?);
        let (depth, window) = (sections.count()?, sections.count()?);
        let fits = |size: usize, most| (64..=most).contains(&size) && size.is_multiple_of(64);
        require(
            fits(width, 1024) && fits(inner, 4096) && depth <= 24 && (16..=512).contains(&window),
            "shape",
        )?;
        let layer = |sections: &mut Sections| {
            Ok(Layer {
                attend: Linear::read(sections, width, 3 * width)?,
                mix: Linear::read(sections, width, width)?,
                mix_norm: Norm::read(sections, width)?,
                up: Linear::read(sections, width, inner)?,
                down: Linear::read(sections, inner, width)?,
                down_norm: Norm::read(sections, width)?,
            })
        };
        Ok(Self {
            length: width / LANES,
            codes: sections.chunks(pieces * width / (2 * LANES))?.to_vec(),
            code_scales: sections.floats(pieces)?,
            positions: read_stored(sections, window * width)?,
            sides: read_stored(sections, 2 * width)?,
            norm: Norm::read(sections, width)?,
            layers: (0..depth).map(|_| layer(sections)).collect::<Result<_, _>>()?,
            head: read_stored(sections, 3 * width)?,
            head_biases: sections.floats(3)?,
        })
    }

    /// The most pieces that it reads at once.
    pub fn window(&self) -> usize {
        self.positions.len() / self.length
    }

    /// Runs on the widest vectors that this machine has.
    pub fn run(&self, is_reply: bool, pieces: &[Piece]) -> Logits {
        match Level::new() {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512(simd) => self.run_on(simd, is_reply, pieces),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2(simd) => self.run_on(simd, is_reply, pieces),
            #[cfg(target_arch = "aarch64")]
            Level::Neon(simd) => self.run_on(simd, is_reply, pieces),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(simd) => self.run_on(simd, is_reply, pieces),
            _ => self.run_on(Fallback::new(), is_reply, pieces),
        }
    }

    pub fn run_on<S: Simd>(&self, simd: S, is_reply: bool, pieces: &[Piece]) -> Logits {
        let mut state = self.embed(simd, is_reply, pieces);
        for layer in &self.layers {
            let mixed = attention::attend(simd, &layer.attend.apply(simd, &state), self.length);
            layer.mix_norm.add(simd, &mut state, &layer.mix.apply(simd, &mixed));
            let mut inner = layer.up.apply(simd, &state);
            lanes::gelu(simd, &mut inner);
            layer.down_norm.add(simd, &mut state, &layer.down.apply(simd, &inner));
        }
        let mut logits = Logits::default();
        for ((logit, weights), bias) in
            logits.iter_mut().zip(self.head.chunks(self.length)).zip(&self.head_biases)
        {
            *logit = simd.vectorize(
                #[inline(always)]
                || {
                    let mut sum = Vector::splat(simd, 0.0);
                    for (value, weight) in state.iter().zip(weights.iter().cycle()) {
                        sum += *value * load(simd, weight);
                    }
                    total(sum) / (state.len() / self.length) as f32 + bias
                },
            );
        }
        logits
    }

    fn embed<S: Simd>(&self, simd: S, is_reply: bool, pieces: &[Piece]) -> Vec<Vector<S>> {
        let (mut words, mut places) = (Vec::new(), Vec::new());
        let side = self.sides.split_at(usize::from(is_reply) * self.length).1;
        for (&piece, position) in pieces.iter().zip(self.positions.chunks(self.length)) {
            let codes = self.codes.chunks(self.length / 2).nth(piece.into()).unwrap_or_default();
            let scale = self.code_scales.get(usize::from(piece)).copied().unwrap_or_default();
            for (codes, shift) in codes.iter().flat_map(|codes| [(codes, 0), (codes, 4)]) {
                words.push(load(simd, &codes.map(|code| (f32::from(code >> shift & 15) - 7.5) * scale)));
            }
            places
                .extend(position.iter().zip(side).map(|(place, side)| load(simd, place) + load(simd, side)));
        }
        self.norm.add(simd, &mut words, &places);
        words
    }
}
