//! A body's settings, and the mass that follows from them.

use kinelet_math::{Matrix3, Pose, PrincipalAxes, Real, Vector3, all_finite};
use kinelet_shape::{MassProperties, Shape, ShapeError};

use crate::error::require;
use crate::state::check_pose;
use crate::{Gyroscope, RigidError, RigidState};

pub(crate) const NAME_BYTES: usize = 32;

/// Which of the ways to give a mass was used last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MassSource<T: Real> {
    None,
    Density(T),
    Mass(T),
    Outright(MassProperties<T>),
}

/// The mass, with what a step needs of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Inertial<T: Real> {
    pub(crate) mass: MassProperties<T>,
    pub(crate) principal: PrincipalAxes<T>,
    pub(crate) gyroscope: Gyroscope<T>,
}

impl<T: Real> Inertial<T> {
    fn new(mass: MassProperties<T>) -> Result<Self, ShapeError> {
        let principal = PrincipalAxes::new(&mass.inertia());
        // An inertia that is singular to within rounding can factor and still fail here.
        if !principal.values.iter().all(|&moment| moment >= T::MIN_POSITIVE) {
            return Err(ShapeError::Inertia);
        }
        Ok(Self { mass, principal, gyroscope: Gyroscope::new(&principal.values) })
    }

    /// The inertia, or with `inverse` its inverse, in the axes that `turn` takes the body's to.
    pub(crate) fn turned(&self, turn: &Matrix3<T>, inverse: bool) -> Matrix3<T> {
        let (axes, mut sum) = (turn * self.principal.axes, Matrix3::zeros());
        for (axis, &moment) in axes.data.0.iter().zip(&self.principal.values) {
            let axis = Vector3::from(*axis);
            sum += axis * axis.transpose() * if inverse { T::ONE / moment } else { moment };
        }
        sum
    }
}

/// Everything about a body that stepping does not change. Each setting lasts until it is changed,
/// and a setter that fails changes nothing.
///
/// The mass comes from the [shape](Self::set_shape) with a [density](Self::set_density) or a
/// [mass](Self::set_mass), and follows any later change to those; or it is
/// [given outright](Self::set_mass_properties).
///
/// With `serde`, loading makes the same checks as the setters, and what is left out takes its
/// default. A shape that borrows its data cannot be loaded: see [`detached`](Self::detached).
#[derive(Clone, Debug, PartialEq)]
pub struct Properties<'a, T: Real> {
    pub(crate) name: heapless::String<NAME_BYTES>,
    shape: Option<Shape<'a, T>>,
    pub(crate) collision_shape: Option<Shape<'a, T>>,
    pub(crate) source: MassSource<T>,
    pub(crate) inertial: Option<Inertial<T>>,
    linear_damping: T,
    angular_damping: T,
    /// `None` for the default, which a `const fn` cannot write in a generic scalar.
    gravity: Option<Vector3<T>>,
    gravity_enabled: bool,
    active: bool,
    drives_parent: bool,
    local_pose: Pose<T>,
    initial_state: RigidState<T>,
}

impl<'a, T: Real> Properties<'a, T> {
    /// The longest name, in bytes of UTF-8.
    pub const NAME_BYTES: usize = NAME_BYTES;

    /// No name, shape, mass or damping; active, under gravity, at rest at the origin.
    pub const fn new() -> Self {
        Self {
            name: heapless::String::new(),
            shape: None,
            collision_shape: None,
            source: MassSource::None,
            inertial: None,
            linear_damping: T::ZERO,
            angular_damping: T::ZERO,
            gravity: None,
            gravity_enabled: true,
            active: true,
            drives_parent: true,
            local_pose: Pose::IDENTITY,
            initial_state: RigidState::at_rest(Pose::IDENTITY),
        }
    }

    /// Whether there is a mass, without which the body cannot step. Nothing else can be invalid.
    #[doc(alias = "m_parametersValid")]
    pub const fn is_valid(&self) -> bool {
        self.inertial.is_some()
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Sets the name, of at most [`NAME_BYTES`](Self::NAME_BYTES).
    pub fn set_name(&mut self, name: &str) -> Result<(), RigidError> {
        self.name = name.try_into().map_err(|_| RigidError::NameTooLong)?;
        Ok(())
    }

    /// The shape that gives the mass, in the body frame.
    pub const fn shape(&self) -> Option<Shape<'a, T>> {
        self.shape
    }

    /// Sets the shape that gives the mass. A density or mass set before fills the new shape.
    #[doc(alias = "setShape")]
    pub fn set_shape(&mut self, shape: Shape<'a, T>) -> Result<(), RigidError> {
        shape.validate()?;
        self.fill(Some(shape), self.source)
    }

    /// The shape that collides, in the body frame: its own if one was set, else the other.
    #[doc(alias = "getCollisionRepresentation")]
    pub fn collision_shape(&self) -> Option<Shape<'a, T>> {
        self.collision_shape.or(self.shape)
    }

    /// Sets a shape for collision alone, or with `None` goes back to the one that gives the mass.
    #[doc(alias = "setCollisionRepresentation")]
    pub fn set_collision_shape(&mut self, shape: Option<Shape<'a, T>>) -> Result<(), RigidError> {
        shape.as_ref().map_or(Ok(()), Shape::validate)?;
        self.collision_shape = shape;
        Ok(())
    }

    /// The density, kg/m³: as it was set, or else the mass over the shape's volume.
    #[doc(alias = "getDensity")]
    pub fn density(&self) -> Option<T> {
        match self.source {
            MassSource::Density(density) => Some(density),
            _ => Some(self.mass()? / self.shape?.volume().ok()?),
        }
    }

    /// Fills the shape at `density`, kg/m³. The shape may be set afterwards, unless that would
    /// leave a body that has a mass without one.
    #[doc(alias = "setDensity")]
    pub fn set_density(&mut self, density: T) -> Result<(), RigidError> {
        if !(density > T::ZERO && density < T::INFINITY) {
            return Err(ShapeError::Density.into());
        }
        require(self.shape.is_some() || !self.is_valid(), "the shape", "set before the density")?;
        self.fill(self.shape, MassSource::Density(density))
    }

    /// The mass, kg.
    #[doc(alias = "getMass")]
    pub fn mass(&self) -> Option<T> {
        match (&self.inertial, &self.source) {
            (Some(inertial), _) => Some(inertial.mass.mass()),
            (None, MassSource::Mass(mass)) => Some(*mass),
            _ => None,
        }
    }

    /// Sets the mass, kg, and scales the inertia with it. The shape may be set afterwards.
    pub fn set_mass(&mut self, mass: T) -> Result<(), RigidError> {
        if !(mass > T::ZERO && mass < T::INFINITY) {
            return Err(ShapeError::Mass.into());
        }
        match self.source {
            MassSource::Outright(given) => self.set_mass_properties(given.with_mass(mass)?),
            _ => self.fill(self.shape, MassSource::Mass(mass)),
        }
    }

    /// The mass, its centre and the inertia about that, in the body frame.
    #[doc(alias = "getMassCenter", alias = "getLocalInertia")]
    pub fn mass_properties(&self) -> Option<MassProperties<T>> {
        self.inertial.as_ref().map(|inertial| inertial.mass)
    }

    /// Sets the mass, its centre and the inertia outright, whatever the shape is or becomes.
    pub fn set_mass_properties(&mut self, mass: MassProperties<T>) -> Result<(), RigidError> {
        self.fill(self.shape, MassSource::Outright(mass))
    }

    fn fill(
        &mut self,
        shape: Option<Shape<'a, T>>,
        source: MassSource<T>,
    ) -> Result<(), RigidError> {
        let mass = match (&shape, source) {
            (_, MassSource::Outright(mass)) => Some(mass),
            (Some(shape), MassSource::Density(rho)) => {
                Some(MassProperties::from_density(shape, rho)?)
            }
            (Some(shape), MassSource::Mass(mass)) => Some(MassProperties::from_mass(shape, mass)?),
            _ => None,
        };
        self.inertial = mass.map(Inertial::new).transpose()?;
        (self.shape, self.source) = (shape, source);
        Ok(())
    }

    /// The centre of mass in the body frame, or its origin while there is no mass.
    pub(crate) fn center(&self) -> Vector3<T> {
        self.inertial.as_ref().map_or(Vector3::zeros(), |inertial| inertial.mass.center_of_mass())
    }

    /// The drag on the centre of mass, N·s/m.
    pub const fn linear_damping(&self) -> T {
        self.linear_damping
    }

    /// Sets the drag on the centre of mass, N·s/m.
    #[doc(alias = "setLinearDamping")]
    pub fn set_linear_damping(&mut self, damping: T) -> Result<(), RigidError> {
        self.linear_damping = not_negative(damping, "linear_damping")?;
        Ok(())
    }

    /// The drag on turning, N·m·s/rad.
    pub const fn angular_damping(&self) -> T {
        self.angular_damping
    }

    /// Sets the drag on turning, N·m·s/rad.
    #[doc(alias = "setAngularDamping")]
    pub fn set_angular_damping(&mut self, damping: T) -> Result<(), RigidError> {
        self.angular_damping = not_negative(damping, "angular_damping")?;
        Ok(())
    }

    /// The acceleration of gravity, m/s², in world axes. The default is 9.81 down z.
    #[doc(alias = "getGravity")]
    pub fn gravity(&self) -> Vector3<T> {
        self.gravity.unwrap_or(standard_gravity())
    }

    /// Sets the acceleration of gravity, m/s², in world axes.
    pub fn set_gravity(&mut self, gravity: impl Into<Vector3<T>>) -> Result<(), RigidError> {
        let gravity = gravity.into();
        require(all_finite(&gravity), "gravity", "finite")?;
        self.gravity = (gravity != standard_gravity()).then_some(gravity);
        Ok(())
    }

    /// Whether gravity acts.
    pub const fn is_gravity_enabled(&self) -> bool {
        self.gravity_enabled
    }

    /// Sets whether gravity acts.
    #[doc(alias = "setIsGravityEnabled")]
    pub const fn set_gravity_enabled(&mut self, enabled: bool) {
        self.gravity_enabled = enabled;
    }

    /// Whether the body moves. An inactive one keeps its state and ignores loads and corrections,
    /// and a solver sees it as fixed.
    #[doc(alias = "isLocalActive")]
    pub const fn is_active(&self) -> bool {
        self.active
    }

    /// Sets whether the body moves.
    #[doc(alias = "setLocalActive")]
    pub const fn set_active(&mut self, active: bool) {
        self.active = active;
    }

    /// Whether each step carries the [parent frame](crate::RigidBody::parent_pose) along, so that
    /// the body stays at its local pose in it. The default is true.
    #[doc(alias = "isDrivingSceneElementPose")]
    pub const fn drives_parent(&self) -> bool {
        self.drives_parent
    }

    /// Sets whether each step carries the parent frame along.
    pub const fn set_drives_parent(&mut self, drives: bool) {
        self.drives_parent = drives;
    }

    /// Where the body frame is mounted in the parent frame.
    #[doc(alias = "getLocalPose")]
    pub const fn local_pose(&self) -> Pose<T> {
        self.local_pose
    }

    /// Sets where the body frame is mounted in the parent frame. This does not move the body:
    /// [`place_in_parent`](crate::RigidBody::place_in_parent) does.
    #[doc(alias = "setLocalPose")]
    pub fn set_local_pose(&mut self, pose: Pose<T>) -> Result<(), RigidError> {
        check_pose(&pose, "local_pose")?;
        self.local_pose = pose;
        Ok(())
    }

    /// The state that a body starts from, and that [`reset`](crate::RigidBody::reset) goes to.
    #[doc(alias = "getInitialState")]
    pub const fn initial_state(&self) -> RigidState<T> {
        self.initial_state
    }

    /// Sets the state for the next reset. This does not move the body.
    pub fn set_initial_state(&mut self, state: RigidState<T>) -> Result<(), RigidError> {
        state.check()?;
        self.initial_state = state;
        Ok(())
    }

    /// A copy that moves the same way but has no hull, compound or mesh, so that `serde` can load
    /// it back. The mass that such a shape gave is kept outright.
    #[must_use]
    pub fn detached(&self) -> Self {
        let borrows = |shape: &Shape<'a, T>| {
            matches!(shape, Shape::Hull(_) | Shape::Compound(_) | Shape::Mesh(_))
        };
        let mut copy = self.clone();
        copy.collision_shape.take_if(|shape| borrows(shape));
        if copy.shape.take_if(|shape| borrows(shape)).is_some() {
            copy.source = self.mass_properties().map_or(self.source, MassSource::Outright);
        }
        copy
    }
}

impl<T: Real> Default for Properties<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

fn standard_gravity<T: Real>() -> Vector3<T> {
    Vector3::new(T::ZERO, T::ZERO, T::of(-9.81))
}

pub(crate) fn not_negative<T: Real>(value: T, parameter: &'static str) -> Result<T, RigidError> {
    require(value >= T::ZERO && value < T::INFINITY, parameter, "finite and not negative")
        .map(|()| value)
}
