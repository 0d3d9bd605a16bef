//! Derivatives from samples at any times.

/// The weights that give the first and second derivative at `times[at]` of the polynomial through
/// up to four samples.
pub(super) fn weights(times: &[f64], at: usize) -> [[f64; 2]; 4] {
    let mut weights = [[0.0; 2]; 4];
    for (j, weight) in weights.iter_mut().enumerate().take(times.len()) {
        // The value, slope and curvature of Lagrange's polynomial, built up one factor at a time.
        let (mut value, mut slope, mut curvature) = (1.0, 0.0, 0.0);
        for k in (0..times.len()).filter(|&k| k != j) {
            let (rate, offset) = (1.0 / (times[j] - times[k]), times[at] - times[k]);
            curvature = rate * (curvature * offset + 2.0 * slope);
            slope = rate * (slope * offset + value);
            value *= rate * offset;
        }
        *weight = [slope, curvature];
    }
    weights
}
