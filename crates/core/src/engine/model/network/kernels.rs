//! Integer matrix products, where nearly all the time goes. They are exact, so every path agrees.
//!
//! A matrix is a list of panels of sixteen outputs, and a panel has one block for each four inputs.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u8x64, u64x8};

use super::lanes::Vector;

/// Four weights for each of sixteen outputs: one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block(pub [u8; 64]);

/// Multiplies an even number of rows by the matrix. `sums` gets the bits of 32-bit integers.
#[inline(always)]
pub fn multiply<S: Simd>(
    simd: S,
    matrix: &[Block],
    rows: &[i16x32<S>],
    inputs: usize,
    sums: &mut [Vector<S>],
) {
    let depth = inputs / 4;
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        let mut quads = vec![[0; 16]; rows.len() / 2];
        for (quads, [low, high]) in quads.iter_mut().zip(rows.as_chunks().0) {
            *quads = low.narrow(*high).bitcast::<i32x16<S>>().to_array();
        }
        return vnni::multiply(avx512, matrix, quads.as_flattened(), depth, sums);
    }
    let mut quads = vec![[0; 8]; rows.len()];
    for (quads, row) in quads.iter_mut().zip(rows) {
        *quads = row.bitcast::<u64x8<S>>().to_array();
    }
    multiply_words(simd, matrix, quads.as_flattened(), depth, sums);
}

/// By pairs of 16-bit products, which AVX2, NEON and wasm's SIMD128 all have. AVX2's products
/// of bytes would be faster, but they saturate.
#[inline(always)]
fn multiply_words<S: Simd>(simd: S, matrix: &[Block], quads: &[u64], depth: usize, sums: &mut [Vector<S>]) {
    let panels = matrix.len() / depth;
    let mut low = vec![i16x32::splat(simd, 0); depth];
    let mut high = low.clone();
    for (number, panel) in matrix.chunks_exact(depth).enumerate() {
        for (block, (low, high)) in panel.iter().zip(low.iter_mut().zip(&mut high)) {
            let halves = u8x64::load_array_ref(simd, &block.0).widen();
            (*low, *high) = (halves.0.bitcast(), halves.1.bitcast());
        }
        for (rows, sums) in quads.chunks_exact(2 * depth).zip(sums.chunks_exact_mut(2 * panels)) {
            let (first, second) = rows.split_at(depth);
            let (first_low, second_low) = half_panel(simd, &low, first, second);
            let (first_high, second_high) = half_panel(simd, &high, first, second);
            if let Ok([first, second]) = sums.get_disjoint_mut([number, panels + number]) {
                *first = (first_low.unzip_low(first_high) + first_low.unzip_high(first_high)).bitcast();
                *second = (second_low.unzip_low(second_high) + second_low.unzip_high(second_high)).bitcast();
            }
        }
    }
}

/// Two rows by eight outputs fit sixteen registers of 128 bits. Each output is left in two lanes.
#[inline(always)]
fn half_panel<S: Simd>(
    simd: S,
    weights: &[i16x32<S>],
    first: &[u64],
    second: &[u64],
) -> (i32x16<S>, i32x16<S>) {
    let mut sums = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
    for (weights, (first, second)) in weights.iter().zip(first.iter().zip(second)) {
        sums.0 += weights.pairwise_dot_product(u64x8::splat(simd, *first).bitcast::<i16x32<S>>());
        sums.1 += weights.pairwise_dot_product(u64x8::splat(simd, *second).bitcast::<i16x32<S>>());
    }
    sums
}

#[cfg(target_arch = "x86_64")]
mod vnni {
    use std::arch::x86_64::{__m512i, _mm512_dpbusd_epi32, _mm512_set1_epi32, _mm512_setzero_si512};

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx512, i32x16, u8x64};

    use super::{Block, Vector};

    /// Six rows by four panels keep 24 of the 32 registers summing.
    const ROWS: usize = 6;
    const PANELS: usize = 4;

    #[inline(always)]
    pub fn multiply<S: Simd>(
        avx512: Avx512,
        matrix: &[Block],
        quads: &[i32],
        depth: usize,
        sums: &mut [Vector<S>],
    ) {
        let panels = matrix.len() / depth;
        for (number, group) in matrix.chunks_exact(PANELS * depth).enumerate() {
            for (rows, sums) in quads.chunks(ROWS * depth).zip(sums.chunks_mut(ROWS * panels)) {
                let found: &[_] = match rows.len() / depth {
                    2 => &tile::<2>(avx512, group, rows),
                    4 => &tile::<4>(avx512, group, rows),
                    _ => &tile::<ROWS>(avx512, group, rows),
                };
                for (sums, found) in sums.chunks_exact_mut(panels).zip(found) {
                    for (sum, found) in sums.split_at_mut(number * PANELS).1.iter_mut().zip(found) {
                        *sum = i32x16::load_array(sum.simd, i32x16::simd_from(avx512, *found).to_array())
                            .bitcast();
                    }
                }
            }
        }
    }

    fearless_simd::kernel!(
        #[allow(clippy::indexing_slicing, clippy::needless_range_loop, reason = "each slice is `depth` long")]
        fn tile<const N: usize>(avx512: Avx512, group: &[Block], rows: &[i32]) -> [[__m512i; PANELS]; N] {
            let depth = group.len() / PANELS;
            let panels: [_; PANELS] = std::array::from_fn(|panel| &group[panel * depth..][..depth]);
            let rows: [_; N] = std::array::from_fn(|row| &rows[row * depth..][..depth]);
            let mut sums = [[_mm512_setzero_si512(); PANELS]; N];
            for step in 0..depth {
                for row in 0..N {
                    let quad = _mm512_set1_epi32(rows[row][step]);
                    for panel in 0..PANELS {
                        let weights = u8x64::load_array_ref(avx512, &panels[panel][step].0).into();
                        sums[row][panel] = _mm512_dpbusd_epi32(sums[row][panel], weights, quad);
                    }
                }
            }
            sums
        }
    );
}
