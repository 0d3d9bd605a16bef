//! Closing the loops: Gauss-Newton along a path that crosses no singular pose.

use core::mem::swap;

use kinelet_math::{Real, Twist, Vector3, abs, max, norm};

use crate::algorithm::dense;
use crate::configuration::{add_at, at, copy};
use crate::{ClosedChain, CoordinateKind, Dynamics, RobotError};

/// The most that a joint moves in an iteration, in radians or in sizes of the chain.
const STRIDE: f64 = 0.4;
/// The gap, as a fraction of the chain's size, that may be left in rows that no passive joint can
/// close. Files that round π/2 to 1.5708 need some.
const PLAY: f64 = 1e-4;
/// The iterations that the first assembly may take, whatever later calls are allowed.
const ASSEMBLY_ITERATIONS: u32 = 100;

fn dot<T: Real>(a: &Twist<T>, b: &Twist<T>) -> T {
    a.linear.dot(&b.linear) + a.angular.dot(&b.angular)
}

/// Column `i` of a Jacobian with `n` columns: a twist for each loop.
fn column<T: Real>(jacobian: &[Twist<T>], n: usize, i: usize) -> impl Iterator<Item = &Twist<T>> {
    (0..).map_while(move |k| jacobian.get(k * n + i))
}

fn inner<'a, T: Real>(
    a: impl Iterator<Item = &'a Twist<T>>,
    b: impl Iterator<Item = &'a Twist<T>>,
) -> T {
    a.zip(b).fold(T::ZERO, |sum, (a, b)| sum + dot(a, b))
}

impl<T: Real, D: Dynamics<T>> ClosedChain<'_, T, D> {
    /// Measures the chain, closes it near `assembly`, and makes that the starting pose.
    pub(super) fn assemble(&mut self, assembly: &[T]) -> Result<(), RobotError> {
        let (mut size, mut extent) = (T::ZERO, T::ZERO);
        for frame in self.loops.iter().flat_map(|tie| tie.frames()) {
            let pose = self.tree.frame_jacobian(frame, assembly, self.columns)?;
            let levers = self.columns.iter().filter(|column| column.angular != Vector3::zeros());
            size = levers.fold(size, |size, column| max(size, norm(&column.linear)));
            extent = max(extent, norm(&pose.position));
        }
        self.size = [size, extent].into_iter().find(|&length| length > T::ZERO).unwrap_or(T::ONE);
        self.extent = self.size + extent;

        copy(assembly, self.start);
        copy(assembly, self.a);
        self.walk(self.iterations.max(ASSEMBLY_ITERATIONS))?;
        copy(self.q, self.start);
        let n = self.q.len();
        for (scale, &i) in self.scales.iter_mut().zip(self.passive.iter()) {
            *scale = inner(column(self.jacobian, n, i), column(self.jacobian, n, i));
        }
        // With a motor too many, some driven motion opens a loop whatever the others do.
        for j in 0..self.driven.len() {
            self.v.fill(T::ZERO);
            self.add_unit_motion(j, T::ONE);
            self.gaps.fill(Twist::ZERO);
            self.add_gap_rates();
            let i = self.driven.get(j).copied().unwrap_or(0);
            let whole = inner(column(self.jacobian, n, i), column(self.jacobian, n, i));
            if self.gap_squared() > T::of(1e-4) * whole + self.rounding_squared() {
                return Err(RobotError::Unreachable);
            }
        }
        Ok(())
    }

    /// Solves for the driven positions `q`, unless that is the solution in hand.
    pub(super) fn close(&mut self, q: &[T]) -> Result<(), RobotError> {
        RobotError::check_length("q", q, self.driven.len())?;
        RobotError::check_finite(q)?;
        let wanted = || self.driven.iter().zip(q);
        if self.solved && wanted().all(|(&i, &q)| at(self.q, i) == q) {
            return Ok(());
        }
        self.a.fill(T::ZERO);
        wanted().for_each(|(&i, &q)| add_at(self.a, i, q));
        self.walk(self.iterations)
    }

    /// Goes from `start` to the driven positions in `a`. `v` is the step and `spare` the last pose.
    fn walk(&mut self, iterations: u32) -> Result<(), RobotError> {
        self.solved = false;
        copy(self.start, self.q);
        let (mut stepped, mut failure) = (false, RobotError::Unreachable);
        for _ in 0..iterations {
            self.linearize()?;
            self.v.fill(T::ZERO);
            self.driven.iter().for_each(|&i| add_at(self.v, i, at(self.a, i) - at(self.q, i)));
            let arrived = self.v.iter().all(|&step| step == T::ZERO);
            self.add_gap_rates();
            let crossed = stepped && !self.same_side();
            if crossed || !self.factor() {
                // A goal about as near as the margin to a singular pose is singular itself.
                let near = self.margin * self.size;
                if self.gap_squared() <= near * near || !stepped {
                    failure = RobotError::Singular;
                }
                if !crossed {
                    break;
                }
                self.q
                    .iter_mut()
                    .zip(self.spare.iter())
                    .for_each(|(q, &last)| *q = (*q + last) * T::HALF);
                continue;
            }
            if self.correct() <= self.rounding_squared() && arrived {
                let play = T::of(PLAY) * self.size;
                self.solved = self.gap_squared() <= play * play + self.rounding_squared();
                self.find_ratios();
                break;
            }
            self.passive
                .iter()
                .zip(self.correction.iter())
                .for_each(|(&i, &x)| add_at(self.v, i, x));
            self.stride();
            swap(&mut self.jacobian, &mut self.last_jacobian);
            stepped = true;
        }
        if self.solved { Ok(()) } else { Err(failure) }
    }

    /// Fills `gaps` and `jacobian` at `q`.
    fn linearize(&mut self) -> Result<(), RobotError> {
        let n = self.q.len();
        for (k, (tie, gap)) in self.loops.iter().zip(self.gaps.iter_mut()).enumerate() {
            let ([a, b], row) =
                (tie.frames(), self.jacobian.get_mut(k * n..k * n + n).unwrap_or_default());
            let a = self.tree.frame_jacobian(a, self.q, self.columns)?;
            let b = self.tree.frame_jacobian(b, self.q, row)?;
            let axis = a.rotation * Vector3::z();
            *gap = tie.gap(&a, &b, self.size);
            for (entry, &other) in row.iter_mut().zip(self.columns.iter()) {
                *entry = tie.gap_rate(*entry - other, &axis, self.size);
            }
        }
        Ok(())
    }

    /// Whether the last step crossed no singular pose. Crossing one turns the passive columns
    /// inside out, which makes a pivot of `J_lastᵀ J` negative.
    fn same_side(&mut self) -> bool {
        let (n, m) = (self.q.len(), self.passive.len());
        for (r, &i) in self.passive.iter().enumerate() {
            for (c, &j) in self.passive.iter().enumerate() {
                let product = inner(column(self.last_jacobian, n, i), column(self.jacobian, n, j));
                if let Some(entry) = self.factors.get_mut(r * m + c) {
                    *entry = product;
                }
            }
        }
        dense::pivots_are_positive(self.factors, m)
    }

    /// Factors `Jₚᵀ Jₚ`; false if a passive column is within the margin of the others' span.
    fn factor(&mut self) -> bool {
        let (n, m) = (self.q.len(), self.passive.len());
        for (r, (&i, &scale)) in self.passive.iter().zip(self.scales.iter()).enumerate() {
            for (c, &j) in self.passive.iter().enumerate().take(r + 1) {
                let product = inner(column(self.jacobian, n, i), column(self.jacobian, n, j));
                if let Some(entry) = self.factors.get_mut(r * m + c) {
                    *entry = product;
                }
            }
            if let Some(slot) = self.correction.get_mut(r) {
                *slot = max(scale, at(self.factors, r * m + r));
            }
        }
        dense::factor(self.factors, m).is_ok()
            && self.correction.iter().enumerate().all(|(r, &length_squared)| {
                let ratio = self.margin * at(self.factors, r * m + r);
                ratio * ratio * length_squared <= T::ONE
            })
    }

    /// Sets `correction` to the passive motion that best cancels `gaps`, and returns the square of
    /// the part it cancels.
    pub(super) fn correct(&mut self) -> T {
        let n = self.q.len();
        let pull = |i: usize| -inner(column(self.jacobian, n, i), self.gaps.iter());
        self.correction.iter_mut().zip(self.passive.iter()).for_each(|(x, &i)| *x = pull(i));
        dense::solve(self.factors, self.correction);
        self.correction
            .iter()
            .zip(self.passive.iter())
            .fold(T::ZERO, |sum, (&x, &i)| sum + x * pull(i))
    }

    fn find_ratios(&mut self) {
        let (n, m) = (self.q.len(), self.passive.len());
        for (j, &driven) in self.driven.iter().enumerate() {
            let ratios = self.ratios.get_mut(j * m..j * m + m).unwrap_or_default();
            for (ratio, &i) in ratios.iter_mut().zip(self.passive.iter()) {
                *ratio = -inner(column(self.jacobian, n, i), column(self.jacobian, n, driven));
            }
            dense::solve(self.factors, ratios);
        }
    }

    /// Takes the step in `v`, or as much of it as the stride allows.
    fn stride(&mut self) {
        let longest =
            self.v.iter().zip(self.tree.coordinates()).fold(T::ZERO, |longest, (&step, c)| {
                max(
                    longest,
                    if c.kind == CoordinateKind::Length {
                        abs(step) / self.size
                    } else {
                        abs(step)
                    },
                )
            });
        let share = T::of(STRIDE) / max(longest, T::of(STRIDE));
        copy(self.q, self.spare);
        self.q.iter_mut().zip(self.v.iter()).for_each(|(q, &step)| *q += step * share);
        if share == T::ONE {
            for &i in self.driven {
                if let Some(q) = self.q.get_mut(i) {
                    *q = at(self.a, i);
                }
            }
        }
    }

    /// `gaps += J v`.
    fn add_gap_rates(&mut self) {
        for (k, gap) in self.gaps.iter_mut().enumerate() {
            *gap += crate::task::combine(
                self.jacobian.get(k * self.v.len()..).unwrap_or_default(),
                self.v,
            );
        }
    }

    fn gap_squared(&self) -> T {
        inner(self.gaps.iter(), self.gaps.iter())
    }

    /// The square of the gap that rounding alone leaves. It grows with whole turns of the joints.
    fn rounding_squared(&self) -> T {
        let farthest = self.passive.iter().fold(T::ZERO, |far, &i| max(far, abs(at(self.q, i))));
        let gap = T::EPSILON * (T::of(16.0) * self.extent + T::TWO * farthest * self.size);
        gap * gap
    }
}
