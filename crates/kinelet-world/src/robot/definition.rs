//! Adding a robot, and giving its links bodies.

use kinelet_math::{Pose, Real, max, norm};
use kinelet_robot::{Coordinate, FrameId, Freedom as Kind, Model};

use super::dense::{Dense, triangle};
use super::{Link, Robot, Robots};
use crate::body::{Body, checked_pose};
use crate::error::invalid;
use crate::pool::{NONE, Rolled, Span, hidden};
use crate::solve::Demand;
use crate::{BodyHandle, BodyKind, Error, Pool, RobotHandle, World};

/// A robot to add to a world. It starts at rest, at its model's neutral positions.
///
/// The model's limits, damping, dry friction and rotor inertias all act.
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

    /// Whether its links touch each other, neighbours apart. Default false.
    pub const fn self_collision(mut self, collide: bool) -> Self {
        self.self_collision = collide;
        self
    }
}

/// The rows of a coordinate's limits and dry friction.
pub(super) fn own_demand<T: Real>(coordinate: &Coordinate<T>) -> Demand {
    let limited = coordinate.lower() > -T::INFINITY || coordinate.upper() < T::INFINITY;
    let rows = 2 * usize::from(limited) + usize::from(coordinate.friction() > T::ZERO);
    Demand { rows, jacobians: rows.min(1), limits: 2 * usize::from(limited) }
}

pub(crate) const fn count_axes<T: Real>(model: &Model<'_, T>) -> usize {
    let (mut rest, mut count) = (model.bodies(), 0);
    while let [body, others @ ..] = rest {
        (rest, count) = (others, count + body.freedom().velocities());
    }
    count
}

/// The last axis of a model's body.
#[inline(never)]
fn tip_of<T: Real>(model: &Model<'_, T>, body: Option<usize>) -> u32 {
    let carriers = model.bodies().iter().take(body.map_or(0, |body| body + 1)).rolled();
    carriers.fold(NONE, |tip, body| tip.wrapping_add(body.freedom().velocities() as u32))
}

impl<'m, T: Real> World<'m, T> {
    /// Adds a robot. It stays for as long as the world does.
    #[inline(always)]
    pub fn add_robot(&mut self, definition: &RobotDef<'m, T>) -> Result<RobotHandle, Error> {
        // Inlined, this choice is made when compiling.
        let dense = definition.model.has_mimic_joints().then_some(Dense::FUNCTIONS);
        self.insert_robot(&{ *definition }, dense)
    }

    #[inline(never)]
    fn insert_robot(
        &mut self,
        definition: &RobotDef<'m, T>,
        dense: Option<Dense<T>>,
    ) -> Result<RobotHandle, Error> {
        let (model, robots) = (&definition.model, &self.robots);
        let (size, bodies) = (model.velocities(), model.bodies().len());
        let after = |used: usize, more: usize| Span::new(used, used + more);
        let matrix = after(robots.matrices.len(), if dense.is_some() { triangle(size) } else { 0 });
        let robot = Robot {
            model: Some(*model),
            mount: checked_pose(&definition.mount)?,
            payload: None,
            self_collision: definition.self_collision,
            positions: after(robots.positions.len(), model.positions()),
            freedoms: after(robots.freedoms.len(), size),
            axes: after(
                robots.axes.len(),
                tip_of(model, bodies.checked_sub(1)).wrapping_add(1) as usize,
            ),
            dense: dense.map(|functions| (matrix, functions)),
            slot: robots
                .robots
                .last()
                .map_or(self.capacity.size(Pool::Bodies) as u32 + 1, |last| {
                    last.slot + last.freedoms.len().div_ceil(6) as u32
                }),
        };
        let index = robots.robots.len();
        let needs = [
            (Pool::Robots, index + 1),
            (Pool::RobotPositions, robot.positions.end as usize),
            (Pool::RobotVelocities, robot.freedoms.end as usize),
            (Pool::RobotAxes, robot.axes.end as usize),
            (Pool::RobotMatrixEntries, matrix.end as usize),
            (Pool::RobotScratchBodies, bodies),
            (Pool::RobotScratchVelocities, size),
        ];
        for (pool, needed) in needs.into_iter().take(hidden(needs.len())) {
            self.capacity.holds(pool, needed)?;
        }

        let widest = robots.widest;
        self.robots.robots.push(robot);
        self.robots.resize([robot.positions, robot.freedoms, robot.axes, matrix].map(|it| it.end));
        self.install(index).inspect_err(|_| {
            self.robots.widest = widest;
            self.robots.robots.set_len(index);
            self.robots
                .resize([robot.positions, robot.freedoms, robot.axes, matrix].map(|it| it.start));
        })?;
        let robots = &mut self.robots;
        robots.peaks = [robots.peaks[0].max(bodies), robots.peaks[1].max(size)];
        robots.hook = Some(Self::robot_stage);
        robots.store_link_rows = Some(Self::store_link_rows);
        self.contacts.store_rows = Some(Self::store_rows);
        Ok(RobotHandle::at(index))
    }

    /// Fills in a robot's part of the pools, and reserves its rows.
    fn install(&mut self, index: usize) -> Result<(), Error> {
        let unsound = invalid("model", "have finite dynamics");
        let bodies = self.robots.robots.get(index).and_then(|it| it.model).ok_or(unsound)?.bodies();
        if bodies.iter().any(|body| body.freedom() == Kind::Ball) {
            return Err(invalid("model", "have no ball joint"));
        }
        self.robots.lay_out(index).and_then(|()| self.refresh_robot(index, true)).ok_or(unsound)?;
        let coordinates = self.robots.robots.get(index).ok_or(unsound)?.coordinates().iter();
        self.reserve(coordinates.rolled().fold(self.demand, |demand, it| demand + own_demand(it)))
    }

    /// A body that follows one of a robot's frames, to carry colliders, joints, springs and forces.
    /// Asking again for the same frame gives the same body. Each needs a place in
    /// [`Capacity::bodies`](crate::Capacity::bodies).
    ///
    /// This takes time in proportion to the world's bodies. With `std`, it does not if links are
    /// asked for in the order of their robots and frames.
    #[inline(never)]
    pub fn add_link(&mut self, robot: RobotHandle, frame: FrameId) -> Result<BodyHandle, Error> {
        let model = self.robot(robot)?.model();
        let carrier =
            model.frame(frame).map_err(|_| invalid("frame", "be one of the robot's"))?.body();
        let index = robot.0.index;
        let same = |body: &Body<T>| body.link.robot == index && body.link.frame == frame;
        if !self.robots.recent.is_new_link(index, frame)
            && let Some((key, _)) = self.bodies.iter().find(|(_, body)| same(body))
        {
            return Ok(BodyHandle(key));
        }
        let chain = core::iter::successors(carrier.and_then(|at| model.bodies().get(at)), |body| {
            model.bodies().get(body.parent()?)
        });
        let reach = chain.rolled().map(|body| norm(&body.placement().translation().into()));
        let reach = reach.fold(T::ZERO, |sum, length| sum + length);
        let full = Error::Full { pool: Pool::Bodies, needed: self.bodies.count() };
        let key = self.bodies.insert(&Body::GROUND).ok_or(full)?;
        let body = self.bodies.at_mut(key.index).ok_or(full)?;
        let (carrier, tip) = (carrier.map_or(NONE, |at| at as u32), tip_of(&model, carrier));
        body.kind = BodyKind::Link;
        body.link = Link { robot: index, frame, carrier, tip };
        let offset = model.frame(frame).map_or(T::ZERO, |frame| norm(&frame.pose().position));
        body.inertia.size = max(reach + offset, T::of(LEAST_SIZE));
        // A state that is not finite is never kept.
        self.refresh_links(index as usize, true, Some(key.index));
        Ok(BodyHandle(key))
    }
}

impl<T: Real> Robots<'_, T> {
    #[inline(never)]
    fn resize(&mut self, [positions, freedoms, axes, matrices]: [u32; 4]) {
        self.positions.set_len(positions as usize);
        self.freedoms.set_len(freedoms as usize);
        self.axes.set_len(axes as usize);
        self.matrices.set_len(matrices as usize);
    }

    /// Links a new robot's axes, and puts it at its neutral positions.
    fn lay_out(&mut self, index: usize) -> Option<()> {
        let robot = self.robots.get(index)?;
        let model = robot.model.as_ref()?;
        let freedoms = robot.freedoms.of_mut(&mut self.freedoms);
        let (axes, mut own) = (robot.axes.of_mut(&mut self.axes), 0);
        let mut slots = if robot.dense.is_some() { freedoms.len().div_ceil(6) } else { 0 };
        for (at, body) in model.bodies().iter().enumerate() {
            let mut parent =
                body.parent().map_or(Some(NONE), |it| Some(self.frames.get(it)?.tip))?;
            for (k, freedom) in body.velocities().enumerate().rolled() {
                let above = axes.get(parent as usize).map_or(0, |parent| parent.slots);
                let axis = axes.get_mut(own as usize)?;
                axis.slots = above.saturating_add(u16::from(parent / 6 != own / 6));
                slots = slots.max(axis.slots.into());
                (axis.parent, axis.freedom, axis.first) = (parent, freedom as u32, k == 0);
                axis.turns = body.freedom() == Kind::Hinge || k >= 3;
                (freedoms.get_mut(freedom)?.axis, parent) = (own, own);
                own += 1;
            }
            self.frames.get_mut(at)?.tip = parent;
        }
        let [first, second] = self.widest;
        // A row between two of its own links reaches along two paths.
        let more = slots.min(freedoms.len().div_ceil(6).saturating_sub(slots));
        self.widest = [first.max(slots), second.max(first.min(slots)).max(more)];
        let q = self.reals.get_mut(..robot.positions.len())?;
        model.neutral(q).ok()?;
        for (position, &mut q) in
            robot.positions.of_mut(&mut self.positions).iter_mut().zip(q).rolled()
        {
            (position.now, position.next) = ([q, T::ZERO], [q, T::ZERO]);
        }
        Some(())
    }
}

/// The size, m, given to a link at its robot's own origin, which has no reach to measure by.
const LEAST_SIZE: f64 = 0.05;
