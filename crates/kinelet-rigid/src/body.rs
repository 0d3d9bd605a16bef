//! The body, and its states.

use kinelet_math::{Matrix3, Pose, Real, Twist, Vector3, Wrench, mul, rotation};
use kinelet_shape::{MassProperties, Shape};

use crate::error::require;
use crate::load::Pending;
use crate::state::check_pose;
use crate::step::Phase;
use crate::{PointState, Properties, RigidError, RigidFault, RigidState};

/// One rigid body, with six velocities: that of its centre of mass, then its angular velocity,
/// both in world axes. `'a` is the life of the data that its shapes borrow.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "RigidRepresentation")]
pub struct RigidBody<'a, T: Real> {
    pub(crate) properties: Properties<'a, T>,
    pub(crate) previous: RigidState<T>,
    pub(crate) current: RigidState<T>,
    pub(crate) last_good: RigidState<T>,
    /// What is too small to show in the position of `current`, and of `last_good`.
    pub(crate) remainder: Vector3<T>,
    pub(crate) good_remainder: Vector3<T>,
    pub(crate) parent: Pose<T>,
    pub(crate) pending: Pending<T>,
    pub(crate) last_load: Wrench<T>,
    pub(crate) phase: Phase<T>,
    pub(crate) fault: Option<RigidFault>,
}

impl<'a, T: Real> RigidBody<'a, T> {
    /// The number of velocities.
    #[doc(alias = "getNumDof")]
    pub const DEGREES_OF_FREEDOM: usize = 6;

    /// A body with the default [`Properties`]. It cannot step until it is given a mass.
    pub const fn new() -> Self {
        let (state, zero) = (RigidState::at_rest(Pose::IDENTITY), Pose::IDENTITY.position);
        Self {
            properties: Properties::new(),
            previous: state,
            current: state,
            last_good: state,
            remainder: zero,
            good_remainder: zero,
            parent: Pose::IDENTITY,
            pending: Pending::NONE,
            last_load: Wrench::ZERO,
            phase: Phase::Between,
            fault: None,
        }
    }

    /// A body with these properties, in their initial state.
    pub fn from_properties(properties: Properties<'a, T>) -> Self {
        let mut body = Self { properties, ..Self::new() };
        body.reset();
        body
    }

    /// `shape`, filled at `density` (kg/m³), at rest at the origin.
    pub fn with_density(shape: Shape<'a, T>, density: T) -> Result<Self, RigidError> {
        let mut body = Self::new();
        body.properties.set_density(density)?;
        body.properties.set_shape(shape)?;
        Ok(body)
    }

    /// `shape`, filled evenly with `mass` (kg), at rest at the origin.
    pub fn with_mass(shape: Shape<'a, T>, mass: T) -> Result<Self, RigidError> {
        let mut body = Self::new();
        body.properties.set_mass(mass)?;
        body.properties.set_shape(shape)?;
        Ok(body)
    }

    /// A body of no shape, at rest at the origin.
    pub fn with_mass_properties(mass: MassProperties<T>) -> Result<Self, RigidError> {
        let mut body = Self::new();
        body.properties.set_mass_properties(mass)?;
        Ok(body)
    }

    /// Its settings.
    pub const fn properties(&self) -> &Properties<'a, T> {
        &self.properties
    }

    /// Its settings, to change. A change acts from the next [`update`](Self::update), and leaves
    /// the pose and the velocities as they are.
    pub const fn properties_mut(&mut self) -> &mut Properties<'a, T> {
        &mut self.properties
    }

    /// The state now, which during a step is not yet final.
    #[doc(alias = "getCurrentState", alias = "getPose")]
    pub const fn state(&self) -> RigidState<T> {
        self.current
    }

    /// The state at the start of the latest step.
    #[doc(alias = "getPreviousState")]
    pub const fn previous_state(&self) -> RigidState<T> {
        self.previous
    }

    /// The state that a fault goes back to: [`state`](Self::state) as it was when no step was
    /// under way.
    #[doc(alias = "m_finalState")]
    pub const fn last_good_state(&self) -> RigidState<T> {
        self.last_good
    }

    /// Moves the body to `state`.
    pub fn set_state(&mut self, state: RigidState<T>) -> Result<(), RigidError> {
        state.check()?;
        if state.pose.position != self.current.pose.position {
            self.remainder = Vector3::zeros();
        }
        self.current = state;
        if matches!(self.phase, Phase::Between) {
            self.commit();
        }
        Ok(())
    }

    /// Moves the body frame to `pose` in the world, and keeps the velocities.
    pub fn set_pose(&mut self, pose: Pose<T>) -> Result<(), RigidError> {
        self.set_state(RigidState { pose, ..self.current })
    }

    /// Sets the velocity of the centre of mass, m/s, in world axes.
    #[doc(alias = "setLinearVelocity")]
    pub fn set_linear_velocity(&mut self, linear: impl Into<Vector3<T>>) -> Result<(), RigidError> {
        let velocity = Twist::new(linear, self.current.velocity.angular);
        self.set_state(RigidState { velocity, ..self.current })
    }

    /// Sets the angular velocity, rad/s, in world axes.
    #[doc(alias = "setAngularVelocity")]
    pub fn set_angular_velocity(
        &mut self,
        angular: impl Into<Vector3<T>>,
    ) -> Result<(), RigidError> {
        let velocity = Twist::new(self.current.velocity.linear, angular);
        self.set_state(RigidState { velocity, ..self.current })
    }

    /// Sets the initial state, and [resets](Self::reset) to it.
    #[doc(alias = "setInitialState")]
    pub fn set_initial_state(&mut self, state: RigidState<T>) -> Result<(), RigidError> {
        self.properties.set_initial_state(state)?;
        self.reset();
        Ok(())
    }

    /// Makes every state the initial one, and forgets the loads, any step under way and any fault.
    #[doc(alias = "resetState")]
    pub fn reset(&mut self) {
        self.current = self.properties.initial_state();
        (self.previous, self.remainder) = (self.current, Vector3::zeros());
        (self.pending, self.last_load) = (Pending::NONE, Wrench::ZERO);
        (self.phase, self.fault) = (Phase::Between, None);
        self.commit();
    }

    /// Makes the current state the last good one.
    pub(crate) fn commit(&mut self) {
        (self.last_good, self.good_remainder) = (self.current, self.remainder);
        if self.properties.drives_parent() {
            self.parent = self.current.pose * self.properties.local_pose().inverse();
        }
    }

    /// Puts the parent frame at `parent` in the world, makes the body's
    /// [local pose](Properties::local_pose) in it the initial pose, and [resets](Self::reset).
    pub fn place_in_parent(&mut self, parent: Pose<T>) -> Result<(), RigidError> {
        check_pose(&parent, "the parent's pose")?;
        let pose = parent * self.properties.local_pose();
        self.set_initial_state(RigidState { pose, ..self.properties.initial_state() })?;
        self.parent = parent;
        Ok(())
    }

    /// The parent frame in the world. It follows the body if that
    /// [drives it](Properties::drives_parent).
    pub const fn parent_pose(&self) -> Pose<T> {
        self.parent
    }

    /// The body frame now, in the parent frame.
    pub fn pose_in_parent(&self) -> Pose<T> {
        self.parent.inverse() * self.current.pose
    }

    /// The point at `local` (m, body frame), now.
    #[doc(alias = "createLocalization")]
    pub fn point(&self, local: impl Into<Vector3<T>>) -> PointState<T> {
        self.current.point(&local.into(), &self.properties.center())
    }

    /// The point at `local` (m, body frame), `fraction` of the way from the previous state (0) to
    /// the current one (1). The body is taken to turn evenly, the short way round.
    pub fn point_between(
        &self,
        local: impl Into<Vector3<T>>,
        fraction: T,
    ) -> Result<PointState<T>, RigidError> {
        require(fraction >= T::ZERO && fraction <= T::ONE, "the fraction", "from 0 to 1")?;
        let center = self.properties.center();
        Ok(self.previous.towards(&self.current, fraction, &center).point(&local.into(), &center))
    }

    /// The inertia about the centre of mass, kg·m², in world axes. `None` without a mass.
    #[doc(alias = "m_globalInertia")]
    pub fn world_inertia(&self) -> Option<Matrix3<T>> {
        let turn = rotation::to_matrix(&self.current.pose.rotation);
        Some(self.properties.inertial.as_ref()?.turned(&turn, false))
    }

    /// The inverse of [`world_inertia`](Self::world_inertia).
    #[doc(alias = "m_invGlobalInertia")]
    pub fn inverse_world_inertia(&self) -> Option<Matrix3<T>> {
        let turn = rotation::to_matrix(&self.current.pose.rotation);
        Some(self.properties.inertial.as_ref()?.turned(&turn, true))
    }

    /// The angular momentum about the centre of mass, N·m·s, in world axes. `None` without a mass.
    pub fn angular_momentum(&self) -> Option<Vector3<T>> {
        Some(mul(&self.world_inertia()?, &self.current.velocity.angular))
    }

    /// The kinetic energy, J. `None` without a mass.
    pub fn kinetic_energy(&self) -> Option<T> {
        let Twist { linear, angular } = self.current.velocity;
        let moving = self.properties.mass()? * linear.dot(&linear);
        Some((moving + self.angular_momentum()?.dot(&angular)) * T::HALF)
    }
}

impl<T: Real> Default for RigidBody<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}
