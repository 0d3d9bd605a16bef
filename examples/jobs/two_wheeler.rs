//! Balances a two-wheeler by MPC, within its motors' torque, from an IMU that is noisy and late.

use fusion_ahrs::{Ahrs, AhrsSettings};
use kinelet::control::{MatrixView, Mpc, MpcDef, MpcSize, QpStatus, ReducedModel};
use kinelet::math::nalgebra::{SMatrix, Vector2, Vector6};
use kinelet::math::{Vector3, abs, atan2, max};
use kinelet::shape::{MassProperties, Shape};
use kinelet::state::{StateSize, Time, Word};
use kinelet::world::StateCoordinate::{Joint, Rotation, Translation};
use kinelet::world::{BodyDef, BodyHandle, Capacity, ColliderDef, JointDef, World};
use kinelet::world::{ControlInput, Linearization, LinearizationDef};

const CAPACITY: Capacity = Capacity::new().bodies(3).joints(2).colliders(3).contacts(2);
const STEP: Time = Time::from_millis(5);
/// The ticks by which measurements are late.
const DELAY: usize = 3;
/// In m and N·m.
const RADIUS: f32 = 0.05;
const MAX_TORQUE: f32 = 0.06;

pub(crate) fn run() -> Result<(), kinelet::Error> {
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
    world.add_collider(&ColliderDef::new(BodyHandle::WORLD, Shape::plane()))?;
    let frame = MassProperties::from_mass(&Shape::cuboid([0.06, 0.14, 0.2]), 1.0)?;
    let frame = world.add_body(&BodyDef::dynamic(frame).position([0.0, 0.0, 0.15]))?;
    let mut add_wheel = |y: f32| {
        let (tyre, hub) = (Shape::sphere(RADIUS), [0.0, y, RADIUS]);
        let wheel = BodyDef::dynamic(MassProperties::from_mass(&tyre, 0.1)?).position(hub);
        let wheel = world.add_body(&wheel)?;
        world.add_collider(&ColliderDef::new(wheel, tyre))?;
        Ok::<_, kinelet::Error>(world.add_joint(&JointDef::hinge(
            frame,
            wheel,
            hub,
            Vector3::y(),
        ))?)
    };
    let axles = [add_wheel(0.12)?, add_wheel(-0.12)?];
    (0..10).try_for_each(|_| world.step(STEP).map(drop))?;

    // Of its eight coordinates, the floor leaves three free: the pitch and the two wheels.
    let [left, right] = axles.map(Joint);
    let ([x, y, z], [roll, pitch, yaw]) =
        ([0, 1, 2].map(|i| Translation(frame, i)), [0, 1, 2].map(|i| Rotation(frame, i)));
    let coordinates = [pitch, left, right, x, y, z, roll, yaw];
    let inputs = [left, right].map(ControlInput::Force);
    let mut memory = [Word::UNINIT; Linearization::<f32, 16, 2>::words(&CAPACITY, StateSize::ZERO)];
    let definition = LinearizationDef::new(STEP, &coordinates, &inputs).perturbation(1e-3);
    let whole = world.linearize::<16, 2>(&definition, &mut memory)?;
    let mut memory = [Word::UNINIT; ReducedModel::<f32>::words(16, 2, 8, 3)];
    let model = ReducedModel::new(whole.a(), whole.b(), 8, &[0, 1, 2], &mut memory)?;
    let a = SMatrix::<f32, 6, 6>::from_fn(|i, j| model.a().get(i, j));
    let b = SMatrix::<f32, 6, 2>::from_fn(|i, j| model.b().get(i, j));

    let q = MatrixView::diagonal(&[50.0, 0.05, 0.05, 0.1, 0.002, 0.002]);
    let definition = MpcDef::new(&a, &b, q, MatrixView::diagonal(&[100.0; 2]), 12);
    let mut memory = [Word::UNINIT; Mpc::<f32>::words(MpcSize::new(6, 2, 12))];
    let mut mpc =
        Mpc::new(&definition.input_bounds(&[-MAX_TORQUE; 2], &[MAX_TORQUE; 2]), &mut memory)?;
    let settings = AhrsSettings { sample_rate: 200.0, gain: 0.1, ..AhrsSettings::default() };
    let mut attitude = Ahrs::with_settings(settings);
    attitude.skip_startup();

    let mut rng = fastrand::Rng::with_seed(1);
    let mut noise = |size: f32| Vector3::from_fn(|_, _| size * (2.0 * rng.f32() - 1.0));
    let mut late = [(Vector3::zeros(), Vector3::z(), [[0.0; 2]; 2]); DELAY + 1];
    let (mut sent, mut saturated, mut tilt) = ([Vector2::zeros(); DELAY], 0, 0.0);
    for tick in 0..1000 {
        // The firmware's tick. The model carries the late state through the torques sent since.
        let (gyroscope, accelerometer, [[left, left_rate], [right, right_rate]]) = late[0];
        let degrees = gyroscope.map(f32::to_degrees);
        attitude.update_no_magnetometer(<[f32; 3]>::from(degrees), <[f32; 3]>::from(accelerometer));
        let pitch = atan2(-attitude.gravity().x, attitude.gravity().z);
        let then = Vector6::new(pitch, left, right, gyroscope.y, left_rate, right_rate);
        let now = sent.iter().fold(then, |state, torques| a * state + b * torques);
        assert_eq!(mpc.solve(now.as_slice())?.status(), QpStatus::Optimal);
        sent.rotate_left(1);
        sent[DELAY - 1] = Vector2::from_column_slice(mpc.input());
        saturated += u32::from(abs(mpc.input()[0]) == MAX_TORQUE);

        // The simulated machine, which is shoved once.
        for (axle, &torque) in axles.iter().zip(mpc.input()) {
            world.joint_mut(*axle)?.set_force(torque)?;
        }
        let shove = if (100..110).contains(&tick) { 6.0 } else { 0.0 };
        world.body_mut(frame)?.apply_force([shove, 0.0, 0.0])?;
        let before = world.body(frame)?.velocity().linear;
        world.step(STEP)?;
        let (body, joints) = (world.body(frame)?, [world.joint(axles[0])?, world.joint(axles[1])?]);
        let (back, velocity) = (body.pose().rotation.inverse(), body.velocity());
        let felt = (velocity.linear - before) / (STEP.seconds::<f32>() * 9.81) + Vector3::z();
        let encoders = joints.map(|joint| [joint.position(), joint.velocity()]);
        late.rotate_left(1);
        late[DELAY] = (back * velocity.angular + noise(0.02), back * felt + noise(0.05), encoders);
        tilt = if tick < 800 { 0.0 } else { max(tilt, abs((back * Vector3::z()).x)) };
    }
    let travel = world.body(frame)?.pose().position.x;
    println!("after a shove, {saturated} ticks were at the torque limit");
    println!("in the fifth second it stands within {tilt:.4} rad, {travel:.3} m from its start");
    assert!(saturated > 0 && tilt < 0.01 && abs(travel) < 0.02);
    Ok(())
}
