//! Links and joints as a user describes them.

use kinelet_math::{Pose, Real, Vector3, all_finite, min, rotation};

use crate::{Drive, Inertia, JointFriction, LinkJointKind};

/// A link, with the joint that ties it to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkDef<'a, T: Real> {
    pub(super) name: &'a str,
    pub(super) parent: Option<&'a str>,
    pub(super) joint: LinkJointDef<'a, T>,
    pub(super) inertia: Inertia<T>,
}

impl<'a, T: Real> LinkDef<'a, T> {
    /// A massless link, jointed to the world. A fixed base has a fixed joint and a floating base
    /// a floating one.
    pub const fn new(name: &'a str, joint: LinkJointDef<'a, T>) -> Self {
        Self { name, parent: None, joint, inertia: Inertia::ZERO }
    }

    /// Joints it to the link with this name instead.
    #[must_use]
    pub const fn parent(mut self, name: &'a str) -> Self {
        self.parent = Some(name);
        self
    }

    /// Its inertia, in its own frame.
    #[must_use]
    pub const fn inertia(mut self, inertia: Inertia<T>) -> Self {
        self.inertia = inertia;
        self
    }
}

/// The two ways to read a row of a Denavit-Hartenberg table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DenavitHartenberg {
    /// `Rz(theta) Tz(d) Tx(a) Rx(alpha)`: a link's frame is at its far end.
    #[doc(alias = "distal")]
    Standard,
    /// Craig's `Rx(alpha) Tx(a) Rz(theta) Tz(d)`: a link's frame is on its own joint.
    #[doc(alias = "proximal")]
    Modified,
}

/// A joint. By default it is at its parent's origin, with no limits and no losses.
///
/// Units are rad and N·m for a joint that turns, m and N for one that slides. A planar joint has
/// its speed and force limits, losses and rotor inertia on each coordinate, and a ball joint
/// its damping and rotor inertia; a floating joint ignores them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkJointDef<'a, T: Real> {
    pub(super) name: &'a str,
    pub(super) kind: LinkJointKind,
    pub(super) origin: Pose<T>,
    /// The link's frame in the joint's moving frame.
    pub(super) reach: Pose<T>,
    pub(super) axis: Vector3<T>,
    pub(super) limits: Option<(T, T)>,
    pub(super) max_speed: T,
    pub(super) max_force: T,
    pub(super) damping: T,
    pub(super) friction: T,
    pub(super) rotor_inertia: T,
    /// The stiffness and the rest position.
    pub(super) spring: (T, T),
    pub(super) mimic: Option<(&'a str, T, T)>,
    pub(super) locked: Option<T>,
}

impl<'a, T: Real> LinkJointDef<'a, T> {
    /// A joint of any kind. The `axis` is in the joint's own frame and need not have unit length;
    /// fixed, floating and ball joints ignore it. Any number of joints may have an empty name.
    pub const fn new(name: &'a str, kind: LinkJointKind, [x, y, z]: [T; 3]) -> Self {
        Self {
            name,
            kind,
            origin: Pose::IDENTITY,
            reach: Pose::IDENTITY,
            axis: Vector3::new(x, y, z),
            limits: None,
            max_speed: T::INFINITY,
            max_force: T::INFINITY,
            damping: T::ZERO,
            friction: T::ZERO,
            rotor_inertia: T::ZERO,
            spring: (T::ZERO, T::ZERO),
            mimic: None,
            locked: None,
        }
    }

    /// A weld.
    pub const fn fixed(name: &'a str) -> Self {
        Self::new(name, LinkJointKind::Fixed, [T::ZERO; 3])
    }

    /// A hinge about `axis`.
    #[doc(alias = "revolute")]
    pub const fn hinge(name: &'a str, axis: [T; 3]) -> Self {
        Self::new(name, LinkJointKind::Hinge, axis)
    }

    /// A hinge about `axis` that ignores position limits.
    pub const fn continuous(name: &'a str, axis: [T; 3]) -> Self {
        Self::new(name, LinkJointKind::Continuous, axis)
    }

    /// A slider along `axis`.
    #[doc(alias = "prismatic")]
    pub const fn slider(name: &'a str, axis: [T; 3]) -> Self {
        Self::new(name, LinkJointKind::Slider, axis)
    }

    /// Motion in the plane across `normal`.
    pub const fn planar(name: &'a str, normal: [T; 3]) -> Self {
        Self::new(name, LinkJointKind::Planar, normal)
    }

    /// Free motion.
    pub const fn floating(name: &'a str) -> Self {
        Self::new(name, LinkJointKind::Floating, [T::ZERO; 3])
    }

    /// Any turn about the joint's origin.
    #[doc(alias = "spherical")]
    pub const fn ball(name: &'a str) -> Self {
        Self::new(name, LinkJointKind::Ball, [T::ZERO; 3])
    }

    /// A row of a Denavit-Hartenberg table, in m and rad. The coordinate adds to `theta` for a
    /// joint that turns, and to `d` for one that slides.
    pub fn denavit_hartenberg(
        name: &'a str,
        kind: LinkJointKind,
        convention: DenavitHartenberg,
        a: T,
        alpha: T,
        d: T,
        theta: T,
    ) -> Self {
        let o = T::ZERO;
        let along_x = Pose::new([a, o, o], rotation::from_axis_angle(&Vector3::x(), alpha));
        let along_z = Pose::new([o, o, d], rotation::from_axis_angle(&Vector3::z(), theta));
        let joint = Self::new(name, kind, [o, o, T::ONE]);
        match convention {
            DenavitHartenberg::Standard => Self { origin: along_z, reach: along_x, ..joint },
            DenavitHartenberg::Modified => Self { origin: along_x * along_z, ..joint },
        }
    }

    /// The joint's frame in the parent link's. With the joint at 0 it is the link's frame too.
    #[must_use]
    pub const fn origin(mut self, origin: Pose<T>) -> Self {
        self.origin = origin;
        self
    }

    /// Puts the link's frame at `pose` in the joint's moving frame, for a link whose origin is not
    /// on its joint.
    #[must_use]
    pub const fn link_frame(mut self, pose: Pose<T>) -> Self {
        self.reach = pose;
        self
    }

    /// Sets the origin's position (m, in the parent link's frame) and leaves its rotation.
    #[must_use]
    pub const fn at(mut self, [x, y, z]: [T; 3]) -> Self {
        self.origin.position = Vector3::new(x, y, z);
        self
    }

    /// The range of a hinge or a slider. A mimic joint's narrows its leader's.
    #[must_use]
    pub const fn limits(mut self, lower: T, upper: T) -> Self {
        self.limits = Some((lower, upper));
        self
    }

    /// The highest speed, per second. A mimic joint's bounds its leader's.
    #[must_use]
    pub const fn max_speed(mut self, speed: T) -> Self {
        self.max_speed = speed;
        self
    }

    /// The largest torque or force that control laws may command.
    #[doc(alias = "effort")]
    #[must_use]
    pub const fn max_force(mut self, force: T) -> Self {
        self.max_force = force;
        self
    }

    /// Viscous friction, N·m·s/rad or N·s/m.
    #[must_use]
    pub const fn damping(mut self, damping: T) -> Self {
        self.damping = damping;
        self
    }

    /// Dry friction, N·m or N.
    #[must_use]
    pub const fn friction(mut self, friction: T) -> Self {
        self.friction = friction;
        self
    }

    /// A spring on a hinge or slider, N·m/rad or N/m, which is relaxed at `rest_position`. Dynamics
    /// has it unless the losses are [`Losses::None`](crate::Losses::None).
    #[must_use]
    pub const fn spring(mut self, stiffness: T, rest_position: T) -> Self {
        self.spring = (stiffness, rest_position);
        self
    }

    /// The rotor's inertia as the joint feels it (times the gear ratio squared), kg·m² or kg.
    #[must_use]
    #[doc(alias = "armature")]
    pub const fn rotor_inertia(mut self, inertia: T) -> Self {
        self.rotor_inertia = inertia;
        self
    }

    /// Takes the rotor inertia from a drive, and its force limit if that is lower. If the drive has
    /// friction, its dry and viscous parts (each the mean of both directions) replace the joint's;
    /// for the whole law, pass [`Losses::Given`](crate::Losses::Given).
    #[must_use]
    pub fn drive(mut self, drive: &Drive<T>) -> Self {
        self.rotor_inertia = drive.reflected_inertia();
        self.max_force = min(self.max_force, drive.max_force());
        if *drive.friction() != JointFriction::NONE {
            (self.friction, self.damping) = drive.friction().means();
        }
        self
    }

    /// Holds it at `multiplier` times the joint named `leader`, plus `offset`. It then has no
    /// coordinate of its own, and is locked if its leader is locked or fixed.
    #[must_use]
    pub const fn mimic(mut self, leader: &'a str, multiplier: T, offset: T) -> Self {
        self.mimic = Some((leader, multiplier, offset));
        self
    }

    /// Welds it at `position`, which for a planar, ball or floating joint must be 0.
    #[must_use]
    pub const fn locked(mut self, position: T) -> Self {
        self.locked = Some(position);
        self
    }

    /// The first rule that a setting breaks.
    pub(super) fn broken_rule(&self) -> Option<&'static str> {
        let pose = |pose: &Pose<T>| {
            let square = pose.rotation.coords.dot(&pose.rotation.coords);
            pose.is_finite() && kinelet_math::abs(square - T::ONE) < T::of(1e-4)
        };
        let ordered =
            |(lower, upper): (T, T)| lower <= upper && lower < T::INFINITY && upper > -T::INFINITY;
        let amount = |value: T| value >= T::ZERO && value < T::INFINITY;
        let lock = |at: T| all_finite(&[at]) && (self.kind.velocities() <= 1 || at == T::ZERO);
        let rules = [
            (pose(&self.origin) && pose(&self.reach), "its origin must be a finite pose"),
            (self.limits.is_none_or(ordered), "its lower limit must not be above its upper"),
            (self.max_speed >= T::ZERO, "its speed limit must not be negative"),
            (self.max_force >= T::ZERO, "its effort limit must not be negative"),
            (amount(self.damping), "its damping must be finite and not negative"),
            (amount(self.friction), "its friction must be finite and not negative"),
            (amount(self.rotor_inertia), "its rotor inertia must be finite and not negative"),
            (
                amount(self.spring.0) && all_finite(&[self.spring.1]),
                "its spring must be finite, and its stiffness not negative",
            ),
            (
                self.mimic.is_none_or(|(_, multiplier, offset)| all_finite(&[multiplier, offset])),
                "its mimic multiplier and offset must be finite",
            ),
            (
                self.locked.is_none_or(lock),
                "it must be locked at a finite position, and at 0 if it has several freedoms",
            ),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, rule)| rule)
    }
}
