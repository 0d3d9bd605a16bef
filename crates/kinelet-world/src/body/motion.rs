//! One body's part in a substep: its loads and damping and, if it is lone, its motion.
//!
//! A lone body turns by the implicit midpoint rule, with half of the change that torques give before
//! the turn and half after. Without torques that keeps its energy and its angular momentum.

use kinelet_math::{Cholesky, Matrix3, Matrix6, Real, Twist, UnitQuaternion, Vector3, Wrench};
use kinelet_math::{add_compensated, mul, rotation, sqrt, transpose_mul};
use kinelet_rigid::ImplicitLoad;

use super::{Body, State};
use crate::elastic::implicitness;
use crate::pool::NONE;

/// The square of the turn, rad, up to which `rotation::advance` is accurate.
const SMALL_TURN_SQUARED: f64 = 0.64;

/// The rounding in a solve, as a multiple of the precision times the impulses on a body.
const ROUNDING: f64 = 32.0;

/// The 6×6 matrices of a body that has a stiffness or damping in this substep.
#[derive(Clone, Copy)]
pub(crate) struct Implicit<T: Real> {
    pub(super) load: ImplicitLoad<T>,
    /// What the load adds to the body's mass matrix: `h D + h² K`.
    matrix: [[T; 6]; 6],
    /// For a lone body, the factors of the sum.
    factors: Option<Cholesky<T, 6>>,
    /// Set with the load, so that firmware with no such load links none of this code.
    linearize: Option<fn(&mut Self, &mut Body<T>, T)>,
}

impl<T: Real> Implicit<T> {
    pub(super) const BLANK: Self = Self {
        load: ImplicitLoad::ZERO,
        matrix: [[T::ZERO; 6]; 6],
        factors: None,
        linearize: None,
    };

    /// Makes this the entry of a body with no load yet.
    pub(super) fn start(&mut self) {
        self.load = ImplicitLoad::ZERO;
        self.linearize = Some(Self::linearize);
    }

    #[inline(never)]
    fn linearize(&mut self, body: &mut Body<T>, h: T) {
        let (axes, moments) = (body.principal_axes(), body.inertia.principal.values);
        let weighted = scale_columns(&axes, &moments);
        let [x, y, z] = axes.data.0;
        let column = |k: usize| mul(&weighted, &Vector3::new(x[k], y[k], z[k])).data.0[0];
        let inertia = Matrix3::from([column(0), column(1), column(2)]);
        let (load, matrix) = self.load.linearized(&inertia, &body.now.velocity, h);
        (body.load, self.matrix) = (body.load + load, matrix.data.0);
        if body.is_lone() {
            let mut whole = body.added_inertia(Some(self), h);
            for i in 0..3 {
                whole.data.0[i][i] += body.inertia.given.mass();
                (0..3).for_each(|j| whole.data.0[i + 3][j + 3] += inertia.data.0[i][j]);
            }
            self.factors = Cholesky::new(&whole);
        }
    }

    /// `Sᵀ w`. Without factors no step exists, and the result says so.
    #[inline(never)]
    pub(crate) fn scale(&self, load: &Wrench<T>) -> [T; 6] {
        self.factors
            .as_ref()
            .map_or([T::INFINITY; 6], |it| it.solve_lower(&load.to_vector()).data.0[0])
    }

    /// `S u`.
    #[inline(never)]
    pub(super) fn unscale(&self, scaled: &[T; 6]) -> Twist<T> {
        let solved = self.factors.as_ref().map(|it| it.solve_upper(&(*scaled).into()).data.0[0]);
        Twist::from_array(solved.unwrap_or([T::INFINITY; 6]))
    }
}

impl<T: Real> Body<T> {
    /// Whether its damping or its stiff loads add to its mass matrix in this substep.
    pub(crate) fn is_damped(&self) -> bool {
        let damping = self.linear_damping + self.angular_damping + self.drag[0] + self.drag[1];
        self.is_dynamic() && (damping > T::ZERO || self.implicit != NONE)
    }

    /// What its damping adds to its mass and to each moment of inertia.
    fn added_masses(&self, h: T) -> [T; 2] {
        let added =
            |damping: T, drag: T, mass: T| h * (damping * implicitness(h * damping / mass) + drag);
        [
            added(self.linear_damping, self.drag[0], self.inertia.given.mass()),
            added(self.angular_damping, self.drag[1], self.inertia.least_moment()),
        ]
    }

    /// What its damping and its stiff loads add to its mass matrix, about its centre of mass.
    #[inline(never)]
    pub(super) fn added_inertia(&self, implicit: Option<&Implicit<T>>, h: T) -> Matrix6<T> {
        let mut matrix = implicit.map_or([[T::ZERO; 6]; 6], |it| it.matrix);
        let added = self.added_masses(h);
        (0..6).for_each(|k| matrix[k][k] += added[k / 3]);
        matrix.into()
    }

    /// Makes `load` the sum of all loads but gravity, damping at the first velocity included.
    #[inline(never)]
    pub(super) fn gather_loads(&mut self, implicit: Option<&mut Implicit<T>>, h: T) {
        self.load += self.applied;
        if self.is_dynamic() {
            self.load.force -= self.now.velocity.linear * (self.linear_damping + self.drag[0]);
            self.load.torque -= self.now.velocity.angular * (self.angular_damping + self.drag[1]);
        }
        if let Some((linearize, implicit)) = implicit.and_then(|it| Some((it.linearize?, it))) {
            linearize(implicit, self, h);
        }
    }

    /// Finds a lone body's `S`, unless it has a 6×6 matrix.
    #[inline(never)]
    pub(super) fn find_inverse_root(&mut self, h: T) {
        let (mut linear, mut angular) = self.inertia.inverse_roots;
        if self.loaded && self.is_damped() {
            let [mass, moment] = self.added_masses(h);
            linear = T::ONE / sqrt(self.inertia.given.mass() + mass);
            let (moments, root) =
                (&self.inertia.principal.values, |own: T| T::ONE / sqrt(own + moment));
            angular = if self.inertia.spherical {
                Vector3::repeat(root(moments.x))
            } else {
                moments.map(root)
            };
        }
        self.inverse_root = (linear, scale_columns(&self.principal_axes(), &angular));
    }

    /// `Sᵀ w`.
    #[inline(always)]
    pub(crate) fn scale(&self, load: &Wrench<T>) -> [T; 6] {
        let (linear, angular) = &self.inverse_root;
        Wrench::new(load.force * *linear, transpose_mul(angular, &load.torque)).to_array()
    }

    /// `S u`.
    #[inline(always)]
    pub(super) fn unscale(&self, scaled: &[T; 6]) -> Twist<T> {
        let ((linear, angular), scaled) = (&self.inverse_root, Twist::from_array(*scaled));
        Twist::new(scaled.linear * *linear, mul(angular, &scaled.angular))
    }

    /// The impulse of a lone body's loads and weight.
    #[inline(always)]
    pub(super) fn impulse(&self, gravity: &Vector3<T>, h: T) -> Wrench<T> {
        let mut load = if self.loaded { self.load } else { Wrench::ZERO };
        if self.feels_gravity {
            load.force += gravity * self.inertia.given.mass();
        }
        load * h
    }

    /// `−h ω × I ω`: what turning alone does to a lone body's angular velocity, as an impulse. Rows
    /// must allow for it, but [`advance`](Self::advance) applies it more exactly.
    #[inline(always)]
    pub(super) fn gyroscopic_impulse(&self, h: T) -> Wrench<T> {
        if self.inertia.spherical {
            return Wrench::ZERO;
        }
        let axes = self.principal_axes();
        let spin = transpose_mul(&axes, &self.now.velocity.angular);
        let torque = spin.component_mul(&self.inertia.principal.values).cross(&spin);
        Wrench::new(super::zero(), mul(&axes, &(torque * h)))
    }

    /// The same as a change in its angular velocity, once rows act on it.
    #[inline(never)]
    pub(crate) fn gyroscopic_change(&self, h: T) -> Vector3<T> {
        self.unscale(&self.scale(&self.gyroscopic_impulse(h))).angular
    }

    /// Puts it where `velocity` takes it from its `start` in `seconds`.
    #[inline(always)]
    pub(super) fn move_from_start(&mut self, velocity: &Twist<T>, seconds: T) {
        self.now.shift(&self.start, &(velocity.linear * seconds));
        self.now.rotation = turned(&self.start.rotation, &(velocity.angular * seconds));
        self.axes = rotation::to_matrix(&self.now.rotation);
    }

    /// Whether all its velocity at the end is only rounding in the impulses that lock it. Left in, that
    /// would gather from step to step, until the solver had to take it out again.
    fn comes_to_rest(&self) -> bool {
        let impulse = self.pressing * (T::of(ROUNDING) * T::EPSILON);
        let (speed, arm) = (impulse / self.inertia.given.mass(), self.inertia.size * T::of(0.25));
        let is_slow = |Twist { linear, angular }: Twist<T>| {
            linear.dot(&linear) < speed * speed
                && angular.dot(&angular) * (arm * arm) < speed * speed
        };
        is_slow(self.start.velocity) && is_slow(self.start.velocity + self.change)
    }

    /// Puts it back at its start, at rest.
    fn stay(&mut self) {
        if core::mem::take(&mut self.start.velocity) != Twist::ZERO {
            self.now.assign(&self.start);
            self.axes = rotation::to_matrix(&self.now.rotation);
        }
    }

    /// Takes a lone or kinematic body from the start of the substep to its end.
    #[inline(always)]
    pub(super) fn advance(&mut self, h: T) {
        if self.first_velocity != NONE && self.comes_to_rest() {
            return self.stay();
        }
        let half = self.change * T::HALF;
        let mut mean = self.start.velocity + half;
        let mut end = self.start.velocity + self.change;
        let tumbles = !self.inertia.spherical;
        if tumbles {
            let axes = self.inertia.principal_axes(&rotation::to_matrix(&self.start.rotation));
            let first = self.inertia.gyroscope.first_half(&transpose_mul(&axes, &mean.angular), h);
            mean.angular += mul(&axes, &first);
        }
        self.move_from_start(&mean, h);
        if tumbles {
            let axes = self.principal_axes();
            let second =
                self.inertia.gyroscope.second_half(&transpose_mul(&axes, &mean.angular), h);
            end.angular = mean.angular + half.angular + mul(&axes, &second);
        }
        self.now.velocity = end;
    }

    /// Moves it by a translation and a rotation vector.
    #[inline(never)]
    pub(crate) fn displace(&mut self, by: &Twist<T>) {
        self.start.assign(&self.now);
        self.move_from_start(by, T::ONE);
    }

    /// Gives a kinematic body its velocity for a step of `duration` seconds.
    pub(super) fn head_for_target(&mut self, duration: T) {
        if self.has_target {
            let turn = rotation::to_vector(&(self.target.rotation * self.now.rotation.inverse()));
            let travel = (self.target.position - self.now.position) - self.now.remainder;
            self.set_velocity(&Twist::new(travel / duration, turn / duration));
        } else if self.arrived {
            self.set_velocity(&Twist::ZERO);
        }
    }

    /// Ends a kinematic body's step exactly at its target, if it had one.
    pub(super) fn arrive(&mut self) {
        self.arrived = core::mem::take(&mut self.has_target);
        if self.arrived {
            self.place(&{ self.target });
            self.jumped = false;
        }
    }
}

impl<T: Real> State<T> {
    /// Puts this point at a small `step` from `from`'s, by a compensated sum.
    #[inline(always)]
    fn shift(&mut self, from: &Self, step: &Vector3<T>) {
        let axis = |k: usize| {
            add_compensated(
                from.position.data.0[0][k],
                from.remainder.data.0[0][k],
                step.data.0[0][k],
            )
        };
        let (x, y, z) = (axis(0), axis(1), axis(2));
        (self.position, self.remainder) =
            (Vector3::new(x.0, y.0, z.0), Vector3::new(x.1, y.1, z.1));
    }
}

/// `rotation`, turned further by a rotation vector of any length.
#[inline(always)]
pub(crate) fn turned<T: Real>(
    rotation: &UnitQuaternion<T>,
    turn: &Vector3<T>,
) -> UnitQuaternion<T> {
    #[cold]
    #[inline(never)]
    fn far<T: Real>(rotation: &UnitQuaternion<T>, x: T, y: T, z: T) -> UnitQuaternion<T> {
        rotation::advance(
            &(rotation::from_vector(&Vector3::new(x, y, z)) * rotation),
            &super::zero(),
        )
    }
    if turn.dot(turn) > T::of(SMALL_TURN_SQUARED) {
        return far(rotation, turn.x, turn.y, turn.z);
    }
    rotation::advance(rotation, turn)
}

fn scale_columns<T: Real>(matrix: &Matrix3<T>, by: &Vector3<T>) -> Matrix3<T> {
    let scaled = |column: [T; 3], k: T| [column[0] * k, column[1] * k, column[2] * k];
    let [x, y, z] = matrix.data.0;
    [scaled(x, by.x), scaled(y, by.y), scaled(z, by.z)].into()
}
