//! Each kind's rows and errors, from the poses of its bodies.
//!
//! A joint has three linear rows and three angular ones, of which each kind holds some. A hinge or
//! slider keeps its free axis last.

use kinelet_math::{
    Matrix3, Real, UnitQuaternion, Vector3, Wrench, abs, atan2, direction, mul, norm, rotation,
};

use super::{Detail, Joint, JointCoordinate, JointKind};
use crate::body::{Body, zero};

/// The directions, in world axes, in which a joint's rows push on `b`.
#[derive(Clone, Copy)]
pub(crate) struct Directions<T: Real> {
    /// From each centre of mass to `b`'s anchor, where the linear rows act.
    pub(super) levers: [Vector3<T>; 2],
    /// Of the linear and of the angular rows.
    pub(super) axes: [[Vector3<T>; 3]; 2],
}

/// A joint as an edge of the forest, from a parent body to a child.
pub(crate) struct TreeJoint<T: Real> {
    /// In the parent's frame and in the child's.
    pub(crate) anchors: [Vector3<T>; 2],
    /// The child's axes in the parent's, while the joint has not moved.
    pub(crate) rotation: UnitQuaternion<T>,
    /// In the parent's axes.
    pub(crate) slides: [Vector3<T>; 2],
    /// In the child's axes.
    pub(crate) hinges: [Vector3<T>; 2],
    /// How many slides and how many hinges it has.
    pub(crate) counts: [usize; 2],
    pub(crate) turns_freely: bool,
}

impl<T: Real> Directions<T> {
    pub(super) const NONE: Self = Self { levers: [zero(); 2], axes: [[zero(); 3]; 2] };

    /// The components of a linear and of an angular vector along the rows.
    #[inline(never)]
    pub(super) fn along(&self, linear: &Vector3<T>, angular: &Vector3<T>) -> [Vector3<T>; 2] {
        let along = |[u, v, n]: &[Vector3<T>; 3], it: &Vector3<T>| {
            Vector3::new(u.dot(it), v.dot(it), n.dot(it))
        };
        [along(&self.axes[0], linear), along(&self.axes[1], angular)]
    }

    /// The load on `b`, about its anchor, of the rows' forces.
    #[inline(never)]
    pub(super) fn sum(&self, [linear, angular]: &[Vector3<T>; 2]) -> Wrench<T> {
        let sum = |[u, v, n]: &[Vector3<T>; 3], by: &Vector3<T>| u * by.x + v * by.y + n * by.z;
        Wrench::new(sum(&self.axes[0], linear), sum(&self.axes[1], angular))
    }

    /// Such a load and its opposite, about the centres of mass of `a` and `b`.
    pub(super) fn on_bodies(&self, load: &Wrench<T>) -> [Wrench<T>; 2] {
        [-load.shifted(&-self.levers[0]), load.shifted(&-self.levers[1])]
    }

    /// The loads on the two bodies of a unit force in one row.
    #[inline(never)]
    pub(crate) fn row(&self, block: usize, lane: usize) -> [Wrench<T>; 2] {
        let axis = self.axes[block % 2][lane % 3];
        if block == 0 {
            return self.on_bodies(&Wrench::new(axis, zero()));
        }
        [Wrench::new(zero(), -axis), Wrench::new(zero(), axis)]
    }
}

impl<T: Real> Joint<T> {
    /// `u`, `v` and `n` in the axes of one of its bodies.
    fn local_axes(&self, side: usize) -> [Vector3<T>; 3] {
        let [u, other] = self.frames[side % 2];
        if side == 0 { [u, other, u.cross(&other)] } else { [u, other.cross(&u), other] }
    }

    /// The same in world axes.
    fn axes(&self, side: usize, ends: [&Body<T>; 2]) -> [Vector3<T>; 3] {
        let ([u, other], axes) = (&self.frames[side % 2], &ends[side % 2].axes);
        let (u, other) = (mul(axes, u), mul(axes, other));
        if side == 0 { [u, other, u.cross(&other)] } else { [u, other.cross(&u), other] }
    }

    /// A universal joint's axis in `a`, and its axis in `b`.
    #[inline(never)]
    pub(super) fn crossed_axes(&self, ends: [&Body<T>; 2]) -> [Vector3<T>; 2] {
        [mul(&ends[0].axes, &self.frames[0][0]), mul(&ends[1].axes, &self.local_axes(1)[1])]
    }

    /// Which of its linear and of its angular rows it holds.
    pub(crate) fn held_rows(&self) -> [[bool; 3]; 2] {
        let (all, none) = ([true; 3], [false; 3]);
        let (across, last) = ([true, true, false], [false, false, true]);
        match self.kind {
            JointKind::Fixed => [all, all],
            JointKind::Hinge => [all, across],
            JointKind::Slider => [across, all],
            JointKind::Ball => [all, none],
            JointKind::Universal => [all, last],
            JointKind::Cylindrical => [across, across],
            JointKind::Planar => [last, across],
            JointKind::Distance => [[true, false, false], none],
            JointKind::Gear => [none, none],
        }
    }

    /// Itself as an edge whose parent is the body on this `side`. Its coordinate keeps its sign.
    pub(crate) fn as_tree_joint(&self, side: usize) -> TreeJoint<T> {
        let (parent, child) = (self.local_axes(side), self.local_axes(1 - side % 2));
        let [to, from] = [parent, child]
            .map(|axes| rotation::from_matrix(&Matrix3::from(axes.map(|it| it.data.0[0]))));
        let sign = if side == 0 { T::ONE } else { -T::ONE };
        let (mut slides, mut hinges) = ([parent[2] * sign; 2], [child[2] * sign; 2]);
        let counts = match self.kind {
            JointKind::Hinge => [0, 1],
            JointKind::Slider => [1, 0],
            JointKind::Cylindrical => [1, 1],
            JointKind::Planar => {
                slides = [parent[0], parent[1]];
                [2, 1]
            }
            JointKind::Universal => {
                hinges = [child[side % 2], child[1 - side % 2]];
                [0, 2]
            }
            JointKind::Fixed | JointKind::Ball | JointKind::Distance | JointKind::Gear => [0, 0],
        };
        TreeJoint {
            anchors: [self.anchors[side % 2], self.anchors[1 - side % 2]],
            rotation: to * from.inverse(),
            slides,
            hinges,
            counts,
            turns_freely: self.kind == JointKind::Ball,
        }
    }

    /// From each centre of mass to its anchor, and from `a`'s anchor to `b`'s.
    #[inline(always)]
    fn span(&self, [a, b]: [&Body<T>; 2]) -> ([Vector3<T>; 2], Vector3<T>) {
        let levers = [a.lever(&self.anchors[0]), b.lever(&self.anchors[1])];
        let (coarse, fine) = (b.now.position - a.now.position, b.now.remainder - a.now.remainder);
        // The ground's lever can be long; cancel it against the positions before it rounds.
        let separation = match a.moves() {
            true => (coarse + levers[1]) + (fine - levers[0]),
            false => (coarse - levers[0]) + (fine + levers[1]),
        };
        (levers, separation)
    }

    /// From `a`'s anchor to `b`'s.
    #[inline(never)]
    pub(crate) fn separation(&self, ends: [&Body<T>; 2]) -> Vector3<T> {
        self.span(ends).1
    }

    #[inline(never)]
    pub(crate) fn directions(&self, ends: [&Body<T>; 2]) -> Directions<T> {
        self.directions_and_separation(ends).0
    }

    #[inline(always)]
    pub(super) fn directions_and_separation(
        &self,
        ends: [&Body<T>; 2],
    ) -> (Directions<T>, Vector3<T>) {
        let (([on_a, on_b], separation), own) = (self.span(ends), self.axes(0, ends));
        let mut axes = [own; 2];
        if self.kind == JointKind::Universal {
            axes[1] = [zero(), zero(), own[0].cross(&self.crossed_axes(ends)[1])];
        } else if self.kind == JointKind::Distance {
            axes[0] = [direction(&separation).unwrap_or(own[0]), zero(), zero()];
        }
        (Directions { levers: [on_a + separation, on_b], axes }, separation)
    }

    /// The errors of its linear rows, m, and of its angular ones, rad; and whether its bodies are over a
    /// quarter turn out, where the angular errors shrink again.
    pub(crate) fn errors(&self, ends: [&Body<T>; 2]) -> ([Vector3<T>; 2], bool) {
        self.errors_along(&self.axes(0, ends), &self.separation(ends), ends)
    }

    /// The same, given its axes on `a` and its separation `d`.
    pub(super) fn errors_along(
        &self,
        [u, v, n]: &[Vector3<T>; 3],
        d: &Vector3<T>,
        ends: [&Body<T>; 2],
    ) -> ([Vector3<T>; 2], bool) {
        let o = T::ZERO;
        if let Detail::Length(length) = self.detail {
            return ([Vector3::new(norm(d) - length, o, o), zero()], false);
        }
        let [other_u, other_v, other_n] = self.axes(1, ends);
        let twist =
            if self.kind == JointKind::Universal { -u.dot(&other_v) } else { other_u.dot(v) };
        let errors = [[d.dot(u), d.dot(v), d.dot(n)], [-other_n.dot(v), other_n.dot(u), twist]];
        let held = self.held_rows();
        let kept = |block: usize| {
            core::array::from_fn(|k| if held[block][k] { errors[block][k] } else { o })
        };
        let is_flipped = held[1][0] && (other_n.dot(n) < o || held[1][2] && other_u.dot(u) < o);
        ([Vector3::from(kept(0)), Vector3::from(kept(1))], is_flipped)
    }

    /// A hinge's or slider's travel at the bodies' present poses.
    #[inline(never)]
    pub(crate) fn travel(&self, ends: [&Body<T>; 2]) -> JointCoordinate<T> {
        self.travel_along(&self.axes(0, ends), &self.separation(ends), ends[1])
    }

    /// The same, given its axes on `a` and its separation `d`.
    #[inline(never)]
    pub(super) fn travel_along(
        &self,
        [u, v, n]: &[Vector3<T>; 3],
        d: &Vector3<T>,
        b: &Body<T>,
    ) -> JointCoordinate<T> {
        if self.kind == JointKind::Slider {
            return d.dot(n).into();
        }
        let other_u = mul(&b.axes, &self.frames[1][0]);
        self.now.travel.turned_to(atan2(other_u.dot(v), other_u.dot(u)))
    }

    /// The same, or the travel that it has if they differ only by rounding.
    pub(super) fn travel_near(&self, ends: [&Body<T>; 2]) -> JointCoordinate<T> {
        let travel = self.travel(ends);
        let rounding = self.unit() * T::of(8.0) * T::EPSILON;
        if abs(travel.since(&self.now.travel)) <= rounding { self.now.travel } else { travel }
    }

    /// The loads on both bodies of a unit force along a hinge's or slider's free axis.
    #[inline(never)]
    pub(crate) fn axis_sides(&self, ends: [&Body<T>; 2]) -> [(u32, Wrench<T>); 2] {
        let [a, b] = self.directions(ends).row(self.free_block(), 2);
        [(self.bodies[0], a), (self.bodies[1], b)]
    }

    /// The load on `b`, about its anchor, of a force along that axis.
    #[inline(never)]
    pub(super) fn axial_load(&self, ends: [&Body<T>; 2], force: T) -> Wrench<T> {
        let along = self.axes(0, ends)[2] * force;
        if self.kind == JointKind::Hinge {
            Wrench::new(zero(), along)
        } else {
            Wrench::new(along, zero())
        }
    }

    /// The block whose last row is a hinge's or slider's free axis.
    pub(super) fn free_block(&self) -> usize {
        usize::from(self.kind == JointKind::Hinge)
    }

    /// What a hinge's or slider's errors are fractions of: one radian, or its size.
    pub(crate) fn unit(&self) -> T {
        if self.kind == JointKind::Hinge { T::ONE } else { self.size }
    }
}
