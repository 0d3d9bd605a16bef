//! From definitions to a model: welded links merged, every joint axis turned into z.

use kinelet_math::{
    Matrix3, Pose, Real, Vector3, abs, direction, max, min, perpendiculars, rotation,
};
use kinelet_state::{Arena, Word};

use super::NONE;
use super::outline::{Node, Source, outline};
use crate::spatial::{Turn, Turned, Z};
use crate::{Body, Coordinate, CoordinateKind, Frame, Freedom, Inertia, Joint, LinkJointDef};
use crate::{LinkDef, LinkJointKind, Model, ModelError, ModelProblem, Placement};

impl<'a, T: Real> Model<'a, T> {
    /// The words that [`build`](Self::build) needs for this many links, whose joints have this
    /// many degrees of freedom in all, counting those of mimic and locked joints.
    pub const fn words(links: usize, freedoms: usize) -> usize {
        Arena::words::<Body<T>>(freedoms)
            .saturating_add(Arena::words::<Coordinate<T>>(freedoms))
            .saturating_add(Arena::words::<Turn<T>>(freedoms))
            .saturating_add(Arena::words::<Joint<'a, T>>(links))
            .saturating_add(Arena::words::<Frame<'a, T>>(links))
            .saturating_add(Arena::words::<Node<T>>(links))
            .saturating_add(Arena::words::<usize>(links))
            .saturating_add(Arena::words::<Inertia<T>>(1))
    }

    /// The words that [`build`](Self::build) needs for these links.
    pub const fn words_for(links: &[LinkDef<'_, T>]) -> usize {
        Self::words(links.len(), count_freedoms(links))
    }

    /// Builds a model in `memory` from links in any order. The link at index `i` has the frame
    /// `FrameId::new(i)`.
    ///
    /// # Errors
    /// The first link or joint that is wrong, or the size that `memory` must have.
    pub fn build(links: &[LinkDef<'a, T>], memory: &'a mut [Word]) -> Result<Self, ModelError<'a>> {
        for LinkDef { name, joint, inertia, .. } in links {
            if !inertia.is_valid() {
                return Err(ModelError { name, problem: ModelProblem::Inertia });
            }
            if let Some(rule) = joint.broken_rule() {
                return Err(ModelError { name: joint.name, problem: ModelProblem::Setting(rule) });
            }
        }
        let small = ModelError {
            name: "",
            problem: ModelProblem::Memory { needed: Self::words_for(links) },
        };
        let (count, freedoms, mut arena) = (links.len(), count_freedoms(links), Arena::new(memory));
        let nodes = arena.take(count, Node::BLANK).ok_or(small)?;
        let sorted = arena.take(count, 0).ok_or(small)?;
        let turns = arena.take(freedoms, Turn::NONE).ok_or(small)?;
        let mut parts = Parts::new(&mut arena, count, freedoms).ok_or(small)?;

        let mut at = outline(links, nodes, sorted)?;
        while let (Some(link), Some(node)) = (links.get(at), nodes.get(at)) {
            let owner = match node.source {
                Source::Mimic { leader, .. } => nodes.get(leader).unwrap_or(node),
                _ => node,
            };
            let frame = parts.add(link, node, owner)?;
            if let Some(slot) = parts.frames.get_mut(at) {
                *slot = frame;
            }
            at = node.next;
        }
        parts.remove_swings(turns);
        Self::from_parts(
            parts.bodies.get(..parts.body_count).unwrap_or_default(),
            parts.coordinates.get(..parts.coordinate_count).unwrap_or_default(),
            parts.joints.get(..parts.joint_count).unwrap_or_default(),
            parts.frames,
            parts.ground,
        )
    }
}

const fn count_freedoms<T: Real>(mut links: &[LinkDef<'_, T>]) -> usize {
    let mut sum = 0;
    while let [link, rest @ ..] = links {
        (sum, links) = (sum + link.joint.kind.velocities(), rest);
    }
    sum
}

/// A model being filled.
struct Parts<'a, T: Real> {
    bodies: &'a mut [Body<T>],
    coordinates: &'a mut [Coordinate<T>],
    joints: &'a mut [Joint<'a, T>],
    frames: &'a mut [Frame<'a, T>],
    ground: &'a mut Inertia<T>,
    body_count: usize,
    coordinate_count: usize,
    joint_count: usize,
}

impl<'a, T: Real> Parts<'a, T> {
    fn new(arena: &mut Arena<'a>, links: usize, freedoms: usize) -> Option<Self> {
        let body = Body::from_parts(
            None,
            Freedom::Hinge,
            0,
            0,
            T::ONE,
            Placement::IDENTITY,
            Inertia::ZERO,
        );
        let coordinate = Coordinate::from_parts(
            CoordinateKind::Angle,
            0,
            [-T::INFINITY, T::INFINITY, T::INFINITY, T::ZERO],
            [T::ZERO; 3],
        );
        Some(Self {
            bodies: arena.take(freedoms, body)?,
            coordinates: arena.take(freedoms, coordinate)?,
            joints: arena.take(links, Joint::from_parts("", LinkJointKind::Fixed, 0, 0, None))?,
            frames: arena.take(links, Frame::from_parts("", None, Pose::IDENTITY))?,
            ground: arena.take(1, Inertia::ZERO)?.first_mut()?,
            body_count: 0,
            coordinate_count: 0,
            joint_count: 0,
        })
    }

    /// Adds a link whose parent is in, and returns its frame. `owner` has its joint's coordinates.
    fn add(
        &mut self,
        link: &LinkDef<'a, T>,
        node: &Node<T>,
        owner: &Node<T>,
    ) -> Result<Frame<'a, T>, ModelError<'a>> {
        let joint = &link.joint;
        let axis = match joint.kind {
            LinkJointKind::Fixed | LinkJointKind::Floating | LinkJointKind::Ball => Vector3::z(),
            _ => direction(&joint.axis)
                .ok_or(ModelError { name: joint.name, problem: ModelProblem::Axis })?,
        };
        let (mimic, standing) = match node.source {
            Source::Locked(at) => (None, at),
            Source::Free => (None, T::ZERO),
            Source::Mimic { multiplier, offset, .. } => (Some((multiplier, offset)), offset),
        };
        let travel = match joint.kind {
            LinkJointKind::Slider => Pose::at(axis * standing),
            _ => Pose::new(Vector3::zeros(), rotation::from_axis_angle(&axis, standing)),
        };
        // The joint's moving frame, on the last body so far.
        let parent = self.frames.get(node.parent);
        let (mut body, base) = parent.map_or((NONE, Pose::IDENTITY), |f| (f.body, f.pose));
        let mut pose = base * joint.origin * travel;

        if !matches!(node.source, Source::Locked(_)) {
            let (u, v) = perpendiculars(&axis);
            let steps: &[_] = match joint.kind {
                LinkJointKind::Slider => &[(Freedom::Slider, axis)],
                LinkJointKind::Floating => &[(Freedom::Floating, axis)],
                LinkJointKind::Ball => &[(Freedom::Ball, axis)],
                LinkJointKind::Planar => {
                    &[(Freedom::Slider, u), (Freedom::Slider, v), (Freedom::Hinge, axis)]
                }
                _ => &[(Freedom::Hinge, axis)],
            };
            for (i, &(freedom, axis)) in steps.iter().enumerate() {
                let aligned = align_z(&axis);
                let added = Body {
                    parent: body,
                    freedom,
                    position: owner.position + i,
                    velocity: owner.velocity + i,
                    multiplier: mimic.map_or(T::ONE, |(multiplier, _)| multiplier),
                    placement: Placement::from_pose(&(pose * aligned)),
                    inertia: Inertia::ZERO,
                };
                self.add_coordinates(joint, &added, mimic);
                (body, pose) = (self.body_count, aligned.inverse());
                push(self.bodies, &mut self.body_count, added);
            }
            let added =
                Joint::from_parts(joint.name, joint.kind, owner.position, owner.velocity, mimic);
            push(self.joints, &mut self.joint_count, added);
        }

        let pose = pose * joint.reach;
        let whole = self.bodies.get_mut(body).map_or(&mut *self.ground, |body| &mut body.inertia);
        *whole = *whole + link.inertia.transformed(&pose);
        Ok(Frame::from_parts(link.name, (body != NONE).then_some(body), pose))
    }

    fn add_coordinates(
        &mut self,
        joint: &LinkJointDef<'a, T>,
        body: &Body<T>,
        mimic: Option<(T, T)>,
    ) {
        let limited = matches!(joint.kind, LinkJointKind::Hinge | LinkJointKind::Slider);
        let limits = joint.limits.filter(|_| limited).unwrap_or((-T::INFINITY, T::INFINITY));
        let coordinates = self.coordinates.get_mut(body.velocities()).unwrap_or_default();
        for (i, coordinate) in (0..6).zip(coordinates) {
            let (kind, max_speed, max_force) = match body.freedom {
                Freedom::Hinge => (CoordinateKind::Angle, joint.max_speed, joint.max_force),
                Freedom::Slider => (CoordinateKind::Length, joint.max_speed, joint.max_force),
                Freedom::Floating => (CoordinateKind::Floating(i), T::INFINITY, T::ZERO),
                Freedom::Ball => (CoordinateKind::Ball(i), T::INFINITY, T::ZERO),
            };
            if mimic.is_none() {
                let position = body.position;
                *coordinate = Coordinate { kind, position, max_force, ..*coordinate };
                self.coordinate_count += 1;
            }
            let (ratio, offset) = mimic.unwrap_or((T::ONE, T::ZERO));
            // A mimic joint's own limits bind its leader.
            if ratio != T::ZERO {
                coordinate.max_speed = min(coordinate.max_speed, max_speed / abs(ratio));
            }
            let ends = [limits.0, limits.1].map(|limit| (limit - offset) / ratio);
            let (lower, upper) = (
                max(min(ends[0], ends[1]), coordinate.lower),
                min(max(ends[0], ends[1]), coordinate.upper),
            );
            if ratio != T::ZERO && lower < upper {
                (coordinate.lower, coordinate.upper) = (lower, upper);
            } else if mimic.is_none() {
                // Limits that leave the leader no room are a mistake in the follower's.
                (coordinate.lower, coordinate.upper) = limits;
            }
            if body.freedom != Freedom::Floating {
                coordinate.damping += joint.damping * ratio * ratio;
                coordinate.rotor_inertia += joint.rotor_inertia * ratio * ratio;
            }
            if body.freedom.velocities() == 1 {
                coordinate.friction += joint.friction * abs(ratio);
            }
            // The energy `k (ratio q + offset − rest)² / 2` joins that of the springs so far.
            let (stiffness, rest) = joint.spring;
            if joint.kind.velocities() == 1 && stiffness * ratio * ratio > T::ZERO {
                coordinate.stiffness += stiffness * ratio * ratio;
                let share = stiffness * ratio * ratio / coordinate.stiffness;
                coordinate.rest_position +=
                    ((rest - offset) / ratio - coordinate.rest_position) * share;
            }
        }
    }

    /// Turns each body's frame about its joint's axis until its first child needs no swing.
    fn remove_swings(&mut self, turns: &mut [Turn<T>]) {
        let bodies = self.bodies.get_mut(..self.body_count).unwrap_or_default();
        let pairs = bodies.iter().zip(bodies.iter().skip(1));
        for (i, ((body, child), turn)) in pairs.zip(turns.iter_mut()).enumerate() {
            if child.parent == i && body.freedom.velocities() == 1 {
                *turn = child.placement.swing;
            }
        }
        for (body, &own) in bodies.iter_mut().zip(turns.iter()) {
            let placement = &mut body.placement;
            if let Some(&parent) = turns.get(body.parent) {
                placement.translation = placement.translation.turned::<Z>(parent.reversed());
                placement.swings = placement.swing != parent;
                let rest = placement.swing.then(parent.reversed());
                placement.swing = if placement.swings { rest } else { Turn::NONE };
            }
            placement.spin = placement.spin.then(own);
            body.inertia = body.inertia.turned::<Z>(own.reversed());
        }
        for frame in self.frames.iter_mut() {
            if let Some(turn) = turns.get(frame.body) {
                frame.pose =
                    Placement { spin: turn.reversed(), ..Placement::IDENTITY }.pose() * frame.pose;
            }
        }
    }
}

/// A frame at the origin whose z axis is `axis`.
fn align_z<T: Real>(axis: &Vector3<T>) -> Pose<T> {
    let (u, v) = perpendiculars(axis);
    let axes = Matrix3::from([u.data.0[0], v.data.0[0], axis.data.0[0]]);
    Pose::new(Vector3::zeros(), rotation::from_matrix(&axes))
}

fn push<U>(slots: &mut [U], count: &mut usize, item: U) {
    if let Some(slot) = slots.get_mut(*count) {
        *slot = item;
        *count += 1;
    }
}
