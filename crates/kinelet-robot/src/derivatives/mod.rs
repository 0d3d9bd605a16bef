//! The derivatives of inverse and forward dynamics.

mod direction;
mod rigid;

pub(crate) use direction::Direction;

use kinelet_math::{Real, Twist, Wrench};
use kinelet_state::{Arena, Word};

use crate::algorithm::{Tree, dense};
use crate::configuration::{add_at, at, copy};
use crate::spatial::cross;
use crate::{Coordinate, Dynamics, Loads, Losses, Model, Robot, RobotError};
use rigid::{Axis, Matrices, Subtree};

/// The result of inverse or forward dynamics, with its derivatives, from
/// [`Robot::inverse_dynamics_derivatives`] or [`Robot::forward_dynamics_derivatives`].
///
/// Each matrix is stored row by row, with a row for each entry of the result and a column for each
/// entry of `v`. Dry friction that is not smoothed has a slope of zero, even at rest.
#[derive(Debug)]
pub struct Derivatives<'m, T: Real> {
    value: &'m mut [T],
    matrices: Matrices<'m, T>,
    /// Room for the mass matrix's factors.
    spare: &'m mut [T],
    /// The torque that each joint passes on to its links and its spring.
    load: &'m mut [T],
    columns: &'m mut [Twist<T>],
    subtrees: &'m mut [Subtree<T>],
    axes: &'m mut [Axis<T>],
}

impl<'m, T: Real> Derivatives<'m, T> {
    /// The words of memory that `model` needs.
    pub const fn words_for(model: &Model<'_, T>) -> usize {
        Self::words(model.bodies().len(), model.velocities())
    }

    /// The same before there is a model, from its number of bodies and the length of `v`.
    pub const fn words(bodies: usize, velocities: usize) -> usize {
        Arena::words::<T>(velocities.saturating_mul(velocities))
            .saturating_mul(4)
            .saturating_add(Arena::words::<T>(velocities).saturating_mul(2))
            .saturating_add(Arena::words::<Twist<T>>(velocities))
            .saturating_add(Arena::words::<Subtree<T>>(bodies))
            .saturating_add(Arena::words::<Axis<T>>(bodies.saturating_add(velocities)))
    }

    /// Zeros for `model`, in at least [`words_for`](Self::words_for) of `memory`.
    pub fn new(model: &Model<'_, T>, memory: &'m mut [Word]) -> Result<Self, RobotError> {
        let (n, bodies, mut arena) = (model.velocities(), model.bodies().len(), Arena::new(memory));
        let small = RobotError::Memory { needed: Self::words_for(model) };
        let columns = arena.take(n, Twist::ZERO).ok_or(small)?;
        let subtrees = arena.take(bodies, Subtree::ZERO).ok_or(small)?;
        let axes = arena.take(bodies.saturating_add(n), Axis::ZERO).ok_or(small)?;
        let mut take = |rows: usize| arena.take(rows.saturating_mul(n), T::ZERO).ok_or(small);
        let matrices = Matrices { position: take(n)?, velocity: take(n)?, input: take(n)? };
        Ok(Self {
            value: take(1)?,
            matrices,
            spare: take(n)?,
            load: take(1)?,
            columns,
            subtrees,
            axes,
        })
    }

    /// `tau` after inverse dynamics, and `a` after forward dynamics.
    pub fn value(&self) -> &[T] {
        self.value
    }

    /// Its derivative by `q`, moved as [`Model::integrate`] moves it: a floating or ball joint's
    /// columns are in that joint's own axes.
    pub fn by_position(&self) -> &[T] {
        self.matrices.position
    }

    /// Its derivative by `v`.
    pub fn by_velocity(&self) -> &[T] {
        self.matrices.velocity
    }

    /// Its derivative by `a` after inverse dynamics, and by `tau` after forward dynamics.
    pub fn by_input(&self) -> &[T] {
        self.matrices.input
    }

    fn check(&self, model: &Model<'_, T>) -> Result<(), RobotError> {
        let fits =
            self.value.len() == model.velocities() && self.subtrees.len() == model.bodies().len();
        RobotError::require(fits, "the derivatives' memory", "made for this model")
    }

    /// Everything but friction, after `place_for` and `body_forces`.
    fn differentiate(
        &mut self,
        tree: &mut Tree<'_, T>,
        loads: &Loads<'_, T>,
    ) -> Result<(), RobotError> {
        rigid::differentiate(tree, loads, self.subtrees, self.axes, &mut self.matrices)?;
        let n = self.value.len();
        // That took each external wrench to turn with its body, but it is fixed in the world's axes.
        for (frame, wrench) in loads.external() {
            let frame = tree.model.frame(*frame)?;
            let point = tree.location(frame.body).point(&frame.pose.position);
            tree.jacobian(frame.body, &point, self.columns);
            for (j, Twist { angular: turn, .. }) in self.columns.iter().enumerate() {
                let change = Wrench::new(cross(turn, &wrench.force), cross(turn, &wrench.torque));
                for (i, column) in self.columns.iter().enumerate() {
                    add_at(self.matrices.position, i * n + j, change.power(column));
                }
            }
        }
        for (i, coordinate) in tree.model.coordinates().iter().enumerate() {
            add_at(self.matrices.input, i * (n + 1), coordinate.rotor_inertia);
            if !matches!(loads.losses(), Losses::None) {
                add_at(self.matrices.position, i * (n + 1), coordinate.stiffness);
            }
        }
        Ok(())
    }

    /// Adds the slopes of friction, which may grow with the load.
    fn add_friction(&mut self, losses: &Losses<'_, T>, coordinates: &[Coordinate<T>], v: &[T]) {
        let n = self.value.len();
        for (i, coordinate) in coordinates.iter().enumerate() {
            let (by_velocity, by_load) = losses.slopes(coordinate, i, at(v, i), at(self.load, i));
            if by_load != T::ZERO {
                let Matrices { position, velocity, input } = &mut self.matrices;
                for matrix in [position, velocity, input] {
                    matrix.iter_mut().skip(i * n).take(n).for_each(|x| *x *= T::ONE + by_load);
                }
            }
            add_at(self.matrices.velocity, i * (n + 1), by_velocity);
        }
    }

    /// Turns the derivatives of inverse dynamics, less friction, into those of forward dynamics:
    /// `∂a/∂x = −M⁻¹ ∂load/∂x`.
    fn invert(
        &mut self,
        losses: &Losses<'_, T>,
        coordinates: &[Coordinate<T>],
        v: &[T],
    ) -> Result<(), RobotError> {
        let (n, Matrices { position, velocity, input }) = (self.value.len(), &mut self.matrices);
        copy(input, self.spare);
        dense::factor(self.spare, n).map_err(RobotError::massless)?;
        input.fill(T::ZERO);
        for (i, coordinate) in coordinates.iter().enumerate() {
            let (by_velocity, by_load) = losses.slopes(coordinate, i, at(v, i), at(self.load, i));
            add_at(velocity, i * (n + 1), by_velocity / (T::ONE + by_load));
            add_at(input, i * (n + 1), -T::ONE / (T::ONE + by_load));
        }
        solve_negated(self.spare, n, [position, velocity, input]).ok_or(RobotError::NotFinite)
    }

    fn check_finite(&self) -> Result<(), RobotError> {
        let all = [self.value(), self.by_position(), self.by_velocity(), self.by_input()];
        all.into_iter().try_for_each(RobotError::check_finite)
    }
}

/// `X = −(L Lᵀ)⁻¹ X` for each of the `n` by `n` `matrices`, with `factors` from [`dense::factor`].
fn solve_negated<T: Real>(factors: &[T], n: usize, matrices: [&mut [T]; 3]) -> Option<()> {
    let [x, y, z] = matrices;
    // Takes `share` of row `k` from row `i` of each. One loop serves all three.
    let combine = |[x, y, z]: [&mut [T]; 3], i: usize, k: usize, share: T| {
        let [(x, a), (y, b), (z, c)] = [rows(x, n, i, k)?, rows(y, n, i, k)?, rows(z, n, i, k)?];
        for j in 0..n {
            *x.get_mut(j)? -= share * *a.get(j)?;
            *y.get_mut(j)? -= share * *b.get(j)?;
            *z.get_mut(j)? -= share * *c.get(j)?;
        }
        Some(())
    };
    // With `L = U D`, where `U` has ones on its diagonal, this is `U⁻ᵀ (−D⁻²) U⁻¹`.
    let ratio = |i: usize, k: usize| at(factors, i * n + k) * at(factors, k * (n + 1));
    for i in 0..n {
        (0..i).try_for_each(|k| combine([x, y, z], i, k, ratio(i, k)))?;
    }
    for i in 0..n {
        let scale = -at(factors, i * (n + 1)) * at(factors, i * (n + 1));
        let own = i * n..i * n + n;
        let three =
            x.get_mut(own.clone())?.iter_mut().zip(y.get_mut(own.clone())?).zip(z.get_mut(own)?);
        three.for_each(|((x, y), z)| (*x, *y, *z) = (*x * scale, *y * scale, *z * scale));
    }
    for k in (0..n).rev() {
        (0..k).try_for_each(|i| combine([x, y, z], i, k, ratio(k, i)))?;
    }
    Some(())
}

/// Row `i` of an `n` by `n` matrix to change, and another row `k`.
fn rows<T>(matrix: &mut [T], n: usize, i: usize, k: usize) -> Option<(&mut [T], &[T])> {
    let (above, below) = matrix.split_at_mut_checked(i.max(k) * n)?;
    let (first, second) = (above.get_mut(i.min(k) * n..)?.get_mut(..n)?, below.get_mut(..n)?);
    Some(if i < k { (first, second) } else { (second, first) })
}

impl<T: Real> Robot<'_, T> {
    /// Inverse dynamics, and its derivatives. It takes time in proportion to bodies times depth.
    #[doc(alias = "rnea_derivatives")]
    pub fn inverse_dynamics_derivatives(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        a: &[T],
        out: &mut Derivatives<'_, T>,
    ) -> Result<(), RobotError> {
        let (coordinates, losses) = (self.model().coordinates(), loads.losses());
        out.check(self.model())?;
        RobotError::check_length("v", v, coordinates.len())?;
        RobotError::check_length("a", a, coordinates.len())?;
        let mut tree = self.tree();
        tree.place_for(loads, q)?;
        tree.body_forces(loads, v, a)?;
        tree.joint_forces(a, out.load);
        losses.add_springs(coordinates, q, out.load);
        copy(out.load, out.value);
        losses.add(coordinates, v, out.value)?;
        out.differentiate(&mut tree, loads)?;
        out.add_friction(losses, coordinates, v);
        out.check_finite()
    }

    /// Forward dynamics, and its derivatives. It takes time as the cube of the length of `v`.
    #[doc(alias = "aba_derivatives")]
    pub fn forward_dynamics_derivatives(
        &mut self,
        loads: &Loads<'_, T>,
        q: &[T],
        v: &[T],
        tau: &[T],
        out: &mut Derivatives<'_, T>,
    ) -> Result<(), RobotError> {
        let (coordinates, losses) = (self.model().coordinates(), loads.losses());
        out.check(self.model())?;
        // This leaves the bodies placed.
        self.forward_dynamics(loads, q, v, tau, out.value)?;
        let mut tree = self.tree();
        tree.body_forces(loads, v, out.value)?;
        tree.joint_forces(out.value, out.load);
        losses.add_springs(coordinates, q, out.load);
        out.differentiate(&mut tree, loads)?;
        out.invert(losses, coordinates, v)?;
        out.check_finite()
    }
}
