//! Weighted least squares with a Gaussian prior, kept physically possible by an interior-point method.
//!
//! The variables are `z = (value − file's value) / prior_deviation`, and the cost is `½ (χ² + zᵀ z)`. The
//! barrier is `−μ Σ ln det J` over the bodies' pseudo-inertias, and `−μ ln` of each distance to a
//! bound. The problem is convex, and Newton's method follows its solution as `μ` falls.

use super::matrix::{Cholesky, Symmetric, add_scaled, dot};
use super::pseudo_inertia::{self, PseudoInertia};
use super::runs::FOLDS;
use super::unknowns::Unknowns;
use super::windows::Sums;

/// A fitted body keeps this share of a typical one, so that rounding cannot make it impossible.
const MARGIN: f64 = 1e-4;
/// The least and the most prior deviation of the file's inertias, as a share of their size.
const PRIOR_SCALE: [f64; 2] = [0.1, 100.0];

pub(super) struct Problem<'a> {
    unknowns: &'a Unknowns,
    pub(super) prior_deviation: Vec<f64>,
    /// The cost is `½ zᵀ hessian z − descentᵀ z`.
    hessian: Symmetric,
    descent: Vec<f64>,
    pub(super) factor: Cholesky,
}

impl<'a> Problem<'a> {
    /// From every fold but the one that is `held_back`. `prior_scale` scales the bodies' priors. `None`
    /// if the numbers overflow.
    pub(super) fn new(
        unknowns: &'a Unknowns,
        sums: &[Sums],
        held_back: Option<usize>,
        prior_scale: f64,
    ) -> Option<Self> {
        let count = unknowns.file.len();
        let mut total = Symmetric::zeros(count + 1);
        for fold in (0..FOLDS).filter(|&fold| Some(fold) != held_back) {
            sums.iter().for_each(|joint| total.add_at(&joint.columns, &joint.folds[fold]));
        }
        let mut prior_deviation = unknowns.prior_deviation.clone();
        prior_deviation[..unknowns.inertial()]
            .iter_mut()
            .for_each(|prior_deviation| *prior_deviation *= prior_scale);
        let slope = total.times(&[&unknowns.file[..], &[-1.0]].concat());
        let descent =
            Vec::from_iter(slope.iter().zip(&prior_deviation).map(|(slope, s)| -slope * s));
        let mut hessian = Symmetric::zeros(count);
        for i in 0..count {
            (0..=i).for_each(|j| {
                hessian[(i, j)] = total[(i, j)] * prior_deviation[i] * prior_deviation[j]
            });
            // The 1 is the prior's. The relative term outweighs the rounding in sums of very exact data.
            hessian[(i, i)] += 1.0 + 1e-11 * hessian[(i, i)];
        }
        let factor = hessian.clone().cholesky()?;
        Some(Self { unknowns, prior_deviation, hessian, descent, factor })
    }

    /// The best values, possible or not.
    pub(super) fn unconstrained(&self) -> Vec<f64> {
        self.values(&self.factor.solve(&self.descent))
    }

    /// The prior scale that the log supports, by MacKay's update of the evidence: the mean square of the
    /// changes, over the number of them that the log determines.
    pub(super) fn better_prior_scale(&self, prior_scale: f64) -> f64 {
        let inertial = self.unknowns.inertial();
        let z = &self.factor.solve(&self.descent)[..inertial];
        let open: f64 = self.factor.inverse_diagonal()[..inertial].iter().sum();
        let ratio = (dot(z, z) + 1.0) / (inertial as f64 - open + 1.0);
        (prior_scale * ratio.sqrt()).clamp(PRIOR_SCALE[0], PRIOR_SCALE[1])
    }

    /// Whether the log would hardly notice if this unknown alone moved by its prior deviation.
    pub(super) fn is_unseen(&self, unknown: usize) -> bool {
        self.hessian[(unknown, unknown)] < 2.0
    }

    /// Whether an unknown owes its remaining `variance` (a share of what it was) more to the file than
    /// to the log. With `C` the covariance of `z`, the file's part of `Cₖₖ` is `(C²)ₖₖ`.
    pub(super) fn is_combined(&self, unknown: usize, variance: f64) -> bool {
        let unit = Vec::from_iter((0..self.prior_deviation.len()).map(|k| f64::from(k == unknown)));
        let column = self.factor.solve(&unit);
        dot(&column, &column) > 0.5 * variance
    }

    /// The best values that are physically possible.
    pub(super) fn constrained(&self) -> Vec<f64> {
        let mut z = self.interior();
        let start = 0.5 * dot(&z, &self.hessian.times(&z)) - dot(&self.descent, &z);
        let least = -0.5 * self.factor.inverse_form(&self.descent);
        let mut weight = ((start - least) / z.len() as f64).max(1.0);
        while weight > 1e-7 {
            for _ in 0..50 {
                let Some((step, decrement)) = self.newton(&z, weight) else { break };
                // The damped step of a self-concordant function, which cannot leave its domain.
                let length = if decrement < 0.25 { 1.0 } else { 1.0 / (1.0 + decrement) };
                let mut next = z.clone();
                add_scaled(&mut next, length, &step);
                if !self.is_interior(&self.values(&next)) {
                    break;
                }
                z = next;
                if decrement < 0.1 {
                    break;
                }
            }
            weight *= 0.3;
        }
        self.with_unseen_restored(self.values(&z))
    }

    fn values(&self, z: &[f64]) -> Vec<f64> {
        (0..z.len()).map(|k| self.unknowns.file[k] + self.prior_deviation[k] * z[k]).collect()
    }

    /// A body's pseudo-inertia less its margin.
    fn slack(&self, body: usize, values: &[f64]) -> PseudoInertia {
        pseudo_inertia::of(&values[10 * body..]) - self.unknowns.blocks[body].typical * MARGIN
    }

    fn is_interior(&self, values: &[f64]) -> bool {
        let is_body = |body| pseudo_inertia::factor(&self.slack(body, values)).is_some();
        let mut bounded = values.iter().zip(&self.unknowns.bounds);
        (0..self.unknowns.blocks.len()).all(is_body)
            && bounded.all(|(value, [least, most])| least < value && value < most)
    }

    /// A point near the file's values that is strictly possible.
    fn interior(&self) -> Vec<f64> {
        let Unknowns { blocks, file, bounds, .. } = self.unknowns;
        let mut values = file.clone();
        for (body, block) in blocks.iter().enumerate() {
            let inside = pseudo_inertia::padded(&self.slack(body, file), &block.typical, 0.01);
            let inside = pseudo_inertia::parameters(&(inside + block.typical * 0.01));
            values[10 * body..][..10].copy_from_slice(&inside);
        }
        let within = |k: usize| {
            let room = 0.01 * self.prior_deviation[k];
            values[k].max(bounds[k][0] + room).min(bounds[k][1] - room)
        };
        (0..file.len()).map(|k| (within(k) - file[k]) / self.prior_deviation[k]).collect()
    }

    /// Newton's step, and its decrement, with a barrier of this `weight`.
    fn newton(&self, z: &[f64], weight: f64) -> Option<(Vec<f64>, f64)> {
        let (values, mut hessian) = (self.values(z), self.hessian.clone());
        let mut descent = self.descent.clone();
        add_scaled(&mut descent, -1.0, &self.hessian.times(z));
        for body in 0..self.unknowns.blocks.len() {
            let (first, inverse) =
                (10 * body, pseudo_inertia::inverse(&self.slack(body, &values))?);
            // With A = J⁻¹ ∂J, ln det J has the slopes tr Aᵢ and the curvatures −tr Aᵢ Aⱼ.
            let changes: [_; 10] = std::array::from_fn(|i| {
                let mut change = [0.0; 10];
                change[i] = self.prior_deviation[first + i];
                inverse * pseudo_inertia::of(&change)
            });
            for i in 0..10 {
                descent[first + i] += weight * changes[i].trace();
                for j in 0..=i {
                    hessian[(first + i, first + j)] += weight * changes[i].tr_dot(&changes[j]);
                }
            }
        }
        for (k, bounds) in self.unknowns.bounds.iter().enumerate() {
            for slope in bounds.map(|bound| self.prior_deviation[k] / (values[k] - bound)) {
                descent[k] += weight * slope;
                hessian[(k, k)] += weight * slope * slope;
            }
        }
        let step = hessian.cholesky()?.solve(&descent);
        let decrement = (dot(&step, &descent) / weight).max(0.0).sqrt();
        Some((step, decrement))
    }

    /// Puts what the log cannot show back to the file's value, wherever that leaves a possible body,
    /// and what only the barrier keeps off its least value onto it.
    fn with_unseen_restored(&self, mut values: Vec<f64>) -> Vec<f64> {
        let Unknowns { blocks, file, bounds, .. } = self.unknowns;
        for (body, block) in blocks.iter().enumerate() {
            let unseen =
                Vec::from_iter((10 * body..10 * (body + 1)).filter(|&k| self.is_unseen(k)));
            for group in [&unseen[..]].into_iter().chain(unseen.chunks(1)) {
                let mut trial = values.clone();
                group.iter().for_each(|&k| trial[k] = file[k]);
                let own = 10 * body..10 * (body + 1);
                // The file may give a point or a thin rod, which are only just possible.
                let slack = if trial[own.clone()] == file[own] { 1e-12 } else { -0.5 * MARGIN };
                let inertia = pseudo_inertia::of(&trial[10 * body..]) + block.typical * slack;
                if pseudo_inertia::factor(&inertia).is_some() {
                    values = trial;
                }
            }
        }
        for k in self.unknowns.inertial()..values.len() {
            let room = (values[k] - bounds[k][0]) / self.prior_deviation[k];
            if self.is_unseen(k) {
                values[k] = file[k];
            } else if room * self.hessian[(k, k)].sqrt() < 0.01 {
                values[k] = bounds[k][0];
            }
        }
        values
    }
}
