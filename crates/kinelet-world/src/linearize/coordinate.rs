//! Each kind of coordinate: its row, its value, and the inputs along it.

use kinelet_math::{Real, Vector3, Wrench, abs, min, rotation};
use kinelet_robot::CoordinateKind;

use super::{ControlInput, StateCoordinate};
use crate::body::{Body, State};
use crate::error::{invalid, require};
use crate::joint::Detail;
use crate::{BodyHandle, Error, JointCoordinate, JointHandle, Motor, RobotHandle, World};

/// The size, m, taken for a robot's slider or floating joint.
const ROBOT_SIZE: f64 = 0.25;
/// The most by which gears enlarge a change. More would spin a rotor too fast for a step of 1 ms.
const MOST_REDUCTION: f64 = 1000.0;

const BAD_INDEX: Error = invalid("coordinate", "have an index within the robot's `v`");
const BAD_JOINT: Error = invalid("coordinate", "be of an active hinge or slider");
const NO_MOTOR: Error = invalid("input", "be of a joint that has a motor with that target");

/// A coordinate's value, in a form whose differences are precise.
#[derive(Clone, Copy)]
pub(super) struct Reading<T: Real> {
    travel: JointCoordinate<T>,
    pose: State<T>,
    /// Which of the pose's six entries it is, linear first, and whether in the pose's own axes.
    entry: Option<(usize, bool)>,
    /// What a relative change is a fraction of: one radian, or a size in metres, times any
    /// reduction by gears.
    pub(super) unit: T,
}

impl<T: Real> Reading<T> {
    pub(super) const BLANK: Self =
        Self { travel: JointCoordinate::ZERO, pose: Body::GROUND.now, entry: None, unit: T::ONE };

    pub(super) fn since(&self, origin: &Self) -> T {
        let Some((entry, own_axes)) = self.entry else { return self.travel.since(&origin.travel) };
        let back = origin.pose.rotation.inverse();
        let change = match entry {
            0..3 => origin.pose.offset_to(&self.pose),
            _ => rotation::to_vector(&(self.pose.rotation * back)),
        };
        (if own_axes { back * change } else { change }).data.0[0][entry % 3]
    }
}

impl StateCoordinate {
    /// The body, and the entry of its twist.
    fn on_body(self) -> Result<(BodyHandle, usize), Error> {
        match self {
            Self::Translation(body, axis @ 0..3) => Ok((body, axis)),
            Self::Rotation(body, axis @ 0..3) => Ok((body, 3 + axis)),
            _ => Err(invalid("coordinate", "have an axis of 0, 1 or 2")),
        }
    }
}

fn unit_load<T: Real>(entry: usize) -> Wrench<T> {
    Wrench::from_array(core::array::from_fn(|k| if k == entry { T::ONE } else { T::ZERO }))
}

impl<T: Real> World<'_, T> {
    /// How many times further a joint moves than the slowest that it is geared to, each in its own
    /// unit. A change on a rotor's scale would be lost in the rounding of its load.
    fn reduction(&self, mut index: u32) -> T {
        let mut reduction = T::ONE;
        for _ in 0..self.mechanisms.joints.count() {
            let joints = &self.mechanisms.joints;
            let slower = (0..joints.extent()).find_map(|place| {
                let gear = joints.engaged_gear(place)?;
                let [a, b] = joints.pair(gear.joints)?;
                let ([p, q], [first, second]) = (gear.weights, gear.joints);
                let (p, q) = (abs(p) * a.unit(), q * b.unit());
                let (fast, slow, ratio) =
                    if p > q { (second, first, p / q) } else { (first, second, q / p) };
                (fast == index && ratio > T::ONE).then_some((slow, ratio))
            });
            let Some((slow, ratio)) = slower else { break };
            (index, reduction) = (slow, reduction * ratio);
        }
        min(reduction, T::of(MOST_REDUCTION))
    }

    /// Every hinge, slider and freedom of a robot.
    pub(super) fn joint_coordinates(&self) -> impl Iterator<Item = StateCoordinate> {
        let joints =
            self.mechanisms.joints.iter().filter(|(_, it)| it.is_active() && it.drive().is_some());
        let robots = self.mechanisms.robots.robots.iter().enumerate().flat_map(|(index, robot)| {
            (0..robot.freedoms.len())
                .map(move |k| StateCoordinate::Robot(RobotHandle::at(index), k))
        });
        joints.map(|(key, _)| StateCoordinate::Joint(JointHandle(key))).chain(robots)
    }

    /// The place among all robots' freedoms.
    fn freedom_index(&self, handle: RobotHandle, index: usize) -> Result<usize, Error> {
        let robot = self
            .mechanisms
            .robots
            .robots
            .get(handle.0.index as usize)
            .ok_or(Error::NoRobot(handle))?;
        (index < robot.freedoms.len())
            .then(|| robot.freedoms.start as usize + index)
            .ok_or(BAD_INDEX)
    }

    /// Reads a coordinate, or says what is wrong with it.
    #[inline(never)]
    pub(super) fn reading(&self, coordinate: StateCoordinate) -> Result<Reading<T>, Error> {
        match coordinate {
            StateCoordinate::Joint(handle) => {
                let joint = self.find_joint(handle)?;
                joint.drive().filter(|_| joint.is_active()).ok_or(BAD_JOINT)?;
                let travel = joint.travel(self.bodies.pair(joint.bodies).ok_or(BAD_JOINT)?);
                let unit = joint.unit() * self.reduction(handle.0.index);
                Ok(Reading { travel, unit, ..Reading::BLANK })
            }
            StateCoordinate::Robot(handle, index) => {
                self.freedom_index(handle, index)?;
                self.robot_reading(handle, index).ok_or(BAD_INDEX)
            }
            _ => {
                let (handle, entry) = coordinate.on_body()?;
                let body = self.find_body(handle)?;
                require(body.moves(), "coordinate", "be of a body that forces move")?;
                let unit = if entry < 3 { body.inertia.size } else { T::ONE };
                Ok(Reading { pose: body.now, entry: Some((entry, false)), unit, ..Reading::BLANK })
            }
        }
    }

    fn robot_reading(&self, handle: RobotHandle, index: usize) -> Option<Reading<T>> {
        let robot = self.mechanisms.robots.robots.get(handle.0.index as usize)?;
        let coordinates = robot.model?.coordinates();
        let kind = coordinates.get(index)?.kind();
        let entry = match kind {
            CoordinateKind::Floating(entry) => entry.into(),
            CoordinateKind::Ball(entry) => 3 + usize::from(entry),
            _ => 0,
        };
        let first = coordinates.get(index)?.position();
        let positions = robot.positions.of(&self.mechanisms.robots.positions).get(first..)?;
        let mut pose = Body::GROUND.now;
        if let CoordinateKind::Floating(_) = kind {
            let [a, b, c, x, y, z, w] = positions.first_chunk()?.map(|position| position.now);
            [pose.position, pose.remainder] = [0, 1].map(|k| Vector3::new(a[k], b[k], c[k]));
            pose.rotation = rotation::from_wxyz_unchecked(w[0], x[0], y[0], z[0]);
        } else if let CoordinateKind::Ball(_) = kind {
            let [x, y, z, w] = positions.first_chunk()?.map(|position| position.now[0]);
            pose.rotation = rotation::from_wxyz_unchecked(w, x, y, z);
        } else {
            [pose.position.x, pose.remainder.x] = positions.first()?.now;
        }
        let unit =
            if kind == CoordinateKind::Angle || entry >= 3 { T::ONE } else { T::of(ROBOT_SIZE) };
        Some(Reading { pose, entry: Some((entry, true)), unit, ..Reading::BLANK })
    }

    /// As [`spread_row`](Self::spread_row), for the rate of a coordinate.
    #[inline(never)]
    pub(super) fn spread_coordinate(
        &self,
        coordinate: StateCoordinate,
        line: &mut [T],
    ) -> Result<(T, T), Error> {
        match coordinate {
            StateCoordinate::Joint(handle) => {
                let joint = self.find_joint(handle)?;
                let bodies = self.bodies.pair(joint.bodies).ok_or(BAD_JOINT)?;
                Ok(self.spread_row(&joint.axis_sides(bodies), line))
            }
            StateCoordinate::Robot(handle, index) => {
                let entry = self.first_robot_entry() + self.freedom_index(handle, index)?;
                *line.get_mut(entry).ok_or(BAD_INDEX)? += T::ONE;
                Ok((T::ONE, T::ZERO))
            }
            _ => {
                let (body, entry) = coordinate.on_body()?;
                Ok(self.spread_row(&[(body.0.index, unit_load(entry))], line))
            }
        }
    }

    /// The direct input and the motor of a joint, or of a robot's joint.
    fn held_inputs(&mut self, along: StateCoordinate) -> Option<(&mut T, &mut Option<Motor<T>>)> {
        match along {
            StateCoordinate::Joint(handle) => {
                match &mut self.mechanisms.joints.get_mut(handle.0)?.detail {
                    Detail::Drive(drive) => Some((&mut drive.force, &mut drive.motor)),
                    _ => None,
                }
            }
            StateCoordinate::Robot(handle, index) => {
                let index = self.freedom_index(handle, index).ok()?;
                let freedom = self.mechanisms.robots.freedoms.get_mut(index)?;
                Some((&mut freedom.force, &mut freedom.motor))
            }
            _ => None,
        }
    }

    /// Adds to an input of the world's own.
    #[inline(never)]
    pub(super) fn change_input(&mut self, input: ControlInput, by: T) -> Result<(), Error> {
        match input {
            ControlInput::Force(along) => match self.held_inputs(along) {
                Some((force, _)) => *force += by,
                None => {
                    let (body, entry) = along.on_body()?;
                    self.body_mut(body)?.apply_wrench(unit_load(entry) * by)?;
                }
            },
            ControlInput::MotorPosition(along) => {
                let motor = self.held_inputs(along).and_then(|it| it.1.as_mut()).ok_or(NO_MOTOR)?;
                let target = motor.target_position().ok_or(NO_MOTOR)?;
                *motor = motor
                    .with_target(JointCoordinate::from_turns(target.turns(), target.rest() + by));
            }
            ControlInput::MotorVelocity(along) => {
                let motor = self.held_inputs(along).and_then(|it| it.1.as_mut()).ok_or(NO_MOTOR)?;
                *motor = motor.with_velocity(motor.target_velocity() + by);
            }
            ControlInput::Lent(_) => {}
        }
        Ok(())
    }
}
