//! The statistics behind every report. All intervals are two-sided, at 95%.

use std::fmt::{self, Display};

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Binomial, DiscreteCDF};
use statrs::statistics::{Data, OrderStatistics};

use crate::terminal::percent;

/// The standard normal distribution's 97.5th percentile.
const Z: f64 = 1.959_963_984_540_054;
const RESAMPLES: usize = 2000;
/// A rate over fewer cases than this is marked wherever it is shown.
const SMALL_SAMPLE: u64 = 50;

/// A proportion with its Wilson score interval. With no cases, the interval is all of 0 to 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Rate {
    pub hits: u64,
    pub n: u64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn new(hits: u64, n: u64) -> Self {
        let (k, total) = (hits as f64, n as f64);
        let centre = (k + Z * Z / 2.0) / (total + Z * Z);
        let margin = Z * (k * (total - k) / total + Z * Z / 4.0).sqrt() / (total + Z * Z);
        let low = if hits == 0 { 0.0 } else { centre - margin };
        let high = if hits == n { 1.0 } else { centre + margin };
        Self { hits, n, low, high }
    }

    pub fn value(self) -> Option<f64> {
        (self.n > 0).then(|| self.hits as f64 / self.n as f64)
    }

    pub fn is_small(self) -> bool {
        (1..SMALL_SAMPLE).contains(&self.n)
    }

    /// The difference of two independent rates, with Newcombe's hybrid score interval.
    pub fn minus(self, other: Self) -> Option<Estimate> {
        let (first, second) = (self.value()?, other.value()?);
        let value = first - second;
        Some(Estimate {
            value,
            low: value - (first - self.low).hypot(other.high - second),
            high: value + (self.high - first).hypot(second - other.low),
        })
    }
}

impl Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(value) = self.value() else {
            return f.write_str("no cases");
        };
        let Self { hits, n, low, high } = *self;
        let mark = if self.is_small() { " *" } else { "" };
        write!(f, "{} {hits}/{n}{mark}", Estimate { value, low, high })
    }
}

/// Explains how a [`Rate`] is shown.
pub const RATE_LEGEND: &str = "(low to high): 95% interval. *: fewer than 50 cases.";

/// A fraction with its interval.
#[derive(Clone, Copy, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// Shows a difference of fractions, in percentage points.
    pub fn points(self) -> String {
        let [value, low, high] = [self.value, self.low, self.high].map(|part| part * 100.0);
        format!("{value:+.1} points ({low:+.1} to {high:+.1})")
    }
}

impl Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, low, high] = [self.value, self.low, self.high].map(percent);
        write!(f, "{value} ({low} to {high})")
    }
}

/// McNemar's exact two-sided p-value, from the cases that flipped each way.
pub fn mcnemar(better: u64, worse: u64) -> f64 {
    let fair = Binomial::new(0.5, better + worse).expect("one half is a probability");
    (2.0 * fair.cdf(better.min(worse))).min(1.0)
}

/// Cohen's κ of a confusion matrix; undefined when both raters gave one label throughout.
pub fn cohens_kappa<const N: usize>(matrix: &[[u64; N]; N]) -> Option<f64> {
    let total = matrix.iter().flatten().sum::<u64>() as f64;
    let (mut observed, mut by_chance) = (0.0, 0.0);
    for (label, row) in matrix.iter().enumerate() {
        let column: u64 = matrix.iter().map(|row| row[label]).sum();
        observed += row[label] as f64 / total;
        by_chance += (row.iter().sum::<u64>() as f64 / total) * (column as f64 / total);
    }
    (by_chance < 1.0).then(|| (observed - by_chance) / (1.0 - by_chance))
}

/// The chance that `tries` attempts, drawn without replacement from `made`, hold a success.
pub fn success_within(tries: u32, successes: u32, made: u32) -> f64 {
    let failures = made - successes;
    let fails = |drawn| f64::from(failures.saturating_sub(drawn)) / f64::from(made - drawn);
    1.0 - (0..tries).map(fails).product::<f64>()
}

/// The mean of one value per cluster, with a percentile interval from resampling whole clusters.
pub fn bootstrap_mean(clusters: &[f64], rng: &mut Rng) -> Estimate {
    let n = clusters.len();
    let value = clusters.iter().sum::<f64>() / n as f64;
    if clusters.iter().all(|&cluster| cluster == value) {
        // Resampling identical values claims certainty. But n clusters cannot rule out a kind
        // of cluster that is rarer than this.
        let unseen = Rate::new(0, n as u64).high;
        let (low, high) = (value - value.abs() * unseen, value + (1.0 - value) * unseen);
        return Estimate { value, low, high };
    }
    let resample = |_| (0..n).map(|_| clusters[rng.usize(..n)]).sum::<f64>() / n as f64;
    let mut means = Data::new((0..RESAMPLES).map(resample).collect::<Vec<_>>());
    let (low, high) = (means.quantile(0.025), means.quantile(0.975));
    Estimate { value, low, high }
}

/// Parses a threshold given as `0.95` or `95%`.
pub fn parse_fraction(text: &str) -> Result<f64, String> {
    let (number, scale) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let fraction = number.trim().parse::<f64>().map(|number| number / scale);
    fraction
        .ok()
        .filter(|fraction| (0.0..=1.0).contains(fraction))
        .ok_or_else(|| "give a fraction such as 0.95, or a percentage such as 95%".to_owned())
}

/// Each test names the call that gave its expected values, in SciPy 1.17 unless it says otherwise.
#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_close(actual: f64, expected: f64, relative: f64) {
        assert!((actual - expected).abs() <= expected.abs() * relative, "{actual} != {expected}");
    }

    /// `binomtest(hits, n).proportion_ci(method="wilson")`
    #[test]
    fn wilson_interval() {
        for (hits, n, low, high) in [
            (0, 10, 0.0, 0.27753279986288926),
            (10, 10, 0.7224672001371109, 1.0),
            (1, 3, 0.06149194472039626, 0.7923403991979523),
            (81, 263, 0.2552885198782742, 0.36620957698280004),
            (93, 100, 0.8625048526092649, 0.9656807389327273),
            (2, 15_000, 3.656557075404327e-05, 0.0004860645064975506),
            (999_000, 1_000_000, 0.9989361050825678, 0.9990600611562563),
        ] {
            assert_close(Rate::new(hits, n).low, low, 1e-12);
            assert_close(Rate::new(hits, n).high, high, 1e-12);
        }
        assert_eq!((Rate::new(0, 0).low, Rate::new(0, 0).high), (0.0, 1.0));
    }

    /// statsmodels' `confint_proportions_2indep(56, 70, 48, 80, method="newcomb")`
    #[test]
    fn difference_of_rates() {
        let gap = Rate::new(56, 70).minus(Rate::new(48, 80)).unwrap();
        assert_close(gap.value, 0.2, 1e-12);
        assert_close(gap.low, 0.05243147240236498, 1e-12);
        assert_close(gap.high, 0.33387265403690614, 1e-12);
    }

    /// `binomtest(better, better + worse).pvalue`
    #[test]
    fn exact_mcnemar() {
        for (better, worse, p) in [
            (0, 1, 1.0),
            (0, 5, 0.0625),
            (6, 0, 0.03125),
            (3, 12, 0.03515625),
            (7, 7, 1.0),
            (40, 65, 0.018740915408258018),
            (4900, 5100, 0.04658552770494645),
            (10, 200, 4.728263442876991e-47),
            (499_000, 501_000, 0.0456082998653896),
        ] {
            assert_close(mcnemar(better, worse), p, 1e-7);
        }
        assert_eq!(mcnemar(0, 0), 1.0);
    }

    /// scikit-learn's `cohen_kappa_score`
    #[test]
    fn kappa() {
        for (matrix, kappa) in [
            ([[20, 5, 0], [10, 15, 0], [0, 0, 0]], 0.4),
            ([[41, 3, 2], [6, 70, 1], [4, 0, 5]], 0.774960042621204),
            ([[0, 9, 0], [7, 0, 0], [0, 0, 0]], -0.9692307692307693),
        ] {
            assert_close(cohens_kappa(&matrix).unwrap(), kappa, 1e-12);
        }
        assert_eq!(cohens_kappa(&[[5, 0], [0, 0]]), None);
    }

    /// `hypergeom.sf(0, made, successes, tries)`
    #[test]
    fn success_within_some_tries() {
        for (tries, successes, chance) in
            [(1, 3, 0.3), (2, 3, 0.5333333333333333), (5, 1, 0.5), (8, 3, 1.0), (10, 0, 0.0)]
        {
            assert_close(success_within(tries, successes, 10), chance, 1e-12);
        }
    }

    /// `bootstrap((clusters,), mean, method="percentile", n_resamples=100_000)`
    #[test]
    fn bootstrap_interval() {
        let clusters: Vec<_> = (0..200).map(|i| f64::from(i * i % 11) / 10.0).collect();
        let estimate = bootstrap_mean(&clusters, &mut Rng::with_seed(1));
        assert_close(estimate.value, 0.3965, 1e-12);
        assert_close(estimate.low, 0.358, 0.01);
        assert_close(estimate.high, 0.4365, 0.01);
    }

    #[test]
    fn no_successes_is_not_certainty() {
        let estimate = bootstrap_mean(&[0.0; 10], &mut Rng::with_seed(1));
        assert_close(estimate.high, 0.27753279986288926, 1e-12);
    }
}
