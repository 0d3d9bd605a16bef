//! The sections that every later release must load. The crate's `manual.md` gives their layout, which
//! can change only under a new section version.

use kinelet_math::{Pose, Real, Twist, UnitQuaternion, Vector3, Wrench, abs, mul, rotation};
use kinelet_state::{StateError, StateReader, StateSize};

use super::section::{Image, Section, Sink, Written, pack, read_flags, times};
use crate::body::{Body, State};
use crate::joint::Detail;
use crate::mechanisms::Mechanisms;
use crate::{BodyKind, Capacity, JointCoordinate, Motor, Pool, World};

/// The most that the sections take together.
pub(super) const fn most(capacity: &Capacity) -> StateSize {
    StateSize::new(3, 0)
        .plus(times(StateSize::new(1, 32), capacity.size(Pool::Bodies)))
        .plus(times(StateSize::new(6, 4), capacity.size(Pool::Joints)))
        .plus(times(StateSize::new(0, 2), capacity.size(Pool::RobotPositions)))
        .plus(times(StateSize::new(3, 4), capacity.size(Pool::RobotVelocities)))
}

fn read_rotation<T: Real>(
    reader: &mut StateReader<'_, T>,
) -> Result<UnitQuaternion<T>, StateError> {
    let [x, y, z, w] = reader.read_array()?;
    let unit = abs(x * x + y * y + z * z + w * w - T::ONE) < T::of(0.01);
    if unit { Ok(rotation::from_wxyz_unchecked(w, x, y, z)) } else { Err(StateError::Invalid) }
}

struct SavedBody<T: Real> {
    state: State<T>,
    center: Vector3<T>,
    applied: Wrench<T>,
    has_target: bool,
    arrived: bool,
    target: Pose<T>,
}

impl<T: Real> SavedBody<T> {
    fn write(body: &Body<T>, sink: &mut impl Sink<T>) -> Written {
        let State { position, remainder, rotation, velocity } = &body.now;
        sink.integers(&[pack([body.has_target, body.arrived])])?;
        sink.reals(position.as_slice())?;
        sink.reals(remainder.as_slice())?;
        sink.reals(rotation.coords.as_slice())?;
        sink.reals(&velocity.to_array())?;
        sink.reals(body.center().as_slice())?;
        sink.reals(&body.applied.to_array())?;
        if body.kind == BodyKind::Kinematic {
            let target = if body.has_target { body.target } else { Pose::IDENTITY };
            sink.reals(target.position.as_slice())?;
            sink.reals(target.rotation.coords.as_slice())?;
        }
        Ok(())
    }

    #[inline(never)]
    fn read(kind: BodyKind, reader: &mut StateReader<'_, T>) -> Result<Self, StateError> {
        let [has_target, arrived] = read_flags(reader)?;
        let saved = Self {
            state: State {
                position: reader.read_vector()?,
                remainder: reader.read_vector()?,
                rotation: read_rotation(reader)?,
                velocity: Twist::from_array(reader.read_array()?),
            },
            center: reader.read_vector()?,
            applied: Wrench::from_array(reader.read_array()?),
            has_target,
            arrived,
            target: match kind {
                BodyKind::Kinematic => {
                    Pose::new(reader.read_vector::<3>()?, read_rotation(reader)?)
                }
                _ => Pose::IDENTITY,
            },
        };
        let sound = kind != BodyKind::Fixed || saved.state.velocity == Twist::ZERO;
        if sound { Ok(saved) } else { Err(StateError::Invalid) }
    }

    fn apply(mut self, body: &mut Body<T>) {
        if self.center != body.center() {
            // Its mass has been tuned since. The body frame is what goes back.
            let shift =
                mul(&rotation::to_matrix(&self.state.rotation), &(body.center() - self.center));
            self.state.position += shift;
            self.state.velocity = self.state.velocity.shifted(&shift);
            self.applied = self.applied.shifted(&shift);
        }
        // A link has been placed by its robot, and takes its saved bits only if they agree with that.
        let apart = body.now.offset_to(&self.state);
        let reach =
            body.now.position.dot(&body.now.position) + body.inertia.size * body.inertia.size;
        if body.kind != BodyKind::Link || apart.dot(&apart) < reach * T::EPSILON * T::of(1e-3) {
            body.set_state(&self.state);
        }
        body.drop_inputs();
        (body.applied, body.target) = (self.applied, self.target);
        (body.has_target, body.arrived) = (self.has_target, self.arrived);
    }
}

/// The inputs held on a hinge, a slider or one of a robot's velocities. A gear keeps where it
/// meshed in `position`.
struct Inputs<T> {
    /// Whether there is a motor, and whether it has a target position.
    motor: [bool; 2],
    force: T,
    position: JointCoordinate<T>,
    velocity: T,
}

impl<T: Real> Inputs<T> {
    fn of(force: T, motor: Option<&Motor<T>>) -> Self {
        let position = motor.and_then(Motor::target_position);
        Self {
            motor: [motor.is_some(), position.is_some()],
            force,
            position: position.unwrap_or(JointCoordinate::ZERO),
            velocity: motor.map_or(T::ZERO, Motor::target_velocity),
        }
    }

    fn write(&self, sink: &mut impl Sink<T>) -> Written {
        let turns = self.position.turns() as u64;
        sink.integers(&[pack(self.motor), turns as u32, (turns >> 32) as u32])?;
        sink.reals(&[self.force, self.position.rest(), self.velocity])
    }

    #[inline(never)]
    fn read(reader: &mut StateReader<'_, T>) -> Result<Self, StateError> {
        let (motor, turns) = (read_flags(reader)?, reader.read_i64()?);
        let [force, rest, velocity] = reader.read_array()?;
        Ok(Self { motor, force, position: JointCoordinate::from_turns(turns, rest), velocity })
    }

    /// Whether there is a motor, its kind, its gains and its cap are parameters, and stay.
    fn apply(&self, force: &mut T, motor: &mut Option<Motor<T>>) {
        *force = self.force;
        if let Some(motor) = motor
            && self.motor == [true, motor.gains().is_some()]
        {
            *motor = motor.with_target(self.position).with_velocity(self.velocity);
        }
    }
}

struct SavedJoint<T> {
    /// Enabled, and broken.
    flags: [bool; 2],
    travel: JointCoordinate<T>,
    inputs: Inputs<T>,
}

impl<T: Real> SavedJoint<T> {
    fn read(reader: &mut StateReader<'_, T>) -> Result<Self, StateError> {
        Ok(Self {
            flags: read_flags(reader)?,
            travel: JointCoordinate::from_turns(reader.read_i64()?, reader.read_real()?),
            inputs: Inputs::read(reader)?,
        })
    }
}

impl<T: Real> World<'_, T> {
    pub(super) fn write_clock(&self, sink: &mut impl Sink<T>) -> Written {
        sink.wide(self.time.as_nanos())?;
        sink.integers(&[pack([self.moved])])
    }

    pub(super) fn write_bodies(&self, sink: &mut impl Sink<T>) -> Written {
        self.bodies.iter().skip(1).try_for_each(|(_, body)| SavedBody::write(body, sink))
    }

    pub(super) fn write_joints(&self, sink: &mut impl Sink<T>) -> Written {
        for (_, joint) in self.mechanisms.joints.iter() {
            sink.integers(&[pack([joint.enabled, joint.now.broken])])?;
            sink.wide(joint.now.travel.turns() as u64)?;
            sink.reals(&[joint.now.travel.rest()])?;
            let inputs = match &joint.detail {
                Detail::Drive(drive) => Inputs::of(drive.force, drive.motor.as_ref()),
                Detail::Gear(_) => {
                    Inputs { position: joint.now.meshed_at, ..Inputs::of(T::ZERO, None) }
                }
                _ => Inputs::of(T::ZERO, None),
            };
            inputs.write(sink)?;
        }
        Ok(())
    }

    pub(super) fn write_robots(&self, sink: &mut impl Sink<T>) -> Written {
        self.mechanisms
            .robots
            .positions
            .iter()
            .try_for_each(|position| sink.reals(&position.now))?;
        for freedom in self.mechanisms.robots.freedoms.iter() {
            sink.reals(&[freedom.velocity])?;
            Inputs::of(freedom.force, freedom.motor.as_ref()).write(sink)?;
        }
        Ok(())
    }

    /// Reads everything that [`read_physical`](Self::read_physical) will, and keeps nothing.
    pub(super) fn check_physical(&self, image: &Image<'_, T>) -> Written {
        let mut clock = image.reader(Section::Clock);
        clock.read_time()?;
        read_flags::<T, 1>(&mut clock)?;
        let mut bodies = image.reader(Section::Bodies);
        for (_, body) in self.bodies.iter().skip(1) {
            SavedBody::read(body.kind, &mut bodies)?;
        }
        let mut joints = image.reader(Section::Joints);
        for _ in 0..self.mechanisms.joints.count() {
            SavedJoint::read(&mut joints)?;
        }
        let mut robots = image.reader(Section::Robots);
        let positions = robots.read_reals(2 * self.mechanisms.robots.positions.len())?;
        for robot in self.mechanisms.robots.robots.iter() {
            let q = robot.positions.of(positions.as_chunks::<2>().0);
            robot
                .check_positions(&|index| q.get(index).map(|it| it[0] + it[1]))
                .map_err(|_| StateError::Invalid)?;
        }
        for _ in 0..self.mechanisms.robots.freedoms.len() {
            crate::robot::check_size(robots.read_real()?).map_err(|_| StateError::Invalid)?;
            Inputs::read(&mut robots)?;
        }
        Ok(())
    }

    fn read_robots(&mut self, mut reader: StateReader<'_, T>) -> Written {
        let Mechanisms { robots, forest, .. } = &mut self.mechanisms;
        for position in robots.positions.iter_mut() {
            position.now = reader.read_array()?;
        }
        for freedom in robots.freedoms.iter_mut() {
            freedom.velocity = reader.read_real()?;
            Inputs::read(&mut reader)?.apply(&mut freedom.force, &mut freedom.motor);
        }
        robots.place_all(forest, &mut self.bodies);
        Ok(())
    }

    /// Takes in an image that has been checked, and clears any fault.
    pub(super) fn read_physical(&mut self, image: &Image<'_, T>) -> Written {
        self.fault = None;
        self.read_robots(image.reader(Section::Robots))?;
        let mut clock = image.reader(Section::Clock);
        self.time = clock.read_time()?;
        [self.moved] = read_flags(&mut clock)?;
        let mut bodies = image.reader(Section::Bodies);
        for (_, body) in self.bodies.iter_mut_from(1) {
            SavedBody::read(body.kind, &mut bodies)?.apply(body);
        }
        let mut joints = image.reader(Section::Joints);
        for (_, joint) in self.mechanisms.joints.iter_mut() {
            let SavedJoint { flags, travel, inputs } = SavedJoint::read(&mut joints)?;
            [joint.enabled, joint.now.broken] = flags;
            joint.now.travel = travel;
            match &mut joint.detail {
                Detail::Drive(drive) => inputs.apply(&mut drive.force, &mut drive.motor),
                Detail::Gear(_) => joint.now.meshed_at = inputs.position,
                _ => {}
            }
        }
        Ok(())
    }
}
