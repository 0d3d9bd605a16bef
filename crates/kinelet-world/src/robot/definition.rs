//! Adding a robot, and giving its links bodies.

use kinelet_math::{Pose, Real, max, norm};
use kinelet_robot::{FrameId, Model, Robot as Dynamics};

use super::kinematics::Arrays;
use super::{Freedom, Link, Robot};
use crate::body::{Body, checked_pose};
use crate::error::{invalid, require};
use crate::pool::{NONE, Span};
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

/// The freedom that carries the first one of the model's body at `index`.
fn parent_freedom<T: Real>(model: &Model<'_, T>, index: usize) -> Option<usize> {
    let parent = model.bodies().get(model.bodies().get(index)?.parent()?)?;
    parent.velocities().next_back()
}

/// Whether each body follows its parent or one of that parent's descendants, with the next
/// velocities, as in every model that is built or generated.
fn is_depth_first<T: Real>(model: &Model<'_, T>) -> bool {
    let bodies = model.bodies();
    bodies.iter().zip(bodies.iter().skip(1)).enumerate().all(|(index, (last, body))| {
        let mut path = core::iter::successors(Some(index), |&at| bodies.get(at)?.parent());
        last.velocities().end == body.velocities().start
            && body.parent().is_none_or(|parent| path.any(|at| at == parent))
    })
}

impl<'m, T: Real> World<'m, T> {
    /// Adds a robot. It stays for as long as the world does.
    pub fn add_robot(&mut self, definition: &RobotDef<'m, T>) -> Result<RobotHandle, Error> {
        let model = definition.model;
        let mount = checked_pose(&definition.mount)?;
        let robots = &self.robots;
        let (peaks, widest, before) = (robots.peaks, robots.widest, robots.peaks().map(|it| it.1));
        let size = model.velocities();
        let own = [model.bodies().len(), size, if model.has_mimic_joints() { size } else { 0 }];
        let handle = RobotHandle::at(robots.robots.len());
        let robot = Robot {
            model: Some(model),
            mount: (mount != Pose::IDENTITY).then_some(mount),
            self_collision: definition.self_collision,
            positions: Span::new(before[1], before[1] + model.positions()),
            freedoms: Span::new(before[2], before[2] + size),
            slot: robots
                .robots
                .last()
                .map_or(self.capacity.size(Pool::Bodies) as u32 + 1, |last| {
                    last.slot + last.freedoms.len().div_ceil(6) as u32
                }),
            ..Robot::BLANK
        };
        let needs = [
            (Pool::Robots, before[0] + 1),
            (Pool::RobotPositions, robot.positions.end as usize),
            (Pool::RobotVelocities, robot.freedoms.end as usize),
            (Pool::RobotScratchBodies, own[0]),
            (Pool::RobotScratchVelocities, own[1]),
            (Pool::RobotScratchMimics, own[2]),
        ];
        needs.into_iter().try_for_each(|(pool, needed)| self.capacity.holds(pool, needed))?;

        let slots = size.div_ceil(6);
        self.robots.peaks = [0, 1, 2].map(|k| peaks[k].max(own[k]));
        self.robots.widest = [widest[0].max(slots), widest[1].max(widest[0].min(slots))];
        self.install(&robot, &model).inspect_err(|_| {
            let robots = &mut self.robots;
            (robots.peaks, robots.widest) = (peaks, widest);
            robots.robots.set_len(before[0]);
            robots.positions.set_len(before[1]);
            robots.freedoms.set_len(before[2]);
            robots.matrices.set_len(before[3]);
        })?;
        self.robots.hook = Some(Self::robot_stage);
        self.robots.store_link_rows = Some(Self::store_link_rows);
        self.contacts.store_rows = Some(Self::store_rows);
        Ok(handle)
    }

    /// Lays a robot out in the pools, which are known to hold its positions and freedoms.
    fn install(&mut self, robot: &Robot<'m, T>, model: &Model<'m, T>) -> Result<(), Error> {
        let robots = &mut self.robots;
        robots.robots.push(*robot);
        robots.positions.set_len(robot.positions.end as usize);
        robots.freedoms.set_len(robot.freedoms.end as usize);
        let freedoms = robot.freedoms.of_mut(&mut robots.freedoms);
        // Each follows the one before, which is right within a floating joint, and is how mimic
        // joints, which couple branches, get a dense matrix.
        for (index, freedom) in freedoms.iter_mut().enumerate() {
            *freedom = Freedom { parent: (index as u32).wrapping_sub(1), ..Freedom::BLANK };
        }
        let sparse = !model.has_mimic_joints() && is_depth_first(model);
        for (index, body) in model.bodies().iter().enumerate().filter(|_| sparse) {
            if let Some(freedom) = freedoms.get_mut(body.velocities().start) {
                freedom.parent = parent_freedom(model, index).map_or(NONE, |it| it as u32);
            }
        }
        let mut end = robots.matrices.len();
        for index in 0..freedoms.len() {
            let parent = freedoms.get(freedoms[index].parent as usize);
            let length = 1 + parent.map_or(0, |parent| parent.row.len());
            freedoms[index].row = Span::new(end, end + length);
            end += length;
        }
        self.capacity.holds(Pool::RobotMatrixEntries, end)?;
        robots.matrices.set_len(end);

        if let Some(Arrays { q, .. }) = Arrays::cut(robots.reals, robot)
            && model.neutral(q).is_ok()
        {
            for (position, &mut q) in
                robot.positions.of_mut(&mut robots.positions).iter_mut().zip(q)
            {
                (position.now, position.next) = ([q, T::ZERO], [q, T::ZERO]);
            }
        }
        let index = robots.robots.len() - 1;
        let dynamics = robots.dynamics.take().map(|(dynamics, _)| dynamics).or_else(|| {
            let bodies = self.capacity.size(Pool::RobotScratchBodies);
            let mimics = self.capacity.size(Pool::RobotScratchMimics);
            Dynamics::with_room(*model, bodies, mimics, core::mem::take(&mut robots.words)).ok()
        });
        robots.dynamics = dynamics.map(|dynamics| (dynamics, usize::MAX));
        self.refresh_robot(index, true).ok_or(invalid("model", "have finite dynamics"))?;
        let demand = model.coordinates().iter().fold(self.demand, |demand, coordinate| {
            let limited = coordinate.lower() > -T::INFINITY || coordinate.upper() < T::INFINITY;
            let rows = 2 * usize::from(limited) + usize::from(coordinate.friction() > T::ZERO);
            demand + Demand { rows, jacobians: rows.min(1) }
        });
        self.reserve(demand)
    }

    /// A body that follows one of a robot's frames, to carry colliders, joints, springs and forces.
    /// Asking again for the same frame gives the same body. Each needs a place in
    /// [`Capacity::bodies`](crate::Capacity::bodies).
    pub fn add_link(&mut self, robot: RobotHandle, frame: FrameId) -> Result<BodyHandle, Error> {
        let model = self.robot(robot)?.model();
        let carrier =
            model.frame(frame).map_err(|_| invalid("frame", "be one of the robot's"))?.body();
        let index = robot.0.index;
        let same = |body: &Body<T>| body.link.robot == index && body.link.frame == frame;
        if let Some((key, _)) = self.bodies.iter().find(|(_, body)| same(body)) {
            return Ok(BodyHandle(key));
        }
        let chain = core::iter::successors(carrier.and_then(|at| model.bodies().get(at)), |body| {
            model.bodies().get(body.parent()?)
        });
        let (count, reach) = chain.fold((0, T::ZERO), |(count, reach), body| {
            (count + body.velocities().len(), reach + norm(&body.placement().pose().position))
        });
        let start = self.robots.columns.len();
        self.capacity.holds(Pool::LinkColumns, start + count)?;
        let full = Error::Full { pool: Pool::Bodies, needed: self.bodies.count() };
        let key = self.bodies.insert(&Body::GROUND).ok_or(full)?;
        self.robots.columns.set_len(start + count);
        let body = self.bodies.at_mut(key.index).ok_or(full)?;
        let (carrier, columns) =
            (carrier.map_or(NONE, |at| at as u32), Span::new(start, start + count));
        body.kind = BodyKind::Link;
        body.link = Link { robot: index, frame, carrier, columns };
        let offset = model.frame(frame).map_or(T::ZERO, |frame| norm(&frame.pose().position));
        body.inertia.size = max(reach + offset, T::of(LEAST_SIZE));
        require(
            self.refresh_robot(index as usize, true).is_some(),
            "robot",
            "have a finite state",
        )?;
        Ok(BodyHandle(key))
    }
}

/// The size, m, given to a link at its robot's own origin, which has no reach to measure by.
const LEAST_SIZE: f64 = 0.05;
