//! A body's part in a substep: forces to a free velocity, and a velocity to a pose.
//!
//! The solver works in *scaled* velocities. With `S Sᵀ` the body's inverse mass, a row `J` is kept
//! as `B = J S`, impulses gather in `u += Bᵀ λ`, and the velocity is `v_free + S u`. One copy of
//! each row then serves both to read a velocity and to change it.

use kinelet_math::{Matrix3, Real, Twist, Vector3, Wrench};
use kinelet_math::{add_compensated, max, mul, rotation, sqrt, transpose_mul};

use super::{Body, Implicit, zero};
use crate::pool::NONE;

/// The square of the turn, rad, up to which a substep is accurate.
const SMALL_TURN_SQUARED: f64 = 1.0;
/// The square of the turn, rad, up to which a joint can count whole turns.
const COUNTABLE_TURN_SQUARED: f64 = 9.0;
/// The share of its mean moment of inertia that a body sets against `h² k`, for a turning stiffness `k`.
const UNAIDED: f64 = 0.25;

impl<T: Real> Body<T> {
    /// Finds a dynamic body's `free` and `root` under gravity alone, and returns whether it has more
    /// to [take](Self::take_loads). `warmth` scales the last substep's impulses to this one.
    #[inline(always)]
    pub(crate) fn coast(&mut self, gravity: &Vector3<T>, h: T, warmth: T) -> bool {
        let (mut velocity, (linear, angular)) = (self.now.velocity, self.inertia.roots);
        if self.inertia.spherical {
            self.root = (linear, diagonal(angular.x));
        } else {
            let (axes, gyroscope) = (self.principal_axes(), &self.inertia.gyroscope);
            self.root = (linear, scale_columns(&axes, &angular));
            let spin = transpose_mul(&axes, &velocity.angular);
            // A jointed body ends each substep at its midpoint velocity, the one that obeys its
            // joints, and so owes the second half of the last substep's gyroscopic change.
            let (mut start, mut change) = (spin, zero());
            if self.joints > 0 {
                change = gyroscope.second_half(&spin, h);
                // The midpoint includes what the joints will add, taken to be what they added last
                // time. Without that, a rotor held off its principal axis would lose energy.
                start +=
                    change + if self.coasted { (spin - self.coasting) * warmth } else { zero() };
            }
            change += gyroscope.first_half(&start, h);
            if self.joints > 0 {
                (self.coasting, self.coasted) = (spin + change, true);
            }
            velocity.angular += mul(&axes, &change);
        }
        if self.feels_gravity && self.implicit == NONE {
            velocity.linear += gravity * h;
        }
        self.free = velocity;
        self.loaded
    }

    /// The angular damping that steps a turning `stiffness` (N·m/rad) implicitly, less what the body's
    /// own inertia can follow.
    #[inline(always)]
    pub(crate) fn damping_against(&self, stiffness: T, h: T) -> T {
        let unaided = self.inertia.principal.values.sum() * T::of(UNAIDED / 3.0);
        max(h * stiffness - unaided / h, T::ZERO)
    }

    /// The linear and the angular damping in this substep.
    #[inline(always)]
    fn damping(&self) -> (T, T) {
        (self.linear_damping + self.drag[0], self.angular_damping + self.drag[1])
    }

    /// Adds loads and damping to `free` and `root`. Without any, it changes no bit of them.
    #[inline(never)]
    pub(crate) fn take_loads(&mut self, implicit: &mut [Implicit<T>], gravity: &Vector3<T>, h: T) {
        let mut load = self.applied + core::mem::take(&mut self.load);
        // Damping is implicit, `(M + h D) Δv = h (f − D v)`, for constraints as for forces.
        let (mass, (linear, angular)) = (self.inertia.given.mass(), self.damping());
        load.force -= self.free.linear * linear;
        load.torque -= self.free.angular * angular;
        if let Some(implicit) = implicit.get_mut(self.implicit as usize)
            && let Some(accelerate) = implicit.accelerate
        {
            if self.feels_gravity {
                load.force += gravity * mass;
            }
            self.free = accelerate(self, implicit, &{ load }, h);
            return;
        }
        if linear + angular > T::ZERO {
            let root = |mass: T, damping: T| T::ONE / sqrt(mass + h * damping);
            let moments = self.inertia.principal.values;
            self.root.0 = root(mass, linear);
            self.root.1 = match self.inertia.spherical {
                true => diagonal(root(moments.x, angular)),
                false => {
                    let [[x, y, z]] = moments.data.0;
                    let roots = Vector3::new(root(x, angular), root(y, angular), root(z, angular));
                    scale_columns(&self.principal_axes(), &roots)
                }
            };
        }
        let (linear, angular) = &self.root;
        if load.force != zero() {
            self.free.linear += load.force * (*linear * *linear * h);
        }
        if load.torque != zero() {
            self.free.angular += match self.inertia.spherical {
                true => load.torque * (angular.m11 * angular.m11 * h),
                false => mul(angular, &(transpose_mul(angular, &load.torque) * h)),
            };
        }
    }

    #[inline(never)]
    pub(super) fn accelerate_implicitly(
        &self,
        implicit: &mut Implicit<T>,
        load: &Wrench<T>,
        h: T,
    ) -> Twist<T> {
        let (axes, velocity, (linear, angular)) =
            (&self.principal_axes(), &self.free, self.damping());
        let mass = self.inertia.given.mass() + h * linear;
        let moments = self.inertia.principal.values.map(|i| i + h * angular);
        let weighted = scale_columns(axes, &moments);
        let [x, y, z] = axes.data.0;
        let column = |k: usize| mul(&weighted, &Vector3::new(x[k], y[k], z[k])).data.0[0];
        let inertia = Matrix3::from([column(0), column(1), column(2)]);
        if let Some((factors, change)) = implicit.load.solve(mass, &inertia, velocity, load, h) {
            implicit.factors = Some(factors);
            return *velocity + change;
        }
        // No step exists. The check at the end of the substep turns this into a fault.
        Twist::from_array([T::INFINITY; 6])
    }

    /// `Sᵀ w`: the scaled row of a Jacobian.
    #[inline(always)]
    pub(crate) fn scale(&self, implicit: &[Implicit<T>], row: &Wrench<T>) -> [T; 6] {
        match implicit.get(self.implicit as usize) {
            Some(implicit) => implicit.scale(row),
            None => Wrench::new(row.force * self.root.0, transpose_mul(&self.root.1, &row.torque))
                .to_array(),
        }
    }

    /// `v_free + S u`. The root of a body that forces do not move is zero.
    #[inline(always)]
    pub(crate) fn velocity_after(&self, implicit: &[Implicit<T>], change: &[T; 6]) -> Twist<T> {
        self.free
            + match implicit.get(self.implicit as usize) {
                Some(implicit) => implicit.unscale(change),
                None => {
                    let change = Twist::from_array(*change);
                    Twist::new(change.linear * self.root.0, mul(&self.root.1, &change.angular))
                }
            }
    }

    /// Makes `velocity` the next one, and as `free` the one that moves it.
    ///
    /// Where the rows cancel its free velocity, what is left is rounding error. That must not move
    /// it, or a resting body would creep by a micrometre a day.
    #[inline(always)]
    pub(crate) fn take_velocity(&mut self, velocity: &Twist<T>) {
        let noise = self.free.linear.dot(&self.free.linear) * residue_squared::<T>();
        (self.free, self.next.velocity) = (*velocity, *velocity);
        if velocity.linear.dot(&velocity.linear) < noise {
            self.free.linear = zero();
        }
    }

    /// Sets the next pose to where `velocity` takes the body in `h` seconds.
    #[inline(always)]
    pub(crate) fn predict(&mut self, velocity: &Twist<T>, h: T) {
        self.predict_position(&velocity.linear, h);
        self.predict_rotation(&velocity.angular, h);
        self.update_axes();
    }

    #[inline(always)]
    pub(crate) fn predict_position(&mut self, velocity: &Vector3<T>, h: T) {
        let (now, next) = (&self.now, &mut self.next);
        let axis = |k: usize| {
            let moved = velocity.data.0[0][k] * h;
            add_compensated(now.position.data.0[0][k], now.remainder.data.0[0][k], moved)
        };
        let (x, y, z) = (axis(0), axis(1), axis(2));
        next.position = Vector3::new(x.0, y.0, z.0);
        next.remainder = Vector3::new(x.1, y.1, z.1);
    }

    #[inline(always)]
    pub(crate) fn predict_rotation(&mut self, spin: &Vector3<T>, h: T) {
        let turn = spin * h;
        if turn.dot(&turn) > T::of(SMALL_TURN_SQUARED) {
            return self.turn_far(turn.x, turn.y, turn.z);
        }
        self.next.rotation = rotation::advance(&self.now.rotation, &turn);
    }

    /// Makes `axes` the matrix of the next rotation.
    #[inline(always)]
    pub(crate) fn update_axes(&mut self) {
        self.axes = rotation::to_matrix(&self.next.rotation);
    }

    #[cold]
    #[inline(never)]
    fn turn_far(&mut self, x: T, y: T, z: T) {
        let turned = rotation::from_vector(&Vector3::new(x, y, z)) * self.now.rotation;
        self.next.rotation = rotation::advance(&turned, &zero());
    }

    /// Whether `next` is further round from `now` than the step can follow.
    #[inline(always)]
    pub(crate) fn spins_too_fast(&self, h: T) -> bool {
        let spin = &self.next.velocity.angular;
        let turn_squared = spin.dot(spin) * h * h;
        turn_squared > T::of(SMALL_TURN_SQUARED)
            && (!self.inertia.spherical
                || self.joints > 0 && turn_squared > T::of(COUNTABLE_TURN_SQUARED))
    }

    /// Completes the gyroscopic change and makes `next` the state. False if it is not finite.
    #[inline(always)]
    pub(crate) fn commit(&mut self, h: T) -> bool {
        if !self.inertia.spherical && self.joints == 0 {
            let axes = self.principal_axes();
            let spin = transpose_mul(&axes, &self.next.velocity.angular);
            self.next.velocity.angular += mul(&axes, &self.inertia.gyroscope.second_half(&spin, h));
        }
        // Whatever else is not finite shows in one of these. Read from the copy, they would stall a host.
        let sum = self.next.position + self.next.velocity.linear + self.next.velocity.angular;
        let sum = sum.x + sum.y + sum.z + self.next.rotation.coords.w;
        self.now.assign(&self.next);
        sum * T::ZERO == T::ZERO
    }

    /// Gives a kinematic body its velocity for a step of `duration` seconds.
    pub(crate) fn aim(&mut self, duration: T) {
        if self.aimed {
            let turn = rotation::to_vector(&(self.target.rotation * self.now.rotation.inverse()));
            let travel = (self.target.position - self.now.position) - self.now.remainder;
            self.set_velocity(&Twist::new(travel / duration, turn / duration));
        } else if self.arrived {
            self.set_velocity(&Twist::ZERO);
        }
        self.free = self.now.velocity;
    }

    /// Ends a kinematic body's step exactly at its target, if it had one.
    pub(crate) fn arrive(&mut self) {
        self.arrived = self.aimed;
        if self.aimed {
            self.aimed = false;
            self.place(&{ self.target });
        }
    }
}

/// The square of the share of a velocity that rounding may leave when an impulse cancels it.
#[inline(always)]
pub(crate) fn residue_squared<T: Real>() -> T {
    T::of(64.0) * T::EPSILON * T::EPSILON
}

impl<T: Real> Implicit<T> {
    #[inline(never)]
    fn scale(&self, row: &Wrench<T>) -> [T; 6] {
        match &self.factors {
            Some(factors) => factors.solve_lower(&row.to_vector()).data.0[0],
            None => [T::ZERO; 6],
        }
    }

    #[inline(never)]
    fn unscale(&self, change: &[T; 6]) -> Twist<T> {
        match &self.factors {
            Some(factors) => Twist::from_vector(&factors.solve_upper(&(*change).into())),
            None => Twist::ZERO,
        }
    }
}

#[inline(always)]
fn diagonal<T: Real>(value: T) -> Matrix3<T> {
    let o = T::ZERO;
    [[value, o, o], [o, value, o], [o, o, value]].into()
}

#[inline(always)]
fn scale_columns<T: Real>(matrix: &Matrix3<T>, by: &Vector3<T>) -> Matrix3<T> {
    let scaled = |column: [T; 3], k: T| [column[0] * k, column[1] * k, column[2] * k];
    let [x, y, z] = matrix.data.0;
    [scaled(x, by.x), scaled(y, by.y), scaled(z, by.z)].into()
}
