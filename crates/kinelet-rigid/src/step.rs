//! The phases of a step, and the body as a solver sees it.

use kinelet_math::{Cholesky, Matrix6, Real, Twist, UnitQuaternion, Vector3, Vector6, Wrench};
use kinelet_math::{add_compensated, mul, norm, rotation, transpose_mul};
use kinelet_solver::Variables;
use kinelet_state::Time;

use crate::error::require;
use crate::load::Pending;
use crate::properties::Inertial;
use crate::{RigidBody, RigidError, RigidFault};

/// The largest turn, rad, in one use of [`Gyroscope`](crate::Gyroscope) or `rotation::advance`.
const SMALL_TURN: f64 = 0.2;
/// The most small turns in one step.
const MOST_TURNS: i32 = 32;

/// How far the step of `h` seconds has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase<T> {
    Between,
    Begun {
        h: T,
    },
    /// `factors` are those of `M + h D + h² K`, if the body moved.
    Updated {
        h: T,
        factors: Option<Cholesky<T, 6>>,
    },
}

/// # Stepping
///
/// [`step`](Self::step) is [`before_update`](Self::before_update), [`update`](Self::update) and
/// [`after_update`](Self::after_update). To constrain the body, call those yourself, and between
/// the last two either [`apply_correction`](Self::apply_correction) or give the body to a solver.
impl<T: Real> RigidBody<'_, T> {
    /// Takes a whole step. One of zero length changes nothing, and keeps the loads.
    pub fn step(&mut self, step: Time) -> Result<(), RigidError> {
        self.before_update(step)?;
        self.update()?;
        self.after_update()
    }

    /// Begins a step: the current state becomes the previous one.
    #[doc(alias = "beforeUpdate")]
    pub fn before_update(&mut self, step: Time) -> Result<(), RigidError> {
        let Phase::Between = self.phase else { return Err(self.out_of_order()) };
        self.check_takes_loads()?;
        if step != Time::ZERO {
            self.previous = self.current;
        }
        self.phase = Phase::Begun { h: step.seconds() };
        Ok(())
    }

    /// Moves the body freely under gravity, damping and its loads, by
    /// `(M + h D + h² K) Δv = h (f − h K v_rel)`, and finds its [compliance](Self::compliance).
    pub fn update(&mut self) -> Result<(), RigidError> {
        let Phase::Begun { h } = self.phase else { return Err(self.out_of_order()) };
        self.phase = Phase::Updated { h, factors: None };
        if h > T::ZERO && self.properties.is_active() {
            self.move_freely(h).map_err(|fault| self.fail(fault))?;
        }
        Ok(())
    }

    /// Adds `change` to the velocity, and the step times `change` to the pose. It may be called
    /// any number of times between [`update`](Self::update) and the end of the step.
    #[doc(alias = "applyCorrection")]
    pub fn apply_correction(&mut self, change: &Twist<T>) -> Result<(), RigidError> {
        let Phase::Updated { h, .. } = self.phase else { return Err(self.out_of_order()) };
        require(change.is_finite(), "a correction", "finite")?;
        self.correct(change, h).map_err(|fault| self.fail(fault))
    }

    /// Ends the step: the current state becomes the last good one, and the loads are cleared.
    #[doc(alias = "afterUpdate")]
    pub fn after_update(&mut self) -> Result<(), RigidError> {
        let Phase::Updated { h, .. } = self.phase else { return Err(self.out_of_order()) };
        if h > T::ZERO {
            (self.last_load, self.pending) = (self.load(), Pending::NONE);
        }
        self.phase = Phase::Between;
        self.commit();
        Ok(())
    }

    /// The change in velocity for each unit of impulse at the centre of mass, in world axes.
    ///
    /// From [`update`](Self::update) to the end of that step it is `(M + h D + h² K)⁻¹`, and
    /// otherwise `M⁻¹`. It is zero for a body that is inactive, has no mass or has a fault.
    #[doc(alias = "getComplianceMatrix")]
    pub fn compliance(&self) -> Matrix6<T> {
        let mut matrix = Matrix6::zeros();
        match &self.phase {
            _ if !self.is_dynamic() => {}
            Phase::Updated { factors: Some(factors), .. } => matrix = factors.inverse(),
            _ => {
                for (j, column) in matrix.data.0.iter_mut().enumerate() {
                    let unit: [T; 6] = core::array::from_fn(|i| T::of_i32((i == j).into()));
                    *column = self.respond(&unit.into()).data.0[0];
                }
            }
        }
        matrix
    }

    /// Why the body has stopped, if it has. Until the fault is cleared it stays at its last good
    /// state, and refuses loads and steps.
    pub const fn fault(&self) -> Option<RigidFault> {
        self.fault
    }

    /// Lets the body step again, from its last good state and with no loads.
    pub const fn clear_fault(&mut self) {
        self.fault = None;
    }

    pub(crate) fn check_takes_loads(&self) -> Result<(), RigidError> {
        if self.fault.is_some() || matches!(self.phase, Phase::Updated { .. }) {
            return Err(self.out_of_order());
        }
        if self.properties.is_valid() { Ok(()) } else { Err(RigidError::NoMass) }
    }

    /// A fault ends its step, so it is the reason why the later phases are refused.
    fn out_of_order(&self) -> RigidError {
        let next = match self.phase {
            Phase::Between => "before_update",
            Phase::Begun { .. } => "update",
            Phase::Updated { .. } => "after_update",
        };
        self.fault.map_or(RigidError::OutOfOrder { next }, RigidError::Fault)
    }

    #[cold]
    fn fail(&mut self, fault: RigidFault) -> RigidError {
        (self.current, self.remainder) = (self.last_good, self.good_remainder);
        (self.pending, self.phase, self.fault) = (Pending::NONE, Phase::Between, Some(fault));
        RigidError::Fault(fault)
    }

    fn move_freely(&mut self, h: T) -> Result<(), RigidFault> {
        let properties = &self.properties;
        // The properties can be replaced by massless ones in mid-step: then M is singular.
        let inertial = properties.inertial.as_ref().ok_or(RigidFault::Indefinite)?;
        let (mass, velocity) = (inertial.mass.mass(), self.current.velocity);
        let (linear, angular) = (properties.linear_damping(), properties.angular_damping());

        let mut own = Wrench::new(velocity.linear * -linear, velocity.angular * -angular);
        if properties.is_gravity_enabled() {
            own.force += properties.gravity() * mass;
        }
        let mut turn = self.current.pose.rotation;
        // Damping that is the same about every axis enters M + h D as more mass and inertia.
        let mut damped = inertial.turned(&rotation::to_matrix(&turn), false);
        for i in 0..3 {
            damped.data.0[i][i] += h * angular;
        }
        let step = self.pending.implicit.solve(mass + h * linear, &damped, &velocity, &own, h);
        let (factors, change) = step.ok_or(RigidFault::Indefinite)?;

        let mut velocity = velocity + change;
        if !velocity.is_finite() {
            return Err(RigidFault::NotFinite);
        }
        spin(inertial, &mut turn, &mut velocity.angular, h)?;
        self.phase = Phase::Updated { h, factors: Some(factors) };
        self.current.velocity = velocity;
        self.displace(&(velocity.linear * h), turn)
    }

    fn correct(&mut self, change: &Twist<T>, h: T) -> Result<(), RigidFault> {
        if !self.is_dynamic() {
            return Ok(());
        }
        self.current.velocity += *change;
        let (mut turned, turn) = (self.current.pose.rotation, change.angular * h);
        if turn.dot(&turn) > T::of(SMALL_TURN * SMALL_TURN) {
            // Advancing by nothing brings the product back to unit length.
            turned = rotation::advance(&(rotation::from_vector(&turn) * turned), &Vector3::zeros());
        } else if h > T::ZERO {
            turned = rotation::advance(&turned, &turn);
        }
        self.displace(&(change.linear * h), turned)
    }

    /// Moves the centre of mass by `shift`, and turns the body about it to `turned`.
    fn displace(
        &mut self,
        shift: &Vector3<T>,
        turned: UnitQuaternion<T>,
    ) -> Result<(), RigidFault> {
        let (pose, center, mut shift) = (&mut self.current.pose, self.properties.center(), *shift);
        if center != Vector3::zeros() {
            shift += pose.rotation * center - turned * center;
        }
        let (position, remainder) = (&mut pose.position.data.0[0], &mut self.remainder.data.0[0]);
        for (i, &shift) in shift.data.0[0].iter().enumerate() {
            (position[i], remainder[i]) = add_compensated(position[i], remainder[i], shift);
        }
        pose.rotation = turned;
        if self.current.is_finite() { Ok(()) } else { Err(RigidFault::NotFinite) }
    }

    /// The compliance times `impulse`, for a dynamic body.
    fn respond(&self, impulse: &Vector6<T>) -> Vector6<T> {
        if let Phase::Updated { factors: Some(factors), .. } = &self.phase {
            return factors.solve(impulse);
        }
        let Wrench { force, torque } = Wrench::from_vector(impulse);
        match (self.properties.mass(), self.inverse_world_inertia()) {
            (Some(mass), Some(inverse)) => {
                Twist::new(force / mass, mul(&inverse, &torque)).to_vector()
            }
            _ => Vector6::zeros(),
        }
    }
}

/// Turns a body without torque for `h` seconds, in as many pieces as keep each turn small.
fn spin<T: Real>(
    inertial: &Inertial<T>,
    turn: &mut UnitQuaternion<T>,
    angular: &mut Vector3<T>,
    h: T,
) -> Result<(), RigidFault> {
    let whole_pieces = (norm(angular) * h * T::of(1.0 / SMALL_TURN)).as_i32();
    if whole_pieces >= MOST_TURNS {
        return Err(RigidFault::TooFast);
    }
    let (h, axes) = (h / T::of_i32(whole_pieces + 1), &inertial.principal.axes);
    let mut frame = rotation::to_matrix(turn);
    for _ in 0..=whole_pieces {
        let start = transpose_mul(axes, &transpose_mul(&frame, angular));
        let first = inertial.gyroscope.first_half(&start, h);
        *angular += mul(&frame, &mul(axes, &first));
        *turn = rotation::advance(turn, &(*angular * h));
        frame = rotation::to_matrix(turn);
        *angular += mul(&frame, &mul(axes, &inertial.gyroscope.second_half(&(start + first), h)));
    }
    Ok(())
}

/// The inverse mass is the [compliance](RigidBody::compliance). After
/// [`update`](RigidBody::update), a solve is a [correction](RigidBody::apply_correction); between
/// steps it is an impact, which changes the velocity alone. A change that is not finite is a fault.
impl<T: Real> Variables<T> for RigidBody<'_, T> {
    fn dimension(&self) -> usize {
        Self::DEGREES_OF_FREEDOM
    }

    fn read_velocities(&self, velocities: &mut [T]) {
        let velocity = if self.is_dynamic() { self.current.velocity } else { Twist::ZERO };
        copy(&velocity.to_array(), velocities);
    }

    fn add_velocities(&mut self, change: &[T]) {
        let mut twist = [T::ZERO; 6];
        copy(change, &mut twist);
        let h = if let Phase::Updated { h, .. } = self.phase { h } else { T::ZERO };
        match self.correct(&Twist::from_array(twist), h) {
            Ok(()) if matches!(self.phase, Phase::Between) => self.commit(),
            Ok(()) => {}
            Err(fault) => _ = self.fail(fault),
        }
    }

    fn apply_inverse_mass(&self, impulse: &[T], change: &mut [T]) {
        let mut column = [T::ZERO; 6];
        if self.is_dynamic() {
            copy(impulse, &mut column);
        }
        copy(&self.respond(&column.into()).data.0[0], change);
    }

    fn is_dynamic(&self) -> bool {
        self.properties.is_active() && self.properties.is_valid() && self.fault.is_none()
    }
}

fn copy<T: Copy>(from: &[T], to: &mut [T]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
}
