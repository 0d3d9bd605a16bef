//! The robots' part in each stage of a substep.

use kinelet_math::{Real, Vector3, abs, max, rolled};
use kinelet_robot::articulated::Axis;
use kinelet_robot::{Coordinate, JointFriction};
use kinelet_solver::proximal::Proximal;

use super::coordinates::{leads_a_group, triples};
use super::{Freedom, Robots};
use crate::body::Bodies;
use crate::drive::{DriveRows, DriveState, DrivenAxis};
use crate::forest::{Forest, Mimic};
use crate::mechanisms::{Element, Motors, Solved};
use crate::rows::{RowBuilder, Term};
use crate::servo::{Servo, ServoAxis};
use crate::step::{Estimate, Substep};
use crate::{Fault, RobotHandle};

/// The viscous part of a friction law, for motion at this `velocity`.
#[inline(never)]
fn damping<T: Real>(law: &JointFriction<T>, velocity: T) -> T {
    let (o, direction) = (T::ZERO, if velocity < T::ZERO { -T::ONE } else { T::ONE });
    law.coulomb(o, o).load_ratio(o, o).stribeck(o, T::ONE).torque(direction, o) * direction
}

/// The least and the most force of a law's dry part, at this `velocity` and `applied` force. The joint
/// really sticks, so the law's smoothing is not used.
#[inline(never)]
fn dry_bounds<T: Real>(law: &JointFriction<T>, velocity: T, applied: T) -> [T; 2] {
    let law = law.smoothing(T::ZERO);
    [T::ONE, -T::ONE].map(|direction| {
        let velocity = direction * max(direction * velocity, T::MIN_POSITIVE);
        let dry = -direction * (law.load(velocity, applied) - applied)
            - damping(&law, velocity) * abs(velocity);
        -direction * max(dry, T::ZERO)
    })
}

/// How far a `position` is above the lower limit, and below the upper one.
#[inline(always)]
fn gaps<T: Real>(coordinate: &Coordinate<T>, position: T) -> [T; 2] {
    [position - coordinate.lower(), coordinate.upper() - position]
}

impl<T: Real> Freedom<T> {
    /// One radian, or a slider's size.
    fn unit(&self, axis: &Axis<T>, forest: &Forest<'_, T>) -> Option<T> {
        Some(if axis.turns { T::ONE } else { forest.node(self.node)?.size })
    }

    /// Gives the forest its motor, unless that needs a row.
    #[inline(always)]
    fn apply_servo(&self, forest: &mut Forest<'_, T>, h: T) -> Option<Servo<T>> {
        let (motor, (own, axis)) = (self.motor.as_ref()?, forest.freedom(self.axis)?);
        let axis = ServoAxis {
            index: self.axis,
            coordinate: own.position.into(),
            unit: self.unit(axis, forest)?,
            last_force: self.drive_state.motor_force(),
        };
        Servo::apply(motor, &axis, forest, h)
    }

    #[inline(always)]
    fn add_rows(
        &mut self,
        coordinate: &Coordinate<T>,
        builder: &mut RowBuilder<'_, '_, '_, '_, T>,
    ) -> Option<()> {
        let [limited, _, rubs, sprung] = self.present(coordinate);
        let (own, axis) = builder.forest.freedom(self.axis)?;
        let applied = self.force + self.drive_state.motor_force();
        let friction = || match &self.friction {
            Some(law) => dry_bounds(law, own.velocity, applied),
            None => [-coordinate.friction(), coordinate.friction()],
        };
        let axis = DrivenAxis {
            terms: &[Term::Axis(self.node, self.axis, T::ONE)],
            coordinate: own.position.into(),
            rates: [own.velocity; 2],
            unit: self.unit(axis, builder.forest)?,
            gaps: limited.then(|| gaps(coordinate, own.position)),
            motor: self.motor.as_ref(),
            friction: rubs.then(friction),
            spring: sprung
                .then(|| [coordinate.stiffness(), own.position - coordinate.rest_position()]),
        };
        self.drive_rows.add(builder, &axis, &self.drive_state);
        Some(())
    }
}

impl<T: Real> Mimic<T> {
    fn terms(&self) -> [Term<T>; 2] {
        [
            Term::Axis(self.follower.0, self.follower.1, T::ONE),
            Term::Axis(self.leader.0, self.leader.1, -self.ratio),
        ]
    }
}

impl<T: Real> Robots<'_, T> {
    /// Each freedom that has limits, a motor, dry friction or a spring.
    fn each_driven(&mut self, mut visit: impl FnMut(&mut Freedom<T>, &Coordinate<T>)) {
        for robot in self.robots.iter() {
            for (freedom, coordinate) in rolled(
                robot.freedoms.of_mut(&mut self.freedoms).iter_mut().zip(robot.coordinates()),
            ) {
                if freedom.is_driven {
                    visit(freedom, coordinate);
                }
            }
        }
    }
}

impl<T: Real> Element<T> for Robots<'_, T> {
    fn begin_step(&mut self) {
        self.keep();
    }

    fn follow(&mut self, forest: &Forest<'_, T>) {
        for robot in self.robots.iter() {
            robot.store(&mut self.positions, &mut self.freedoms, forest);
        }
    }

    fn apply_forces(
        &mut self,
        forest: &mut Forest<'_, T>,
        _: &Bodies<'_, T>,
        h: T,
        motors: Motors,
    ) {
        for robot in self.robots.iter() {
            let freedoms = robot.freedoms.of(&self.freedoms);
            for (index, (freedom, coordinate)) in
                rolled(freedoms.iter().zip(robot.coordinates()).enumerate())
            {
                let damping = freedom
                    .friction
                    .as_ref()
                    .map_or(coordinate.damping(), |law| damping(law, freedom.velocity));
                forest.drive(
                    freedom.axis,
                    if coordinate.is_scalar() { freedom.force } else { T::ZERO },
                    damping,
                    h,
                );
                if leads_a_group(coordinate.kind())
                    && let Some((node, own)) = forest.joint_mut(freedom.node)
                {
                    let inputs = freedoms.get(index..).unwrap_or_default().as_chunks::<3>().0;
                    for ((own, inputs), turn) in triples(node, own, inputs) {
                        let force = turn * Vector3::from(inputs.each_ref().map(|it| it.force));
                        own.iter_mut().zip(&force).for_each(|(own, force)| own.force += *force);
                    }
                }
            }
        }
        for freedom in rolled(self.freedoms.iter_mut()) {
            let may_be_servo = freedom.is_driven && motors == Motors::Servos;
            freedom.drive_rows.servo =
                if may_be_servo { freedom.apply_servo(forest, h) } else { None };
        }
    }

    fn add_rows(&mut self, builder: &mut RowBuilder<'_, '_, '_, '_, T>) {
        self.first_mimic_row = builder.solver.rows().len();
        for mimic in builder.forest.mimics() {
            let rate =
                |(_, axis)| builder.forest.coordinate(axis).map_or(T::ZERO, |own| own.velocity);
            let (own, led, warm_start) = (
                rate(mimic.follower),
                rate(mimic.leader) * mimic.ratio,
                builder.substep.warm_start,
            );
            if let Some((_, row)) = builder.add(&mimic.terms()) {
                (row.bias[0], row.speed, row.impulse[0]) =
                    (own - led, abs(own), mimic.force * warm_start);
            }
        }
        self.each_driven(|freedom, coordinate| _ = freedom.add_rows(coordinate, builder));
    }

    fn review(
        &mut self,
        solved: &Solved<'_, '_, T>,
        forest: &Forest<'_, T>,
        estimate: &mut Estimate<T>,
    ) {
        self.each_driven(|freedom, _| {
            let change = forest.coordinate(freedom.axis).map_or(T::ZERO, |own| own.change);
            freedom.drive_rows.review(solved.solver, change, solved.substep.h, estimate);
            if let Some(servo) = &mut freedom.drive_rows.servo {
                servo.review(freedom.axis, forest, solved.substep, estimate);
            }
        });
    }

    fn record(&mut self, solved: &Solved<'_, '_, T>, forest: &mut Forest<'_, T>) {
        let Solved { solver, bodies, substep } = *solved;
        for (index, row) in
            rolled((0..forest.mimics().len()).zip(solver.rows().iter().skip(self.first_mimic_row)))
        {
            let Some(mimic) = forest.mimics_mut().get_mut(index) else { break };
            mimic.force = row.impulse[0] / substep.h;
            let (terms, force) = (mimic.terms(), mimic.force);
            forest.apply(bodies, &terms, force);
        }
        self.each_driven(|freedom, _| {
            let force = freedom.drive_rows.record(solver, &mut freedom.drive_state, substep);
            forest.freedom_mut(freedom.axis).into_iter().for_each(|(own, _)| own.force += force);
        });
    }

    fn measure(&mut self, forest: &mut Forest<'_, T>, _: &Bodies<'_, T>, _: &Substep<T>) -> T {
        let mut worst = T::ZERO;
        self.each_driven(|freedom, coordinate| {
            let Some(own) = forest.coordinate(freedom.axis) else { return };
            let gaps = || Some(gaps(coordinate, own.position));
            worst = max(
                worst,
                freedom.drive_rows.measure(&mut freedom.drive_state, &own.position.into(), gaps),
            );
        });
        worst
    }

    fn set_position_errors(&self, solver: &mut Proximal<'_, T>, h: T) {
        self.freedoms
            .iter()
            .filter(|it| it.is_driven)
            .for_each(|freedom| freedom.drive_rows.set_position_errors(solver, h));
    }

    fn finish(&mut self, forest: &mut Forest<'_, T>, _: &Substep<T>) -> Result<(), Fault> {
        self.follow(forest);
        self.each_driven(|freedom, _| {
            let Some(own) = forest.coordinate(freedom.axis) else { return };
            freedom.drive_rows.finish(&mut freedom.drive_state, &own.position.into());
        });
        for (index, robot) in self.robots.iter().enumerate() {
            let positions = robot.positions.of(&self.positions).iter();
            if positions.fold(T::ZERO, |sum, q| sum + q.now[0] * T::ZERO) != T::ZERO {
                return Err(Fault::RobotNotFinite { robot: RobotHandle::at(index) });
            }
        }
        Ok(())
    }

    fn undo_step(&mut self, forest: &mut Forest<'_, T>, bodies: &mut Bodies<'_, T>) {
        self.roll_back(forest, bodies);
        self.freedoms
            .iter_mut()
            .for_each(|it| (it.drive_state, it.drive_rows) = (DriveState::IDLE, DriveRows::NONE));
    }
}
