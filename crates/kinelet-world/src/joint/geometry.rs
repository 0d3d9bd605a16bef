//! Each kind's rows and errors, from the poses of its bodies.
//!
//! A joint has up to three linear rows and three angular ones. A kind that needs fewer leaves the
//! rest zero, and a hinge or slider keeps its free axis last, where damping can use it.

use kinelet_math::{Real, Vector3, Wrench, atan2, direction, mul, norm};

use super::{Detail, Joint, JointCoordinate, JointKind};
use crate::body::{Body, zero};

/// The directions, in world axes, in which a joint's rows push on `b`.
pub(crate) struct Directions<T: Real> {
    /// From each centre of mass to where the linear rows act.
    pub(crate) levers: [Vector3<T>; 2],
    /// `None` for the world's own three axes.
    pub(crate) linear: Option<[Vector3<T>; 3]>,
    pub(crate) angular: [Vector3<T>; 3],
}

/// How far a joint's bodies are from where it holds them.
pub(super) struct Errors<T: Real> {
    /// Of its linear rows, m, and of its angular rows, rad.
    pub(super) linear: Vector3<T>,
    pub(super) angular: Vector3<T>,
    /// Whether the bodies are more than a quarter turn out, where the angular errors shrink again.
    pub(super) flipped: bool,
    /// The cosine and sine of `b`'s turn about the main axis.
    pub(super) heading: [T; 2],
}

impl<T: Real> Directions<T> {
    /// The loads on the two bodies of a unit force in one of the six rows.
    #[inline(never)]
    pub(crate) fn row(&self, index: usize) -> [Wrench<T>; 2] {
        if let Some(about) = index.checked_sub(3).and_then(|k| self.angular.get(k)) {
            return [Wrench::new(zero(), -about), Wrench::new(zero(), *about)];
        }
        let rows = self.linear.unwrap_or_else(|| [Vector3::x(), Vector3::y(), Vector3::z()]);
        let along = rows.get(index).copied().unwrap_or(zero());
        let [a, b] = self.levers;
        [-Wrench::new(along, a.cross(&along)), Wrench::new(along, b.cross(&along))]
    }

    /// The force, and the torque about `b`'s anchor, of the rows' forces.
    pub(super) fn load(&self, [linear, angular]: &[[T; 3]; 2]) -> Wrench<T> {
        let sum = |[u, v, n]: &[Vector3<T>; 3], by: &[T; 3]| u * by[0] + v * by[1] + n * by[2];
        let force = self.linear.as_ref().map_or((*linear).into(), |rows| sum(rows, linear));
        Wrench::new(force, sum(&self.angular, angular))
    }
}

impl<T: Real> Joint<T> {
    /// Whether `a` is the world, whose frame never turns.
    #[inline(always)]
    fn is_grounded(&self) -> bool {
        self.bodies[0] == 0
    }

    /// Axis `K` of `u`, `v` and `n` on one side, in world axes.
    #[inline(always)]
    fn axis<const SIDE: usize, const K: usize>(&self, bodies: [&Body<T>; 2]) -> Vector3<T> {
        let [u, other] = &self.frames[SIDE];
        let axis = match (SIDE, K) {
            (_, 0) => *u,
            (0, 2) => u.cross(other),
            (1, 1) => other.cross(u),
            _ => *other,
        };
        if SIDE == 0 && self.is_grounded() { axis } else { mul(&bodies[SIDE].axes, &axis) }
    }

    #[inline(always)]
    pub(super) fn levers(&self, [a, b]: [&Body<T>; 2]) -> [Vector3<T>; 2] {
        let on_a = if self.is_grounded() { self.anchors[0] } else { a.lever(&self.anchors[0]) };
        [on_a, b.lever(&self.anchors[1])]
    }

    /// The joint's axes on `a`, in world axes.
    pub(super) fn frame(&self, bodies: [&Body<T>; 2]) -> [Vector3<T>; 3] {
        [self.axis::<0, 0>(bodies), self.axis::<0, 1>(bodies), self.axis::<0, 2>(bodies)]
    }

    /// Whether its three linear rows hold two points together.
    pub(super) fn holds_a_point(&self) -> bool {
        use JointKind::{Ball, Fixed, Hinge, Universal};
        matches!(self.kind, Ball | Fixed | Hinge | Universal)
    }

    /// From `a`'s anchor to `b`'s.
    #[inline(always)]
    fn separation(&self, [a, b]: [&Body<T>; 2], levers: &[Vector3<T>; 2]) -> Vector3<T> {
        let coarse = b.next.position - a.next.position;
        let fine = b.next.remainder - a.next.remainder;
        // The ground's lever can be long; cancel it against the positions before it rounds.
        if a.is_dynamic() {
            (coarse + levers[1]) + (fine - levers[0])
        } else {
            (coarse - levers[0]) + (fine + levers[1])
        }
    }

    /// The joint's axes `u` and `v` on `a`, in world axes.
    #[inline(always)]
    pub(super) fn cross_axes(&self, bodies: [&Body<T>; 2]) -> [Vector3<T>; 2] {
        [self.axis::<0, 0>(bodies), self.axis::<0, 1>(bodies)]
    }

    /// If its angular rows are about `u` and `v`, whether there is one about `n` as well.
    #[inline(always)]
    pub(super) fn holds_third_axis(&self, damped: bool) -> Option<bool> {
        match self.kind {
            JointKind::Hinge => Some(damped),
            JointKind::Fixed | JointKind::Slider => Some(true),
            JointKind::Cylindrical | JointKind::Planar => Some(false),
            _ => None,
        }
    }

    /// The rows that hold the joint. The free axis of a hinge or slider is among them if `damped`.
    #[inline(never)]
    pub(crate) fn rows(&self, bodies: [&Body<T>; 2], damped: bool) -> Directions<T> {
        let mut levers = self.levers(bodies);
        let o = zero();
        if self.kind == JointKind::Ball && !self.linked {
            return Directions { levers, linear: None, angular: [o; 3] };
        }
        let [u, v] = self.cross_axes(bodies);
        let n = u.cross(&v);
        let free = if damped { n } else { o };
        // In the joint's own axes, the row out of a planar robot's plane is plainly empty.
        let point = self.linked.then_some([u, v, n]);
        let (linear, angular) = match self.kind {
            JointKind::Ball => (point, [o; 3]),
            JointKind::Fixed => (point, [u, v, n]),
            JointKind::Hinge => (point, [u, v, free]),
            JointKind::Universal => (point, [o, o, u.cross(&self.axis::<1, 1>(bodies))]),
            kind => {
                // These slide, so their forces act at `b`'s anchor, on both bodies.
                let separation = self.separation(bodies, &levers);
                levers[0] += separation;
                match kind {
                    JointKind::Slider => (Some([u, v, free]), [u, v, n]),
                    JointKind::Cylindrical => (Some([u, v, o]), [u, v, o]),
                    JointKind::Planar => (Some([o, o, n]), [u, v, o]),
                    _ => (Some([direction(&separation).unwrap_or(u), o, o]), [o; 3]),
                }
            }
        };
        Directions { levers, linear, angular }
    }

    /// Its errors at the predicted poses; unless `whole`, only those that its rows correct.
    #[inline(always)]
    pub(super) fn errors(&self, bodies: [&Body<T>; 2], whole: bool) -> Errors<T> {
        let (d, o) = (self.separation(bodies, &self.levers(bodies)), T::ZERO);
        let mut errors = Errors { linear: d, angular: zero(), flipped: false, heading: [o; 2] };
        if self.kind == JointKind::Ball {
            return errors;
        }
        let [u, v] = self.cross_axes(bodies);
        let other_n = self.axis::<1, 2>(bodies);
        errors.angular = Vector3::new(-other_n.dot(&v), other_n.dot(&u), o);
        if !whole && self.kind == JointKind::Hinge {
            return errors;
        }
        let (n, other_u) = (u.cross(&v), self.axis::<1, 0>(bodies));
        let (cos, sin) = (other_u.dot(&u), other_u.dot(&v));
        (errors.heading, errors.flipped) = ([cos, sin], other_n.dot(&n) < o);
        if self.kind == JointKind::Hinge {
            return errors;
        }
        if matches!(self.kind, JointKind::Fixed | JointKind::Slider) {
            (errors.angular.z, errors.flipped) = (sin, errors.flipped || cos < o);
        }
        match (self.kind, &self.detail) {
            (JointKind::Slider | JointKind::Cylindrical, _) => {
                errors.linear = Vector3::new(d.dot(&u), d.dot(&v), o);
            }
            (JointKind::Planar, _) => errors.linear = Vector3::new(o, o, d.dot(&n)),
            (JointKind::Universal, _) => {
                errors.angular = Vector3::new(o, o, -u.dot(&self.axis::<1, 1>(bodies)));
                errors.flipped = false;
            }
            (_, Detail::Length(length)) => {
                errors.linear = Vector3::new(norm(&d) - *length, o, o);
                (errors.angular, errors.flipped) = (zero(), false);
            }
            _ => {}
        }
        errors
    }

    /// The errors of the linear and the angular rows, and whether it has flipped.
    #[inline(never)]
    pub(crate) fn gaps(&self, bodies: [&Body<T>; 2]) -> ([Vector3<T>; 2], bool) {
        let Errors { linear, angular, flipped, .. } = self.errors(bodies, true);
        ([linear, angular], flipped)
    }

    /// A hinge's or slider's travel at the bodies' present poses.
    #[inline(never)]
    pub(crate) fn travel(&self, bodies: [&Body<T>; 2]) -> JointCoordinate<T> {
        if self.kind == JointKind::Slider {
            let separation = self.separation(bodies, &self.levers(bodies));
            return separation.dot(&self.axis::<0, 2>(bodies)).into();
        }
        let other_u = self.axis::<1, 0>(bodies);
        let (u, v) = (self.axis::<0, 0>(bodies), self.axis::<0, 1>(bodies));
        self.now.travel.turned_to(atan2(other_u.dot(&v), other_u.dot(&u)))
    }

    /// The loads on both bodies of a unit force along a hinge's or slider's free axis.
    #[inline(never)]
    pub(crate) fn axis_sides(&self, bodies: [&Body<T>; 2]) -> [(u32, Wrench<T>); 2] {
        let [a, b] = self.rows(bodies, true).row(3 * self.free_block() + 2);
        [(self.bodies[0], a), (self.bodies[1], b)]
    }

    /// The block whose last row is a hinge's or slider's free axis.
    #[inline(always)]
    pub(super) fn free_block(&self) -> usize {
        usize::from(self.kind == JointKind::Hinge)
    }

    /// What turns a hinge's or slider's coordinate into a length.
    #[inline]
    pub(super) fn metres_per_unit(&self) -> T {
        if self.kind == JointKind::Hinge { self.size } else { T::ONE }
    }

    /// The load on `b` that holds the joint together and within its limits.
    #[inline(never)]
    pub(super) fn reaction(&self, bodies: [&Body<T>; 2]) -> Wrench<T> {
        let mut forces = self.now.forces;
        if self.drive().is_some() {
            forces[self.free_block()][2] = self.now.drive_forces[0] + self.now.drive_forces[1];
        }
        self.rows(bodies, true).load(&forces)
    }
}
