//! Self-attention, in which every piece of a window sees every other.

use fearless_simd::prelude::*;

use super::lanes::{LANES, Vector, exp, total};

/// A head is two vectors wide.
const HEAD_WIDTH: usize = 2 * LANES;
const SCALE: f32 = 0.176_776_69;

/// Each row of `packed` is a piece's queries, keys and values, each `length` vectors long.
pub fn attend<S: Simd>(simd: S, packed: &[Vector<S>], length: usize) -> Vec<Vector<S>> {
    let zero = Vector::splat(simd, 0.0);
    let (count, heads) = (packed.len() / (3 * length), length / 2);
    let column = |head: usize| packed.as_chunks::<2>().0.iter().skip(head).step_by(3 * heads);

    let mut mixed = vec![zero; count * length];
    // Keys lie across the lanes, sixteen pieces to a block. The lanes past the last piece are masked.
    let mut keys = vec![[zero; HEAD_WIDTH]; count.div_ceil(LANES)];
    let masks: Vec<_> = (0..keys.len())
        .map(|block| Vector::from_fn(simd, |lane| if block * LANES + lane < count { 0.0 } else { -1e30 }))
        .collect();
    let mut weights = masks.clone();
    for head in 0..heads {
        for (piece, [low, high]) in column(heads + head).enumerate() {
            let Some(block) = keys.get_mut(piece / LANES) else { break };
            for (across, key) in block.iter_mut().zip([**low, **high].as_flattened()) {
                if let Some(lane) = across.get_mut(piece % LANES) {
                    *lane = key * SCALE;
                }
            }
        }
        let values: Vec<_> = column(2 * heads + head).copied().collect();
        let outputs = mixed.as_chunks_mut::<2>().0.iter_mut().skip(head).step_by(heads);
        for (query, output) in column(head).zip(outputs) {
            simd.vectorize(
                #[inline(always)]
                || {
                    let sum = weigh(query, &keys, &masks, &mut weights);
                    let [low, high] = blend(simd, &weights, &values);
                    *output = [low * (1.0 / sum), high * (1.0 / sum)];
                },
            );
        }
    }
    mixed
}

/// Sets the softmax's numerators, and returns their sum.
#[inline(always)]
fn weigh<S: Simd>(
    [low, high]: &[Vector<S>; 2],
    keys: &[[Vector<S>; HEAD_WIDTH]],
    masks: &[Vector<S>],
    weights: &mut [Vector<S>],
) -> f32 {
    let zero = Vector::splat(low.simd, 0.0);
    let mut highest = Vector::splat(low.simd, f32::MIN);
    for ((weight, block), mask) in weights.iter_mut().zip(keys).zip(masks) {
        let (low_keys, high_keys) = block.split_at(LANES);
        let (mut first, mut second) = (*mask, zero);
        for ((low_key, low), (high_key, high)) in
            low_keys.iter().zip(&**low).zip(high_keys.iter().zip(&**high))
        {
            first += *low_key * *low;
            second += *high_key * *high;
        }
        *weight = first + second;
        highest = highest.max(*weight);
    }
    let (highest, mut sum) = (highest.reduce_max(), zero);
    for weight in weights {
        *weight = exp(*weight - highest);
        sum += *weight;
    }
    total(sum)
}

#[inline(always)]
fn blend<S: Simd>(simd: S, weights: &[Vector<S>], values: &[[Vector<S>; 2]]) -> [Vector<S>; 2] {
    let [mut first, mut second] = [Vector::splat(simd, 0.0); 2];
    for (weights, values) in weights.iter().zip(values.chunks(LANES)) {
        for (weight, [low, high]) in weights.iter().zip(values) {
            first += *low * *weight;
            second += *high * *weight;
        }
    }
    [first, second]
}
