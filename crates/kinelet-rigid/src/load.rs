//! Forces with stiffness and damping, and the terms that a lever arm adds to them.

use kinelet_math::nalgebra::ArrayStorage;
use kinelet_math::{Matrix3, Matrix6, Real, Twist, UnitQuaternion, Vector3, Wrench};
use kinelet_math::{all_finite, norm, rotation, sin_cos, skew};

use crate::error::require;
use crate::properties::not_negative;
use crate::{ImplicitLoad, PointState, RigidBody, RigidError};

const fn zeros<T: Real>() -> Matrix6<T> {
    Matrix6::from_array_storage(ArrayStorage([[T::ZERO; 6]; 6]))
}

/// A force and torque for one step, with their stiffness `K = −∂f/∂x` and damping `D = −∂f/∂v`.
///
/// Everything is in world axes, linear part first. `K` and `D` are positive for a spring and a
/// damper, and `K`'s last three columns are by a small rotation in world axes. Whatever is at the
/// other end must have a prescribed motion: between two dynamic bodies, use a soft constraint row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Load<T: Real> {
    wrench: Wrench<T>,
    stiffness: Option<Matrix6<T>>,
    damping: Option<Matrix6<T>>,
    other_end: Twist<T>,
    point: Option<Vector3<T>>,
    /// Whether `K` and `D` are by the motion of the centre of mass, not of `point`.
    by_center: bool,
}

impl<T: Real> Load<T> {
    /// A load at the centre of mass. `wrench` is its whole value now, damping force included.
    pub const fn new(wrench: Wrench<T>) -> Self {
        let other_end = Twist::ZERO;
        Self { wrench, stiffness: None, damping: None, other_end, point: None, by_center: false }
    }

    /// A force, N, at the centre of mass.
    pub fn force(force: impl Into<Vector3<T>>) -> Self {
        Self::new(Wrench::new(force, Vector3::zeros()))
    }

    /// A torque, N·m.
    pub fn torque(torque: impl Into<Vector3<T>>) -> Self {
        Self::new(Wrench::new(Vector3::zeros(), torque))
    }

    /// With the stiffness `K`: N/m in the first block, N·m/rad in the last.
    pub const fn stiffness(self, stiffness: Matrix6<T>) -> Self {
        Self { stiffness: Some(stiffness), ..self }
    }

    /// With the damping `D`: N·s/m in the first block, N·m·s/rad in the last.
    pub const fn damping(self, damping: Matrix6<T>) -> Self {
        Self { damping: Some(damping), ..self }
    }

    /// With the velocity of the other end, where the load acts. The default is rest.
    pub const fn other_end(self, other_end: Twist<T>) -> Self {
        Self { other_end, ..self }
    }

    /// Acting at `point` (m, body frame), with `K` and `D` by the motion *of that point*: a spring
    /// tied there is `diag(k, k, k, 0, 0, 0)`.
    pub fn at(self, point: impl Into<Vector3<T>>) -> Self {
        Self { point: Some(point.into()), by_center: false, ..self }
    }

    /// Acting at `point` (m, body frame), with `K` and `D` by the motion *of the centre of mass*:
    /// a spring tied there has `[k 1, −k [r]]` in its first three rows, for the lever arm `r`.
    pub fn at_with_body_derivatives(self, point: impl Into<Vector3<T>>) -> Self {
        Self { by_center: true, ..self.at(point) }
    }
}

/// The loads added since the last step: as they are reported, and as they are stepped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pending<T: Real> {
    pub(crate) stiffness: Matrix6<T>,
    pub(crate) damping: Matrix6<T>,
    pub(crate) implicit: ImplicitLoad<T>,
}

impl<T: Real> Pending<T> {
    pub(crate) const NONE: Self =
        Self { stiffness: zeros(), damping: zeros(), implicit: ImplicitLoad::ZERO };

    fn add_at(&mut self, load: &Load<T>, lever: &Vector3<T>, turn: &UnitQuaternion<T>) {
        let (mut k, mut d) = (load.stiffness.unwrap_or(zeros()), load.damping.unwrap_or(zeros()));
        let (mut point_k, mut point_d) = (k, d);
        // The lever moves by −[r] δθ for a small turn, and by −[r] J δW for a change in the
        // rotation vector W.
        let r = skew(lever);
        let lever_by_vector = -r * turn_per_vector(turn);
        if load.by_center {
            add_to_turning_columns(&mut point_k, &r);
            add_to_turning_columns(&mut point_d, &r);
        } else {
            add_to_turning_columns(&mut k, &lever_by_vector);
            add_to_turning_columns(&mut d, &-r);
        }
        self.implicit.add(&load.wrench, &point_k, &point_d, &load.other_end, Some(lever));

        // The torque r × F gains r × δF in both matrices, and δr × F in the stiffness.
        for [x, y, z, u, v, w] in k.data.0.iter_mut().chain(&mut d.data.0) {
            let torque = lever.cross(&Vector3::new(*x, *y, *z));
            (*u, *v, *w) = (*u + torque.x, *v + torque.y, *w + torque.z);
        }
        let swing = (skew(&load.wrench.force) * lever_by_vector).data.0;
        for j in 0..3 {
            for i in 0..3 {
                k.data.0[3 + j][3 + i] += swing[j][i];
            }
        }
        self.stiffness += k;
        self.damping += d;
    }
}

fn add_to_linear_diagonal<T: Real>(m: &mut Matrix6<T>, value: T) {
    for i in 0..3 {
        m.data.0[i][i] += value;
    }
}

/// Adds `m`'s first three columns, times `by`, to its last three.
fn add_to_turning_columns<T: Real>(m: &mut Matrix6<T>, by: &Matrix3<T>) {
    let m = &mut m.data.0;
    for (j, by) in by.data.0.iter().enumerate() {
        for i in 0..6 {
            m[3 + j][i] += m[0][i] * by[0] + m[1][i] * by[1] + m[2][i] * by[2];
        }
    }
}

/// `J` in `δθ = J δW`, which takes a change in the rotation vector `W = θ u` to a small turn in
/// world axes: `1 + (1 − cos θ)/θ [u] + (1 − sin θ/θ) [u]²`, and 1 at `θ = 0`.
fn turn_per_vector<T: Real>(turn: &UnitQuaternion<T>) -> Matrix3<T> {
    let vector = rotation::to_vector(turn);
    let angle = norm(&vector);
    if angle < T::EPSILON {
        return Matrix3::identity();
    }
    let (u, (sin, cos)) = (skew(&(vector / angle)), sin_cos(angle * T::HALF));
    let ratio = T::TWO * sin / angle;
    Matrix3::identity() + u * (ratio * sin) + u * u * (T::ONE - ratio * cos)
}

/// # Loads
///
/// Loads add up, act for one step, and are cleared by [`after_update`](Self::after_update). A
/// lever arm is taken when its load is added, so set the state and the mass first.
impl<T: Real> RigidBody<'_, T> {
    /// Adds a load for the next step. It is refused if it is not finite, if the body has no mass
    /// or has a fault, or between [`update`](Self::update) and the end of that step.
    #[doc(alias = "addExternalGeneralizedForce")]
    pub fn add_load(&mut self, load: &Load<T>) -> Result<(), RigidError> {
        self.check_takes_loads()?;
        let finite = |m: &Option<Matrix6<T>>| m.as_ref().is_none_or(|m| all_finite(m.as_slice()));
        require(load.wrench.is_finite(), "a load's force and torque", "finite")?;
        require(finite(&load.stiffness), "a load's stiffness", "finite")?;
        require(finite(&load.damping), "a load's damping", "finite")?;
        require(load.other_end.is_finite(), "the velocity of a load's other end", "finite")?;

        let pending = &mut self.pending;
        if let Some(point) = &load.point {
            require(all_finite(point), "a load's point", "finite")?;
            let turn = &self.current.pose.rotation;
            pending.add_at(load, &(turn * (point - self.properties.center())), turn);
        } else if load.stiffness.is_none() && load.damping.is_none() {
            pending.implicit.add_diagonal(&load.wrench, &[T::ZERO; 6], &[T::ZERO; 6], &Twist::ZERO);
        } else {
            let zero = zeros();
            let k = load.stiffness.as_ref().unwrap_or(&zero);
            let d = load.damping.as_ref().unwrap_or(&zero);
            pending.implicit.add(&load.wrench, k, d, &load.other_end, None);
            pending.stiffness += k;
            pending.damping += d;
        }
        Ok(())
    }

    /// Adds, for the next step, a spring of no length (N/m) and a damper (N·s/m) from `point`
    /// (m, body frame) to `anchor`. Returns their force on the body now, N, in world axes.
    pub fn add_spring(
        &mut self,
        point: impl Into<Vector3<T>>,
        anchor: &PointState<T>,
        stiffness: T,
        damping: T,
    ) -> Result<Vector3<T>, RigidError> {
        let k = not_negative(stiffness, "a spring's stiffness")?;
        let d = not_negative(damping, "a spring's damping")?;
        let (point, o) = (point.into(), T::ZERO);
        let tied = self.point(point);
        let force =
            (anchor.position() - tied.position()) * k + (anchor.velocity() - tied.velocity()) * d;
        require(all_finite(&force), "a spring's point, anchor and force", "finite")?;
        let other_end = Twist::new(anchor.velocity(), [o; 3]);
        if point == self.properties.center() {
            self.check_takes_loads()?;
            let (pending, wrench) = (&mut self.pending, Wrench::new(force, [o; 3]));
            pending.implicit.add_diagonal(
                &wrench,
                &[k, k, k, o, o, o],
                &[d, d, d, o, o, o],
                &other_end,
            );
            add_to_linear_diagonal(&mut pending.stiffness, k);
            add_to_linear_diagonal(&mut pending.damping, d);
        } else {
            let mut load = Load::force(force).other_end(other_end).at(point);
            add_to_linear_diagonal(load.stiffness.insert(zeros()), k);
            add_to_linear_diagonal(load.damping.insert(zeros()), d);
            self.add_load(&load)?;
        }
        Ok(force)
    }

    /// The sum of the loads added for the next step, about the centre of mass, in world axes.
    #[doc(alias = "getExternalGeneralizedForce")]
    pub fn load(&self) -> Wrench<T> {
        self.pending.implicit.wrench()
    }

    /// What [`load`](Self::load) was in the last finished step.
    pub const fn last_load(&self) -> Wrench<T> {
        self.last_load
    }

    /// The stiffness of [`load`](Self::load), by the motion of the centre of mass.
    ///
    /// Each `K` counts as it was given, symmetric or not. The terms that come from a lever arm
    /// turning are derivatives by the body's [rotation vector](rotation::to_vector).
    #[doc(alias = "getExternalGeneralizedStiffness")]
    pub const fn load_stiffness(&self) -> &Matrix6<T> {
        &self.pending.stiffness
    }

    /// The damping of [`load`](Self::load), by the body's velocity.
    #[doc(alias = "getExternalGeneralizedDamping")]
    pub const fn load_damping(&self) -> &Matrix6<T> {
        &self.pending.damping
    }
}
