//! Describing a joint.

use kinelet_math::{Real, Vector3, abs, direction, max, norm};
use kinelet_math::{perpendiculars, transpose_mul};

use super::{Detail, Drive, Gear, Joint, JointCoordinate};
use crate::body::{Body, zero};
use crate::error::{invalid, positive, require, within_reach};
use crate::{BodyHandle, BodyKind, Error, JointHandle, Motor, World};

/// What a joint lets its second body do, relative to its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum JointKind {
    /// Nothing.
    Fixed,
    /// Turn about an axis.
    Hinge,
    /// Slide along an axis.
    Slider,
    /// Turn any way about a point.
    Ball,
    /// Turn about two crossed axes.
    Universal,
    /// Turn about an axis and slide along it.
    Cylindrical,
    /// Slide in a plane and turn about its normal.
    Planar,
    /// Anything that keeps two points the same distance apart.
    Distance,
    /// Ties the coordinates of two hinges or sliders by a ratio.
    Gear,
}

/// A joint to add to a world.
///
/// Anchors (m) and axes are in world coordinates, at the poses that the bodies have when the joint
/// is added. Axes may have any length but zero. A coordinate is the motion of `b` relative to `a`,
/// positive along the axis or by the right-hand rule about it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct JointDef<T: Real> {
    kind: JointKind,
    bodies: [BodyHandle; 2],
    anchors: [Vector3<T>; 2],
    axes: [Vector3<T>; 2],
    gear: Option<([JointHandle; 2], Gear<T>)>,
    drive: Option<Drive<T>>,
    strength: [T; 2],
    collides: bool,
}

/// Defines the constructors that take one anchor and one axis.
macro_rules! axial {
    ($($(#[$doc:meta])* $name:ident $kind:ident $axis:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(
            a: BodyHandle,
            b: BodyHandle,
            anchor: impl Into<Vector3<T>>,
            $axis: impl Into<Vector3<T>>,
        ) -> Self {
            let axes = [$axis.into(), zero()];
            Self { kind: JointKind::$kind, axes, ..Self::ball(a, b, anchor) }
        }
    )*};
}

impl<T: Real> JointDef<T> {
    /// A ball joint at `anchor`.
    pub fn ball(a: BodyHandle, b: BodyHandle, anchor: impl Into<Vector3<T>>) -> Self {
        Self {
            kind: JointKind::Ball,
            bodies: [a, b],
            anchors: [anchor.into(); 2],
            axes: [Vector3::z(), zero()],
            gear: None,
            drive: None,
            strength: [T::INFINITY; 2],
            collides: false,
        }
    }

    /// A weld, whose reaction is reported about `anchor`.
    pub fn fixed(a: BodyHandle, b: BodyHandle, anchor: impl Into<Vector3<T>>) -> Self {
        Self { kind: JointKind::Fixed, ..Self::ball(a, b, anchor) }
    }

    axial! {
        /// A hinge about `axis` through `anchor`.
        hinge Hinge axis;
        /// A slider along `axis`, whose reaction is reported about `anchor` on `b`.
        slider Slider axis;
        /// A cylindrical joint on `axis` through `anchor`.
        cylindrical Cylindrical axis;
        /// A planar joint in the plane through `anchor` with this `normal`.
        planar Planar normal;
    }

    /// A universal joint at `anchor`, with `axis_a` fixed in `a` and `axis_b`, at right angles to
    /// it, fixed in `b`.
    pub fn universal(
        a: BodyHandle,
        b: BodyHandle,
        anchor: impl Into<Vector3<T>>,
        axis_a: impl Into<Vector3<T>>,
        axis_b: impl Into<Vector3<T>>,
    ) -> Self {
        let axes = [axis_a.into(), axis_b.into()];
        Self { kind: JointKind::Universal, axes, ..Self::ball(a, b, anchor) }
    }

    /// A massless rod from `anchor_a` on `a` to `anchor_b` on `b`.
    pub fn distance(
        a: BodyHandle,
        b: BodyHandle,
        anchor_a: impl Into<Vector3<T>>,
        anchor_b: impl Into<Vector3<T>>,
    ) -> Self {
        let anchors = [anchor_a.into(), anchor_b.into()];
        Self { kind: JointKind::Distance, anchors, ..Self::ball(a, b, zero()) }
    }

    /// Makes the `second` joint move by `ratio` times what the `first` does, from where they are.
    /// Each is a hinge or a slider. Two outer gears on parallel axes have a negative ratio.
    pub fn gear(first: JointHandle, second: JointHandle, ratio: T) -> Self {
        Self::weighted([first, second], [-ratio, T::ONE])
    }

    /// A [`gear`](Self::gear) whose ratio is exactly `first_teeth / second_teeth`, so that it
    /// keeps its phase for ever. Negate one count to reverse the direction.
    pub fn gear_teeth(
        first: JointHandle,
        second: JointHandle,
        first_teeth: i16,
        second_teeth: i16,
    ) -> Self {
        let (p, q) = (i32::from(first_teeth), i32::from(second_teeth));
        Self::weighted([first, second], [T::of_i32(-p * q.signum()), T::of_i32(q.abs())])
    }

    fn weighted(joints: [JointHandle; 2], weights: [T; 2]) -> Self {
        let (world, gear) = (BodyHandle::WORLD, Some((joints, Gear::new(joints, weights))));
        Self { kind: JointKind::Gear, gear, ..Self::ball(world, world, zero()) }
    }

    fn driven(mut self, change: impl FnOnce(&mut Drive<T>)) -> Self {
        change(self.drive.get_or_insert(Drive::IDLE));
        self
    }

    /// What a hinge's or slider's coordinate reads when it is added. Default 0.
    pub fn coordinate(self, coordinate: impl Into<JointCoordinate<T>>) -> Self {
        self.driven(|drive| drive.zero = JointCoordinate::ZERO.minus(&coordinate.into()))
    }

    /// Stops for a hinge's or slider's coordinate. They may be many turns apart, or infinite.
    pub fn limits(
        self,
        low: impl Into<JointCoordinate<T>>,
        high: impl Into<JointCoordinate<T>>,
    ) -> Self {
        self.driven(|drive| drive.limits = Some([low.into(), high.into()]))
    }

    /// A motor on a hinge or slider.
    pub fn motor(self, motor: Motor<T>) -> Self {
        self.driven(|drive| drive.motor = Some(motor))
    }

    /// Dry friction on a hinge (N·m) or slider (N). Under any smaller load the joint holds still.
    pub fn friction(self, friction: T) -> Self {
        self.driven(|drive| drive.friction = friction)
    }

    /// Viscous damping on a hinge (N·m·s/rad) or slider (N·s/m).
    pub fn damping(self, damping: T) -> Self {
        self.driven(|drive| drive.damping = damping)
    }

    /// The reaction force, N, above which the joint breaks. A gear's reaction is the force or the torque
    /// along its second joint.
    pub const fn break_force(mut self, force: T) -> Self {
        self.strength[0] = force;
        self
    }

    /// The reaction torque, N·m, above which the joint breaks.
    pub const fn break_torque(mut self, torque: T) -> Self {
        self.strength[1] = torque;
        self
    }

    /// Whether the colliders of its two bodies meet each other. Default false.
    pub const fn collide(mut self, collide: bool) -> Self {
        self.collides = collide;
        self
    }

    /// The joint's `u`, `v` and `n` in world axes.
    #[inline(never)]
    fn frame(&self) -> Result<[Vector3<T>; 3], Error> {
        let unit = |axis| direction(axis).ok_or(invalid("axis", "be finite and not zero"));
        let first = unit(&self.axes[0])?;
        if self.kind != JointKind::Universal {
            let (u, v) = perpendiculars(&first);
            return Ok([u, v, first]);
        }
        let second = unit(&self.axes[1])?;
        let crossed = abs(first.dot(&second)) < T::of(1e-3);
        require(crossed, "axis_b", "be at right angles to the first axis")?;
        let n = unit(&first.cross(&second))?;
        Ok([first, n.cross(&first), n])
    }

    /// Makes a blank joint the one that this describes, in `world` as it is now.
    pub(super) fn build(&self, joint: &mut Joint<T>, world: &World<'_, T>) -> Result<(), Error> {
        positive(self.strength[0], "break_force")?;
        positive(self.strength[1], "break_torque")?;
        (joint.kind, joint.strength) = (self.kind, self.strength);
        if matches!(self.kind, JointKind::Hinge | JointKind::Slider) {
            let drive = self.drive.unwrap_or(Drive::IDLE);
            drive.check(self.kind == JointKind::Hinge)?;
            joint.detail = Detail::Drive(drive);
        } else {
            require(self.drive.is_none(), "joint", super::access::DRIVEN)?;
        }
        match self.gear {
            Some((handles, gear)) => mesh(joint, world, handles, gear),
            None => self.attach(joint, world),
        }
    }

    #[inline(never)]
    fn attach(&self, joint: &mut Joint<T>, world: &World<'_, T>) -> Result<(), Error> {
        let [a, b] = self.bodies;
        let bodies = [world.find_body(a)?, world.find_body(b)?];
        require(a != b, "b", "be another body than `a`")?;
        require(bodies.into_iter().any(Body::moves), "a or b", "be a body that forces move")?;
        let is_kinematic = bodies.iter().any(|body| body.kind == BodyKind::Kinematic);
        joint.is_closure = is_kinematic || self.kind == JointKind::Distance;
        joint.collides = self.collides;
        let frame = self.frame()?;
        joint.bodies = [a.0.index, b.0.index];
        for side in 0..2 {
            let body = bodies[side];
            let lever = (self.anchors[side] - body.now.position) - body.now.remainder;
            within_reach(&lever, "anchor")?;
            joint.anchors[side] = transpose_mul(&body.axes, &lever) + body.center();
            joint.frames[side] = [0, 1 + side].map(|k| transpose_mul(&body.axes, &frame[k % 3]));
            if body.moves() {
                joint.size = max(joint.size, body.inertia.size + norm(&lever));
            }
        }
        if self.kind == JointKind::Distance {
            let length = norm(&(self.anchors[1] - self.anchors[0]));
            let apart = length > joint.size * T::of(1e-6) && length < T::INFINITY;
            require(apart, "anchor_b", "be apart from the first anchor; or use a ball joint")?;
            joint.detail = Detail::Length(length);
            joint.size = max(joint.size, length);
        }
        Ok(())
    }
}

fn mesh<T: Real>(
    joint: &mut Joint<T>,
    world: &World<'_, T>,
    handles: [JointHandle; 2],
    gear: Gear<T>,
) -> Result<(), Error> {
    let [first, second] = [world.find_joint(handles[0])?, world.find_joint(handles[1])?];
    require(handles[0] != handles[1], "second", "be another joint than `first`")?;
    let driven = first.drive().is_some() && second.drive().is_some();
    require(driven, "joints", "each be a hinge or a slider")?;
    let usable = gear.weights.iter().all(|&weight| weight != T::ZERO && abs(weight) < T::INFINITY);
    require(usable, "ratio", "be finite and not zero")?;
    joint.bodies = [first.bodies[1], second.bodies[1]];
    joint.size = max(first.size, second.size);
    joint.now.travel =
        world.mechanisms.joints.gear_travel(&gear, &world.bodies).unwrap_or_default();
    joint.now.meshed_at = joint.now.travel;
    joint.detail = Detail::Gear(gear);
    Ok(())
}
