//! Operations on one signal.

use std::f64::consts::{PI, TAU};

/// The value that this share of `values` is below; 0 if there are none.
pub(super) fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

/// The root mean square; 0 if there are no values.
pub(super) fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, n), x| (sum + x * x, n + 1));
    (sum / f64::from(count.max(1))).sqrt()
}

/// Replaces each sample that is far from the median of five, as an encoder's glitch is, by that
/// median (a Hampel filter). Far is five times the step that only one in twenty exceeds.
pub(super) fn without_spikes(values: &[f64]) -> Vec<f64> {
    let far = 5.0 * quantile(values.windows(2).map(|pair| (pair[1] - pair[0]).abs()), 0.95);
    let mut clean = values.to_vec();
    for (k, five) in values.array_windows::<5>().enumerate() {
        if (five[2] - five[1]).abs().max((five[2] - five[3]).abs()) > far {
            let median = quantile(*five, 0.5);
            if (five[2] - median).abs() > far {
                clean[k + 2] = median;
            }
        }
    }
    clean
}

/// The straight lines through `values` at the rising times `t`, sampled every `step`.
pub(super) fn resample(t: &[f64], values: &[f64], step: f64) -> Vec<f64> {
    let mut next = 1;
    let sample = |k| {
        let time = t[0] + k as f64 * step;
        while next + 1 < t.len() && t[next] < time {
            next += 1;
        }
        let along = (time - t[next - 1]) / (t[next] - t[next - 1]);
        values[next - 1] + along * (values[next] - values[next - 1])
    };
    (0..=((t[t.len() - 1] - t[0]) / step) as usize).map(sample).collect()
}

/// A fourth-order Butterworth filter, forwards and then backwards so that it delays nothing.
/// `cutoff` is in cycles a sample. The signal is continued by its reflection through each end.
pub(super) fn low_pass(values: &[f64], cutoff: f64) -> Vec<f64> {
    let last = values.len() - 1;
    let pad = ((3.0 / cutoff) as usize).min(last);
    let before = (1..=pad).rev().map(|k| 2.0 * values[0] - values[k]);
    let after = (1..=pad).map(|k| 2.0 * values[last] - values[last - k]);
    let mut padded = Vec::from_iter(before.chain(values.iter().copied()).chain(after));
    let warped = (PI * cutoff).tan();
    for _ in ["forwards", "backwards"] {
        for pole in [TAU / 16.0, 3.0 * TAU / 16.0] {
            // A state-variable section, which stays accurate at a low cutoff.
            let gain = 1.0 / (1.0 + warped * (warped + 2.0 * pole.cos()));
            let (mut band_state, mut low_state) = (0.0, padded[0]);
            for value in &mut padded {
                let band = gain * (band_state + warped * (*value - low_state));
                *value = low_state + warped * band;
                (band_state, low_state) = (2.0 * band - band_state, 2.0 * *value - low_state);
            }
        }
        padded.reverse();
    }
    padded[pad..=pad + last].to_vec()
}

/// The first and second derivative at sample `k`, to fourth order in the `step`.
pub(super) fn rates(values: &[f64], k: usize, step: f64) -> (f64, f64) {
    let [a, b, c, d] = [k - 2, k - 1, k + 1, k + 2].map(|at| values[at] - values[k]);
    ((8.0 * (c - b) - (d - a)) / (12.0 * step), (16.0 * (b + c) - (a + d)) / (12.0 * step * step))
}
