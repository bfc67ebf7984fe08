//! A linear layer with one-byte weights, whose input is rounded to bytes row by row.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};

use super::kernels::{self, Block};
use super::lanes::{LANES, ROUNDER, Stored, Vector, load, read_stored};
use crate::engine::model::file::{ModelError, Sections, require};

/// Weights are stored unsigned, with this added, because VNNI needs one unsigned operand.
const WEIGHT_OFFSET: i32 = 128;

pub struct Linear {
    inputs: usize,
    blocks: Vec<Block>,
    scales: Stored,
    biases: Stored,
}

impl Linear {
    pub fn read(sections: &mut Sections, inputs: usize, outputs: usize) -> Result<Self, ModelError> {
        let blocks =
            sections.chunks(inputs * outputs / size_of::<Block>())?.iter().copied().map(Block).collect();
        let scales = read_stored(sections, outputs)?;
        require(scales.as_flattened().iter().all(|scale| scale.abs() <= 1.0), "weights")?;
        Ok(Self { inputs, blocks, scales, biases: read_stored(sections, outputs)? })
    }

    pub fn apply<S: Simd>(&self, simd: S, input: &[Vector<S>]) -> Vec<Vector<S>> {
        let (length, panels) = (self.inputs / LANES, self.scales.len());
        let count = input.len() / length;
        // The kernels take rows two at a time.
        let mut rounded = vec![i16x32::splat(simd, 0); count.next_multiple_of(2) * length / 2];
        let mut output = vec![Vector::splat(simd, 0.0); count.next_multiple_of(2) * panels];
        let mut steps = Vec::with_capacity(count);
        simd.vectorize(
            #[inline(always)]
            || {
                for (row, rounded) in input.chunks_exact(length).zip(rounded.chunks_exact_mut(length / 2)) {
                    steps.push(round(simd, row, rounded));
                }
                kernels::multiply(simd, &self.blocks, &rounded, self.inputs, &mut output);
                for (row, (step, sum)) in output.chunks_exact_mut(panels).zip(&steps) {
                    for (value, (scale, bias)) in row.iter_mut().zip(self.scales.iter().zip(&self.biases)) {
                        let product: Vector<S> =
                            (value.bitcast::<i32x16<S>>() - sum * WEIGHT_OFFSET).to_float();
                        *value = product * *step * load(simd, scale) + load(simd, bias);
                    }
                }
            },
        );
        output.truncate(count * panels);
        output
    }
}

/// Rounds a row to integers within ±127. Returns the size of one step, and the integers' sum.
#[inline(always)]
fn round<S: Simd>(simd: S, row: &[Vector<S>], rounded: &mut [i16x32<S>]) -> (f32, i32) {
    // The bits of floats with no sign are in the floats' order, and integers compare faster.
    let mut largest: i32x16<S> = Vector::splat(simd, 1e-6).bitcast();
    for value in row {
        largest = largest.max(value.abs().bitcast::<i32x16<S>>());
    }
    let step = f32::from_bits(largest.reduce_max().cast_unsigned()) / 127.0;
    let (per_step, zero) = (1.0 / step, ROUNDER.to_bits().cast_signed());
    let mut sum = i32x16::splat(simd, 0);
    for (rounded, [low, high]) in rounded.iter_mut().zip(row.as_chunks().0) {
        let low = (*low * per_step + ROUNDER).bitcast::<i32x16<S>>() - zero;
        let high = (*high * per_step + ROUNDER).bitcast::<i32x16<S>>() - zero;
        sum += low + high;
        *rounded = low.saturating_narrow(high);
    }
    (step, sum.reduce_sum())
}
