//! Floating-point steps that give the same bits on every machine.
//!
//! IEEE 754 fixes the result of each `+ - * /` and square root. What differs between machines is
//! the order of a sum, fused multiply-add, and the C library's `exp`. So vectors always have sixteen
//! lanes, whatever the registers hold, nothing is fused, and `exp` is a polynomial of our own.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};

use crate::engine::model::file::{ModelError, Sections};

pub const LANES: usize = 16;
/// Adding this leaves a small number's nearest integer in the low bits of the sum.
pub const ROUNDER: f32 = 12_582_912.0;
const EPSILON: f32 = 1e-12;

pub type Vector<S> = f32x16<S>;
pub type Stored = Vec<[f32; LANES]>;

pub fn read_stored(sections: &mut Sections, count: usize) -> Result<Stored, ModelError> {
    Ok(sections.floats(count)?.as_chunks().0.to_vec())
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, lanes: &[f32; LANES]) -> Vector<S> {
    Vector::load_array_ref(simd, lanes)
}

#[inline(always)]
pub fn total<S: Simd>(vector: Vector<S>) -> f32 {
    let (low, high) = vector.split();
    let (low, high) = (low + high).split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

/// e to the power of `x`, to four parts in a million. It is flat outside ±30.
#[inline(always)]
pub fn exp<S: Simd>(x: Vector<S>) -> Vector<S> {
    let power = x.max(-30.0).min(30.0) * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let rest = power - (rounded - ROUNDER);
    let two_to_rest = (((rest * 0.009_570_1 + 0.055_917_86) * rest + 0.240_247_44) * rest + 0.693_121_8)
        * rest
        + 0.999_999_3;
    (two_to_rest.bitcast::<i32x16<S>>() + (rounded.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// GELU, with the normal distribution as the logistic of an odd polynomial.
pub fn gelu<S: Simd>(simd: S, values: &mut [Vector<S>]) {
    simd.vectorize(
        #[inline(always)]
        || {
            for value in values {
                let square = (*value * *value).min(36.0);
                let slope = (square * 0.000_703_03 - 0.074_011_29) * square - 1.595_015_8;
                *value /= exp(*value * slope) + 1.0;
            }
        },
    );
}

pub struct Norm {
    gains: Stored,
    biases: Stored,
}

impl Norm {
    pub fn read(sections: &mut Sections, width: usize) -> Result<Self, ModelError> {
        Ok(Self { gains: read_stored(sections, width)?, biases: read_stored(sections, width)? })
    }

    /// Adds `change` to `state`, and normalises each row of it.
    pub fn add<S: Simd>(&self, simd: S, state: &mut [Vector<S>], change: &[Vector<S>]) {
        let length = self.gains.len();
        let width = (length * LANES) as f32;
        simd.vectorize(
            #[inline(always)]
            || {
                for (row, change) in state.chunks_exact_mut(length).zip(change.chunks_exact(length)) {
                    let mut sum = Vector::splat(simd, 0.0);
                    for (value, change) in row.iter_mut().zip(change) {
                        *value += *change;
                        sum += *value;
                    }
                    let mean = total(sum) / width;
                    let mut squares = Vector::splat(simd, 0.0);
                    for value in row.iter_mut() {
                        *value -= mean;
                        squares += *value * *value;
                    }
                    let scale = 1.0 / (total(squares) / width + EPSILON).sqrt();
                    for (value, (gain, bias)) in row.iter_mut().zip(self.gains.iter().zip(&self.biases)) {
                        *value = *value * scale * load(simd, gain) + load(simd, bias);
                    }
                }
            },
        );
    }
}
