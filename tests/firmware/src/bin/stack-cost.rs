//! The stack that each kind of call takes, in `f32`.
#![no_std]
#![no_main]

use core::array::from_fn;
use core::hint::black_box as hide;
use kinelet::Error;
use kinelet::math::{Pose, Twist, Vector3};
use kinelet::measure::{Counts, Feed, Fit, Slot, TrackingLoop, WindowFit};
use kinelet::robot::*;
use kinelet::shape::{MassProperties, Shape};
use kinelet::solver::{Block, Diagonal, Method, Row, RowProblem, Solver, TwoBodies};
use kinelet::state::{StateSize, Time, Word};
use kinelet::world::{BodyDef, BodyHandle, Capacity, ColliderDef, JointDef, Motor, RobotDef};
use kinelet::world::{ControlInput, Linearization, LinearizationDef, StateCoordinate};
use kinelet::world::{Snapshot, SnapshotSize, SpringDef, World};
use kinelet_firmware::{exit, stack};

const STEP: Time = Time::from_millis(1);
const GROUND: BodyHandle = BodyHandle::WORLD;

#[cortex_m_rt::entry]
fn main() -> ! {
    let names = ["0", "1", "2", "3", "4", "5", "6"];
    let links: [_; 7] = from_fn(|i| {
        let joint = LinkJointDef::hinge("", Vector3::ith(i % 3, 1.0).into()).limits(-2.0, 2.0);
        let inertia = Inertia::new(1.5, [0.05, 0.0, 0.01], [0.02, 0.02, 0.01, 0.0, 0.0, 0.0]);
        let link = LinkDef::new(names[i], joint.at([0.1, 0.0, 0.05])).inertia(inertia);
        if i == 0 { link } else { link.parent(names[i - 1]) }
    });
    let mut memory = [Word::UNINIT; Model::<f32>::words(7, 7)];
    let model = Model::build(hide(&links), &mut memory).unwrap();
    let outcome = world(model).and_then(|()| robot(model)).and_then(|()| measures());
    solvers();
    exit(outcome.inspect_err(|error| defmt::println!("{}", error)).is_ok())
}

/// Logs the stack that `work` takes, and gives its result.
fn row<R>(name: &str, work: impl FnOnce() -> R) -> R {
    let (result, bytes) = stack::measure(work);
    defmt::println!("{=str}: {}", name, bytes);
    hide(result)
}

/// One world, which gains parts and is stepped for half a second after each.
#[inline(never)]
fn world(model: Model<'_, f32>) -> Result<(), Error> {
    let capacity = Capacity::new().bodies(5).joints(3).springs(1).colliders(5).robot(&model);
    let mut memory = [Word::UNINIT; 16_000];
    let mut world = row("World::new", || World::<f32>::new(hide(&mut memory), hide(capacity)))?;
    let world = hide(&mut world);
    let steps = |name, world: &mut World<'_, f32>| {
        row(name, || (0..500).try_for_each(|_| world.step(hide(STEP)).map(drop)))
    };
    let cube = Shape::cuboid([0.1, 0.12, 0.08]);
    let mass = MassProperties::from_mass(&cube, 1.0)?;
    let at = |x: f32, z: f32| hide(BodyDef::dynamic(mass).position([x, 1.0, z]));

    let first = row("add_body", || world.add_body(&at(0.2, 1.0)))?;
    let second = world.add_body(&at(0.4, 1.0))?;
    let hinge = |a, b, x: f32| JointDef::hinge(a, b, [x, 1.0, 1.0], Vector3::y()).limits(-3.0, 3.0);
    let shoulder = hide(hinge(GROUND, first, 0.1).motor(Motor::velocity(1.0, 5.0)));
    let shoulder = row("add_joint", || world.add_joint(&shoulder))?;
    let elbow = hide(hinge(first, second, 0.3));
    let trial = world.add_joint(&elbow)?;
    row("remove_joint", || world.remove_joint(trial))?;
    let elbow = row("add_joints, to finish", || {
        let mut batch = world.add_joints();
        batch.add_joint(&elbow).and_then(|elbow| batch.finish().map(|()| elbow))
    })?;
    world.add_spring(&SpringDef::new(first, [0.0, 0.0, 0.1], second, [0.0; 3], 10.0))?;
    steps("step, with joints, limits, a motor and a spring", world)?;

    let coordinates = [shoulder, elbow].map(StateCoordinate::Joint);
    let inputs = [ControlInput::Force(coordinates[0])];
    let definition = LinearizationDef::new(STEP, &coordinates, &inputs);
    let mut scratch = [Word::UNINIT; 4_000];
    assert!(Linearization::<f32, 4, 1>::words(&capacity, StateSize::ZERO) <= scratch.len());
    row("linearize, 4 states", || world.linearize::<4, 1>(hide(&definition), &mut scratch))?;

    world.add_collider(&ColliderDef::new(GROUND, Shape::plane()))?;
    for (shape, z) in [(cube, 0.04), (Shape::cylinder(0.04, 0.1), 0.15)] {
        let body = world.add_body(&at(0.0, z).angular_velocity([1.0, 0.5, 0.0]))?;
        world.add_collider(hide(&ColliderDef::new(body, shape)))?;
    }
    steps("step, also with a cylinder on a box on a floor", world)?;

    let robot = row("add_robot", || world.add_robot(hide(&RobotDef::new(model))))?;
    let hand = world.add_link(robot, FrameId::new(6))?;
    world.add_collider(&ColliderDef::new(hand, cube))?;
    let anchor = world.body(hand)?.center_of_mass();
    world.add_joint(&JointDef::distance(GROUND, hand, [0.3, 0.0, 0.3], anchor))?;
    steps("step, also with a robot that is tied and touches", world)?;

    let mut snapshot = Snapshot::new(&mut scratch, SnapshotSize::new(&capacity))?;
    let mut bytes = [0; 16_000];
    let (snapshot, bytes) = hide((&mut snapshot, &mut bytes[..]));
    row("save", || snapshot.save(world, &()))?;
    row("write_bytes", || snapshot.write_bytes(bytes))?;
    row("read_bytes", || snapshot.read_bytes(bytes))?;
    row("restore", || snapshot.restore(world, &mut ()))?;
    row("hash", || world.hash());
    Ok(())
}

#[inline(never)]
fn robot(model: Model<'_, f32>) -> Result<(), Error> {
    let mut scratch = [Word::UNINIT; Robot::<f32>::words(7, 0)];
    let mut memory = [Word::UNINIT; Controller::<f32, _>::words(7)];
    let mut laws = Controller::new(Robot::new(model, &mut scratch)?, &mut memory)?;
    let (loads, state) = (Loads::new(), [0.3, 0.6, -0.4, -1.9, 0.5, 1.4, 0.9]);
    let (laws, loads, hand, q) = hide((&mut laws, &loads, FrameId::new(6), &state[..]));
    let (mut out, mut matrix, mut columns) = ([0.0; 7], [0.0; 49], [Twist::ZERO; 7]);
    let out = hide(&mut out[..]);

    let robot = laws.dynamics_mut();
    row("gravity_torques", || robot.gravity_torques(loads, q, out))?;
    row("inverse_dynamics", || robot.inverse_dynamics(loads, q, q, q, out))?;
    row("mass_matrix", || robot.mass_matrix(loads, q, hide(&mut matrix)))?;
    row("forward_dynamics", || robot.forward_dynamics(loads, q, q, q, out))?;
    row("frame_jacobian", || robot.frame_jacobian(hand, q, hide(&mut columns)))?;

    let gains = [Gains::new(100.0, 20.0); 7];
    let joints = JointTarget::new(q, &gains);
    let frame = CartesianImpedance::new(hand, Pose::at([0.3; 3])).linear([gains[0]; 3]);
    let reach = InverseKinematics::pose(hand, Pose::at([0.3; 3]));
    row("computed_torque", || laws.computed_torque(loads, hide(&joints), q, q, out))?;
    row("cartesian_impedance", || laws.cartesian_impedance(loads, hide(&frame), q, q, out))?;
    _ = row("inverse_kinematics", || laws.inverse_kinematics(hide(&reach), hide(&mut { state })))?;

    let mut memory = [Word::UNINIT; MomentumObserver::<f32>::words(7)];
    let mut observer = MomentumObserver::new(7, 200.0, &mut memory)?;
    let mut memory = [Word::UNINIT; PayloadEstimator::<f32>::words(7)];
    let mut estimator = PayloadEstimator::new(7, hand, &mut memory)?;
    let (robot, sample) = (laws.dynamics_mut(), Sample::new(STEP, q, q, q));
    let (observer, estimator, sample) = hide((&mut observer, &mut estimator, &sample));
    row("MomentumObserver::update", || {
        (0..9).try_for_each(|_| observer.update(robot, loads, sample).map(drop))
    })?;
    row("PayloadEstimator::update", || {
        (0..9).try_for_each(|_| estimator.update(robot, loads, sample).map(drop))
    })?;
    row("PayloadEstimator::estimate", || _ = hide(estimator.estimate()));
    Ok(())
}

#[inline(never)]
fn measures() -> Result<(), Error> {
    fn feed(name: &str, mut measure: impl Feed<f32, Sample = i64>) -> Result<(), Error> {
        let measure = hide(&mut measure);
        let sample = |n: u64| measure.sample(hide(STEP * n), hide(n as i64)).map(drop);
        Ok(row(name, || (0..100).try_for_each(sample))?)
    }
    feed("TrackingLoop", TrackingLoop::new(Counts::new(0.01), STEP * 8))?;
    feed("WindowFit", WindowFit::new(Counts::new(0.01), Fit::Parabola, [Slot::EMPTY; 32]))
}

/// A chain of four links that hangs from the ground.
#[inline(never)]
fn solvers() {
    let link = Diagonal::new([1.0; 6], [0.0, 0.0, -0.01, 0.0, 0.0, 0.0]).unwrap();
    let rows: [_; 12] = from_fn(|row| {
        let blocks =
            [(row / 3).checked_sub(1).map_or(Block::GROUND, Block::new), Block::new(row / 3)];
        let arms = [Vector3::z() * -0.05, Vector3::z() * 0.05];
        TwoBodies::along(Row::default(), blocks, arms, Vector3::ith(row % 3, 1.0))
    });
    let mut scratch = [Word::UNINIT; 2_000];
    for &method in Method::ALL {
        let (solver, mut links, mut rows) = hide((Solver::new(method), [link; 4], rows));
        let mut problem = RowProblem::new(&mut links, &mut rows);
        let (report, bytes) =
            stack::measure(|| solver.solve(hide(&mut problem), hide(&mut scratch)));
        defmt::println!("{}: {}", method, bytes);
        assert!(hide(report).is_ok());
    }
}
