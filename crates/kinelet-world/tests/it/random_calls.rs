//! Random calls on random worlds: edits between steps, stale handles, full pools, bad numbers, odd
//! steps, and joints that contradict each other or start at a singular pose.
//!
//! A call either succeeds and leaves the state finite, or fails and leaves it as it was. A twin
//! that is spared the refused calls must keep the same bits, so they leave no hidden trace either.

use std::collections::BTreeMap;

use super::random_parts::*;
use super::rig::*;

const CALLS: usize = 300;

#[derive(Debug)]
enum Failure {
    Refused(Error),
    Faulted(Fault),
    Snapshot(SnapshotError),
}

/// A world, and every handle that it has ever given out.
struct Subject<'m> {
    world: World<'m, T>,
    snapshot: Snapshot<'m, T>,
    pieces: Vec<Piece>,
    joints: Vec<JointHandle>,
    springs: Vec<SpringHandle>,
    colliders: Vec<ColliderHandle>,
    robot: Option<RobotHandle>,
}

/// One of the latest, which is likely to be still in the world.
fn recent<U: Copy>(dice: &mut Dice, items: &[U]) -> U {
    dice.pick(&items[items.len().saturating_sub(8)..])
}

impl<'m> Subject<'m> {
    fn new(memory: &'m mut Vec<Word>, dice: &mut Dice) -> Self {
        let (robot, ground) = (dice.chance(0.4).then(|| dice.robot()), dice.piece());
        let mut capacity = Capacity::new()
            .bodies(2 + dice.below(7))
            .joints(1 + dice.below(7))
            .springs(dice.below(3))
            .colliders(dice.below(8))
            .contact_events(dice.below(3));
        for pool in [Pool::Contacts, Pool::Loops, Pool::Drives] {
            if dice.chance(0.1) {
                capacity = capacity.with(pool, dice.below(12));
            }
        }
        let capacity = robot.as_ref().map_or(capacity, |(model, _)| capacity.robot(model));
        let size = SnapshotSize::new(&capacity);
        memory.resize(capacity.words::<T>() + size.words::<T>(), Word::UNINIT);
        let (first, second) = memory.split_at_mut(capacity.words::<T>());
        let (mut world, mut pieces) = (World::new(first, capacity).unwrap(), vec![ground]);
        let robot = robot.and_then(|(model, links)| {
            let robot = world.add_robot(&RobotDef::new(model)).ok()?;
            for (name, piece) in links.into_iter().rev().take(2) {
                let body = world.add_link(robot, model.find_frame(name).unwrap()).unwrap();
                pieces.push(Piece { body, ..piece });
            }
            Some(robot)
        });
        let snapshot = Snapshot::new(second, size).unwrap();
        Self { world, snapshot, pieces, joints: vec![], springs: vec![], colliders: vec![], robot }
    }

    fn call(&mut self, dice: &mut Dice) -> Result<(), Failure> {
        let edit = match dice.below(20) {
            0..6 => return self.step(dice).map_err(Failure::Faulted),
            6 if dice.chance(0.5) => {
                return self.snapshot.save(&self.world, &()).map_err(Failure::Snapshot);
            }
            6 => {
                return self
                    .snapshot
                    .restore(&mut self.world, &mut ())
                    .map(drop)
                    .map_err(Failure::Snapshot);
            }
            7..13 => self.add(dice),
            13 | 14 => self.remove(dice),
            15 | 16 if !self.joints.is_empty() => self.change_joint(dice),
            17 if self.robot.is_some() => self.change_robot(dice),
            18 => self.change_world(dice),
            _ => self.change_body(dice),
        };
        edit.map_err(Failure::Refused)
    }

    fn step(&mut self, dice: &mut Dice) -> Result<(), Fault> {
        if dice.chance(0.9) {
            self.world.clear_fault();
        }
        let odd =
            dice.pick(&[0, 1, 1000, 100_000_000, 3_600_000_000_000, u64::MAX / 1024, u64::MAX]);
        let duration = if dice.chance(0.15) { Time::from_nanos(odd) } else { STEP };
        self.world.step(duration).map(drop)
    }

    /// Where a piece is, or the origin once it has gone.
    fn center(&self, piece: &Piece) -> V {
        self.world.body(piece.body).map_or(O, |body| body.center_of_mass())
    }

    fn add(&mut self, dice: &mut Dice) -> Result<(), Error> {
        let (a, b) = (recent(dice, &self.pieces), recent(dice, &self.pieces));
        let (from, to) = (self.center(&a), self.center(&b));
        let stale = [a, b].map(|piece| self.world.body(piece.body).is_err());
        let joint = match dice.below(12) {
            0..3 => {
                let piece = dice.piece();
                let position = from + dice.vector(a.size) * dice.pick(&[0.0, 1.0, 1.0]);
                let body = match dice.below(8) {
                    0 => BodyDef::kinematic().position(position).velocity(dice.vector(a.size)),
                    1 => BodyDef::fixed().position(position),
                    _ => dice.body(&piece, position),
                };
                self.pieces.push(Piece { body: self.world.add_body(&body)?, ..piece });
                return Ok(());
            }
            3..6 => {
                let shape = match dice.below(6) {
                    0 => Shape::plane(),
                    1 => Shape::cuboid(dice.vector(a.size).abs().into()),
                    _ => a.shape,
                };
                let collider = ColliderDef::new(a.body, shape).material(dice.material());
                self.colliders.push(self.world.add_collider(&collider)?);
                assert!(!stale[0], "a stale handle was taken");
                return Ok(());
            }
            6 => {
                self.springs.push(self.world.add_spring(&dice.spring(&a, &b))?);
                assert_eq!(stale, [false; 2], "a stale handle was taken");
                return Ok(());
            }
            7 if !self.joints.is_empty() => {
                let (first, second) = (recent(dice, &self.joints), recent(dice, &self.joints));
                let gear = JointDef::gear(first, second, dice.amount(-1.0, 0.01, 100.0));
                self.joints.push(self.world.add_joint(&gear)?);
                return Ok(());
            }
            // Rods between centres close loops that lie in one line, where the pose is singular.
            8 => JointDef::distance(a.body, b.body, from, to),
            _ => dice.joint(a.body, &b, to),
        };
        self.joints.push(self.world.add_joint(&joint)?);
        assert_eq!(stale, [false; 2], "a stale handle was taken");
        Ok(())
    }

    fn remove(&mut self, dice: &mut Dice) -> Result<(), Error> {
        let world = &mut self.world;
        // Each is removed twice, and the second time its handle is stale.
        let again = match dice.below(5) {
            0 | 1 if !self.joints.is_empty() => {
                let joint = recent(dice, &self.joints);
                world.remove_joint(joint).map(|()| world.remove_joint(joint))
            }
            2 if !self.springs.is_empty() => {
                let spring = recent(dice, &self.springs);
                world.remove_spring(spring).map(|()| world.remove_spring(spring))
            }
            3 if !self.colliders.is_empty() => {
                let collider = recent(dice, &self.colliders);
                world.remove_collider(collider).map(|()| world.remove_collider(collider))
            }
            _ => {
                let body = dice.pick(&self.pieces).body;
                world.remove_body(body).map(|()| world.remove_body(body))
            }
        };
        assert!(again?.is_err(), "removed twice");
        Ok(())
    }

    fn change_body(&mut self, dice: &mut Dice) -> Result<(), Error> {
        let piece = recent(dice, &self.pieces);
        let (center, weight) = (self.center(&piece), piece.mass * G);
        let mut body = self.world.body_mut(piece.body)?;
        // Moving one body of a mechanism sets its joints against each other.
        let pose = |dice: &mut Dice| Pose::new(center + dice.vector(piece.size), dice.rotation());
        match dice.below(7) {
            0 => body.set_pose(pose(dice)),
            1 => body.set_next_pose(pose(dice)),
            2 => body.set_velocity(Twist::new(dice.vector(1.0), dice.vector(piece.rate()))),
            3 => body.apply_force_at(dice.vector(weight), dice.vector(piece.size)),
            4 => body.apply_torque(dice.vector(weight * piece.size)),
            5 => body.set_angular_damping(dice.amount(weight, 1e-6, 1.0)),
            _ => {
                let (other, center) = (dice.piece(), dice.vector(piece.size));
                let mass = MassProperties::from_mass(&other.shape, dice.spoil(other.mass));
                let mass = mass.and_then(|mass| mass.with_center_of_mass(center));
                body.set_mass_properties(mass.map_err(Error::Shape)?)
            }
        }
    }

    fn change_joint(&mut self, dice: &mut Dice) -> Result<(), Error> {
        let mut joint = self.world.joint_mut(recent(dice, &self.joints))?;
        match dice.below(9) {
            0 => return joint.set_force(any(dice)),
            1 | 2 => return joint.set_motor(motor(dice)),
            3 => return joint.set_limits(any(dice), any(dice)),
            4 => return joint.set_friction(any(dice)),
            5 => return joint.set_zero(any(dice)),
            6 => return joint.set_strength(any(dice), any(dice)),
            7 => joint.set_enabled(dice.chance(0.6)),
            _ => joint.repair(),
        }
        Ok(())
    }

    fn change_robot(&mut self, dice: &mut Dice) -> Result<(), Error> {
        let handle = self.robot.unwrap();
        let robot = self.world.robot(handle)?;
        let (mut q, mut v) =
            (Vec::from_iter(robot.positions()), vec![0.0; robot.velocities().len()]);
        let (index, mut robot) = (dice.below(v.len()), self.world.robot_mut(handle)?);
        match dice.below(3) {
            0 => robot.set_torque(index, any(dice)),
            1 => robot.set_motor(index, motor(dice)),
            _ => {
                (q[index], v[index]) = (any(dice), any(dice));
                robot.set_state(&q, &v)
            }
        }
    }

    fn change_world(&mut self, dice: &mut Dice) -> Result<(), Error> {
        match dice.below(3) {
            0 => self.world.set_gravity(dice.vector(G)),
            1 if !self.springs.is_empty() => {
                self.world.spring_mut(recent(dice, &self.springs))?.set_rest_length(any(dice))
            }
            _ => self.world.set_settings(
                Settings::new()
                    .substeps(dice.below(4) as u32)
                    .max_substeps(dice.below(9) as u32)
                    .iterations(dice.below(30) as u32)
                    .gap_limit(dice.amount(0.02, 0.1, 10.0))
                    .push_out_speed(dice.amount(0.1, 0.1, 10.0)),
            ),
        }
    }

    /// The clock, and every position and velocity.
    fn state(&self) -> (Time, Vec<T>) {
        let mut numbers = Vec::new();
        for body in self.pieces.iter().filter_map(|piece| self.world.body(piece.body).ok()) {
            numbers.extend(body.pose().position.iter().chain(&body.pose().rotation.coords));
            numbers.extend(body.velocity().to_array());
        }
        let joints = self.joints.iter().filter_map(|&joint| self.world.joint(joint).ok());
        numbers.extend(joints.map(|joint| joint.position()));
        for (_, robot) in self.world.robots() {
            numbers.extend(robot.positions().chain(robot.velocities()));
        }
        (self.world.time(), numbers)
    }
}

fn any(dice: &mut Dice) -> T {
    let sign = dice.pick(&[1.0, 1.0, 1.0, -1.0]);
    dice.amount(sign, 1e-3, 10.0)
}

fn motor(dice: &mut Dice) -> Option<Motor<T>> {
    match dice.below(3) {
        0 => Some(Motor::velocity(any(dice), any(dice))),
        1 => Some(Motor::position(any(dice), any(dice), any(dice), any(dice))),
        _ => None,
    }
}

/// Makes the calls of one seed, and counts how each ended.
fn exercise(seed: u64, endings: &mut BTreeMap<&str, usize>) -> Result<(), String> {
    let mut memories = [vec![], vec![]];
    let dice = |mix: u64| {
        let mut dice = Dice::new(seed);
        if seed.is_multiple_of(2) {
            dice.narrow();
        }
        dice.reseed(mix);
        dice
    };
    let mut source = Dice::new(!seed);
    let start = source.seed();
    let [mut subject, mut twin] = memories.each_mut().map(|it| Subject::new(it, &mut dice(start)));
    let spoilage = source.pick(&[0.0, 0.02, 0.2]);
    for call in 0..CALLS {
        let own = source.seed();
        let [mut dice, mut same] = [dice(own), dice(own)];
        (dice.spoilage, same.spoilage) = (spoilage, spoilage);
        let (before, hash) = (subject.state(), subject.world.hash());
        let outcome = subject.call(&mut dice);
        let after = subject.state();
        let check = |holds: bool, what: &str| {
            holds
                .then_some(())
                .ok_or_else(|| format!("seed {seed}, call {call}: {outcome:?} {what}"))
        };
        match outcome {
            Ok(()) => {
                check(!dice.gave_nan, "took a NaN")?;
                let finite = after.1.iter().all(|number| number.is_finite());
                if !finite {
                    check(false, &format!("took {before:?} to {after:?}"))?;
                }
            }
            Err(Failure::Faulted(fault)) => {
                check(after == before && subject.world.fault() == Some(fault), "moved the world")?;
            }
            Err(_) => check(after == before && subject.world.hash() == hash, "changed the world")?,
        }
        if matches!(outcome, Ok(()) | Err(Failure::Faulted(_))) {
            let agrees = twin.call(&mut same).is_ok() == outcome.is_ok() && twin.state() == after;
            check(agrees, "shows an earlier refusal")?;
        }
        *endings.entry(ending(&outcome, after.0 != before.0)).or_default() += 1;
    }
    Ok(())
}

fn ending(outcome: &Result<(), Failure>, stepped: bool) -> &'static str {
    match outcome {
        Ok(()) if stepped => "moved the clock",
        Ok(()) => "done",
        Err(Failure::Refused(Error::Full { .. })) => "full pool",
        Err(Failure::Refused(Error::Invalid { .. } | Error::Shape(_))) => "bad input",
        Err(Failure::Refused(_)) => "stale handle",
        Err(Failure::Snapshot(SnapshotError::Memory { .. })) => panic!("the snapshot must fit"),
        Err(Failure::Snapshot(_)) => "snapshot refused",
        Err(Failure::Faulted(Fault::Gap { .. })) => "gap",
        Err(Failure::Faulted(Fault::TooFast { .. })) => "spin",
        Err(Failure::Faulted(_)) => "not finite",
    }
}

#[test]
fn each_call_succeeds_with_finite_state_or_changes_nothing() {
    let mut endings = BTreeMap::new();
    let failures = Vec::from_iter(seeds(150).filter_map(|seed| exercise(seed, &mut endings).err()));
    println!("f{} calls: {endings:?}", <T as Real>::BITS);
    assert!(failures.is_empty(), "{} seeds fail:\n{}", failures.len(), failures.join("\n"));
    assert!(seeds(150).count() < 20 || endings.len() == 9, "some way to end was never reached");
}
