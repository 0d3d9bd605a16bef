//! Adding a robot, and giving its links bodies.

use kinelet_math::{Pose, Real, Vector3, max, min, mul, norm, rotation, sqrt};
use kinelet_robot::{FrameId, Freedom as Kind, Model};

use super::{Freedom, Link, Robot, Robots};
use crate::body::{Body, checked_pose};
use crate::error::invalid;
use crate::forest::{Forest, Mimic, Node};
use crate::pool::{NONE, Span};
use crate::step::Mover;
use crate::{BodyHandle, BodyKind, Error, Pool, RobotHandle, World};

/// The size, m, given to a body that has no reach to measure by.
const LEAST_SIZE: f64 = 0.05;
/// The inertia that stands in for none on a joint that a mimic relation moves, as a share of the least
/// that the robot has.
const MASSLESS: f64 = 1e-4;

/// A robot to add to a world. It starts at rest, at its model's neutral positions.
///
/// The model's limits, damping, dry friction, springs and rotor inertias all act.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RobotDef<'m, T: Real> {
    model: Model<'m, T>,
    mount: Pose<T>,
    self_collision: bool,
}

impl<'m, T: Real> RobotDef<'m, T> {
    /// A robot of this model, which [`Capacity::robot`](crate::Capacity::robot) makes room for.
    pub const fn new(model: Model<'m, T>) -> Self {
        Self { model, mount: Pose::IDENTITY, self_collision: false }
    }

    /// Where the model's own world frame is in the world: the pose of a fixed base. A floating
    /// base's `q` is relative to it.
    pub const fn mount(mut self, pose: Pose<T>) -> Self {
        self.mount = pose;
        self
    }

    /// Whether its links touch each other, neighbours apart. Default false. See also
    /// [`World::exclude_overlapping_links`].
    pub const fn self_collision(mut self, collide: bool) -> Self {
        self.self_collision = collide;
        self
    }
}

pub(crate) const fn count_axes<T: Real>(model: &Model<'_, T>) -> usize {
    let (mut rest, mut count) = (model.bodies(), 0);
    while let [body, others @ ..] = rest {
        (rest, count) = (others, count + body.freedom().velocities());
    }
    count
}

/// The most axes between one of a model's bodies and the ground.
pub(crate) const fn depth<T: Real>(model: &Model<'_, T>) -> usize {
    let (bodies, mut deepest, mut leaf) = (model.bodies(), 0, 0);
    while leaf < bodies.len() {
        let (mut next, mut count) = (Some(leaf), 0);
        while let Some(index) = next
            && index < bodies.len()
        {
            (next, count) = (bodies[index].parent(), count + bodies[index].freedom().velocities());
        }
        (deepest, leaf) = (if count > deepest { count } else { deepest }, leaf + 1);
    }
    deepest
}

impl<'m, T: Real> World<'m, T> {
    /// Adds a robot. It stays for as long as the world does.
    #[inline(never)]
    pub fn add_robot(&mut self, definition: &RobotDef<'m, T>) -> Result<RobotHandle, Error> {
        let (model, robots) = (&definition.model, &self.mechanisms.robots);
        let share @ [nodes, axes, _] = self.mechanisms.forest.robot_share();
        let after = |used: usize, more: usize| Span::new(used, used + more);
        let robot = Robot {
            model: Some(*model),
            mount: checked_pose(&definition.mount)?,
            laden: NONE,
            self_collision: definition.self_collision,
            positions: after(robots.positions.len(), model.positions()),
            freedoms: after(robots.freedoms.len(), model.velocities()),
            nodes: after(nodes, model.bodies().len()),
        };
        let index = robots.robots.len();
        let needs = [
            (Pool::Robots, index + 1),
            (Pool::RobotPositions, robot.positions.end as usize),
            (Pool::RobotVelocities, robot.freedoms.end as usize),
            (Pool::RobotAxes, axes + count_axes(model)),
            (Pool::RobotBodies, robot.nodes.end as usize),
            (Pool::RobotDepth, depth(model)),
        ];
        needs.into_iter().try_for_each(|(pool, needed)| self.capacity.holds(pool, needed))?;

        self.mechanisms.forest.keep_for_robots(share);
        self.install(robot).inspect_err(|_| {
            let robots = &mut self.mechanisms.robots;
            robots.robots.set_len(index);
            robots.positions.set_len(robot.positions.start as usize);
            robots.freedoms.set_len(robot.freedoms.start as usize);
            self.mechanisms.forest.keep_for_robots(share);
        })?;
        self.mechanisms.robots.table = Some(|robots| robots);
        self.mechanisms.activate();
        Ok(RobotHandle::at(index))
    }

    /// Fills in a robot's part of the pools and of the forest, and reserves its rows.
    fn install(&mut self, robot: Robot<'m, T>) -> Result<(), Error> {
        let (robots, forest) = (&mut self.mechanisms.robots, &mut self.mechanisms.forest);
        let index = robots.robots.len();
        let laid_out = robots.robots.push(robot).and_then(|_| robots.lay_out(&robot, forest));
        let placed = laid_out.and_then(|()| robots.place(index, forest, &mut self.bodies));
        placed.ok_or(invalid("model", "have finite dynamics"))?;
        let freedoms = robot.freedoms.of(&robots.freedoms).iter().zip(robot.coordinates());
        let drives = freedoms.map(|(freedom, coordinate)| freedom.drive_count(coordinate)).sum();
        self.mechanisms.reserve_drives(&self.capacity, 0, drives)
    }

    /// A body that follows one of a robot's frames, to carry colliders, joints, springs and forces.
    /// Asking again for the same frame gives the same body. Each needs a place in
    /// [`Capacity::bodies`](crate::Capacity::bodies).
    ///
    /// This takes time in proportion to the world's bodies, unless links are asked for in the order of
    /// their robots and frames.
    #[inline(never)]
    pub fn add_link(&mut self, robot: RobotHandle, frame: FrameId) -> Result<BodyHandle, Error> {
        let model = self.robot(robot)?.model();
        let on = model.frame(frame).map_err(|_| invalid("frame", "be one of the robot's"))?;
        let (index, robots) = (robot.0.index, &mut self.mechanisms.robots);
        let asked = Some((index, frame.index()));
        let same = |body: &Body<T>| body.link.robot == index && body.link.frame == frame;
        if asked <= robots.last_link
            && let Some((key, _)) = self.bodies.iter().find(|(_, body)| same(body))
        {
            return Ok(BodyHandle(key));
        }
        robots.last_link = robots.last_link.max(asked);
        let own = robots.robots.get(index as usize).ok_or(Error::NoRobot(robot))?;
        let chain =
            core::iter::successors(on.body().and_then(|at| model.bodies().get(at)), |body| {
                model.bodies().get(body.parent()?)
            });
        let reach = chain.fold(norm(&on.pose().position), |sum, body| {
            sum + norm(&body.placement().translation().into())
        });
        let full = Error::Full { pool: Pool::Bodies, needed: self.bodies.count() };
        let key = self.bodies.insert(&Body::GROUND).ok_or(full)?;
        let body = self.bodies.at_mut(key.index).ok_or(full)?;
        let carrier = on.body().map_or(NONE, |at| at as u32);
        (body.kind, body.link) = (BodyKind::Link, Link { robot: index, frame, carrier });
        (body.node, body.mount) = (own.nodes.start.saturating_add(carrier), *on.pose());
        body.inertia.size = max(reach, T::of(LEAST_SIZE));
        match self.mechanisms.forest.node(body.node) {
            Some(node) => node.carry(body),
            None => body.place(&(own.mount * *on.pose())),
        }
        self.bodies.links += 1;
        Ok(BodyHandle(key))
    }
}

impl<T: Real> Robots<'_, T> {
    /// Gives a new robot its nodes, its freedoms and its neutral positions.
    fn lay_out(&mut self, robot: &Robot<'_, T>, forest: &mut Forest<'_, T>) -> Option<()> {
        let (model, owner) = (robot.model.as_ref()?, Mover::Robot(self.robots.len() as u32 - 1));
        self.positions.set_len(robot.positions.end as usize);
        self.freedoms.set_len(robot.freedoms.end as usize);
        let (positions, freedoms) = (
            robot.positions.of_mut(&mut self.positions),
            robot.freedoms.of_mut(&mut self.freedoms),
        );
        positions.iter_mut().for_each(|position| position.now = [T::ZERO; 2]);
        freedoms.iter_mut().for_each(|freedom| *freedom = Freedom::BLANK);
        for body in model.bodies() {
            let index = push_node(body, robot, owner, forest)?;
            if body.freedom().velocities() > 1 {
                positions.get_mut(body.position() + body.freedom().positions() - 1)?.now[0] =
                    T::ONE;
            }
            for (at, axis) in body.velocities().zip(forest.segment(index)?.axes[0]..) {
                // Of the bodies that share a coordinate, one that moves by just that much leads.
                let (freedom, coordinate) =
                    freedoms.get_mut(at).zip(model.coordinates().get(at))?;
                if freedom.node == NONE && body.multiplier() == T::ONE {
                    (freedom.node, freedom.axis, freedom.is_driven) =
                        (index, axis, freedom.drive_count(coordinate) > 0);
                    forest.freedom_mut(axis)?.1.armature = coordinate.rotor_inertia();
                }
            }
        }
        for (index, body) in (robot.nodes.start..).zip(model.bodies()) {
            let Freedom { node, axis, .. } = *freedoms.get(body.velocities().start)?;
            if node != index {
                let follower = (index, forest.segment(index)?.axes[0]);
                forest.push_mimic(Mimic {
                    follower,
                    leader: (node, axis),
                    ratio: body.multiplier(),
                    force: T::ZERO,
                })?;
                for axis in [follower.1, axis] {
                    let (_, axis) = forest.freedom_mut(axis)?;
                    axis.least_inertia =
                        max(axis.least_inertia, least_inertia(model, axis.turns) * T::of(MASSLESS));
                }
            }
        }
        forest.keep_for_robots([
            robot.nodes.end as usize,
            forest.axis_count(),
            forest.mimics().len(),
        ]);
        forest.survey();
        Some(())
    }
}

/// Adds the node of one of a robot's bodies.
#[inline(never)]
fn push_node<T: Real>(
    body: &kinelet_robot::Body<T>,
    robot: &Robot<'_, T>,
    owner: Mover,
    forest: &mut Forest<'_, T>,
) -> Option<u32> {
    let own = body.placement().pose();
    let pose = if body.parent().is_some() { own } else { robot.mount * own };
    let [mass, _, _, _, xx, yy, zz, ..] = body.inertia().parameters();
    let extent = if mass > T::ZERO { sqrt(T::of(6.0) * (xx + yy + zz) / mass) } else { T::ZERO };
    let mut node = Node::GROUND;
    (node.anchor, node.rotation, node.placement) = (pose.position, pose.rotation, pose.rotation);
    node.turns_freely = matches!(body.freedom(), Kind::Floating | Kind::Ball);
    (node.size, node.owner) = (if extent > T::ZERO { extent } else { T::of(LEAST_SIZE) }, owner);
    let axes = rotation::to_matrix(&pose.rotation);
    let slides = [Vector3::x(), Vector3::y(), Vector3::z()].map(|axis| mul(&axes, &axis));
    let (slides, hinges): (&[_], &[_]) = match body.freedom() {
        Kind::Hinge => (&[], &[Vector3::z()]),
        Kind::Slider => (&slides[2..], &[]),
        Kind::Floating => (&slides, &[]),
        _ => (&[], &[]),
    };
    let parent = body.parent().map_or(NONE, |parent| robot.nodes.start + parent as u32);
    let index = forest.push(&node, parent, slides, hinges)?;
    forest.set_inertia(index, body.inertia()).map(|()| index)
}

/// The least moment of inertia about its joint's axis, or else the least mass, that is not zero among a
/// model's bodies.
fn least_inertia<T: Real>(model: &Model<'_, T>, turns: bool) -> T {
    let all =
        model.bodies().iter().map(|body| body.inertia().parameters()[if turns { 6 } else { 0 }]);
    all.filter(|own| *own > T::ZERO).reduce(min).unwrap_or(T::ZERO)
}
