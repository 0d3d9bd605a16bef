//! Shares a quadruped's weight among its feet by QP, on a slippery floor, as it is pushed and then
//! lifts a foot. The legs are massless; `Controller::foot_forces` gives a real leg's torques.

use kinelet::math::nalgebra::{SMatrix, Vector6};
use kinelet::math::{Vector3, abs, max, norm, rotation};
use kinelet::shape::{MassProperties, Shape};
use kinelet::solver::qp::{Qp, QpSize, QpStatus};
use kinelet::state::{Time, Word};
use kinelet::world::{BodyDef, Capacity, World};

const CAPACITY: Capacity = Capacity::new().bodies(1);
const SIZE: QpSize = QpSize::new(12, 16);
const FEET: [[f32; 3]; 4] =
    [[0.2, 0.15, 0.0], [0.2, -0.15, 0.0], [-0.2, 0.15, 0.0], [-0.2, -0.15, 0.0]];
/// In kg, and the coefficient of friction.
const MASS: f32 = 12.0;
const FRICTION: f32 = 0.3;

pub(crate) fn run() -> Result<(), kinelet::Error> {
    let mut memory = [Word::UNINIT; CAPACITY.words::<f32>()];
    let mut world = World::<f32>::new(&mut memory, CAPACITY)?;
    let trunk = MassProperties::from_mass(&Shape::cuboid([0.4, 0.2, 0.1]), MASS)?;
    let trunk = world.add_body(&BodyDef::dynamic(trunk).position([0.0, 0.0, 0.25]))?;

    // The variables are the floor's force on each foot. Four rows keep one in a pyramid that fits
    // within the cone of friction.
    let slope = FRICTION * core::f32::consts::FRAC_1_SQRT_2;
    let sides = [[1.0, 0.0, slope], [-1.0, 0.0, slope], [0.0, 1.0, slope], [0.0, -1.0, slope]];
    let pyramids =
        SMatrix::<f32, 16, 12>::from_fn(|i, j| f32::from(i / 4 == j / 3) * sides[i % 4][j % 3]);
    let mut memory = [Word::UNINIT; Qp::<f32>::words(SIZE)];
    let mut qp = Qp::<f32>::new(SIZE, &mut memory)?;
    qp.set_row_bounds(&[0.0; 16], &[f32::INFINITY; 16])?;

    // It leans away from the first foot before lifting it.
    let (goal, mut most_used) = (Vector3::new(-0.04, -0.03, 0.25), 0.0);
    for tick in 0..500 {
        // The firmware's tick: the wrench that would bring the trunk back, and the nearest to it.
        let (pose, velocity) = (world.body(trunk)?.pose(), world.body(trunk)?.velocity());
        let force =
            ((goal - pose.position) * 100.0 - velocity.linear * 20.0 + Vector3::z() * 9.81) * MASS;
        let torque = -rotation::to_vector(&pose.rotation) * 60.0 - velocity.angular * 5.0;
        let levers = FEET.map(|foot| Vector3::from(foot) - pose.position);
        // Staying level matters more than staying put, so a torque counts tenfold.
        let stack = |f: Vector3<f32>, t: Vector3<f32>| {
            Vector6::from_iterator(f.iter().chain(&(t * 10.0)).copied())
        };
        let wrenches = SMatrix::<f32, 6, 12>::from_fn(|i, j| {
            let unit = Vector3::ith(j % 3, 1.0);
            stack(unit, levers[j / 3].cross(&unit))[i]
        });
        qp.set_matrices(&(wrenches.tr_mul(&wrenches) + SMatrix::identity() * 1e-3), &pyramids)?;
        let mut upper = [150.0; 12];
        upper[2] = if tick < 300 { 150.0 } else { 0.0 };
        qp.set_bounds(&[-150.0; 12], &upper)?;
        let report = qp.solve((-wrenches.tr_mul(&stack(force, torque))).as_slice())?;
        assert_eq!(report.status(), QpStatus::Optimal);

        // The simulated trunk.
        let mut body = world.body_mut(trunk)?;
        for (force, lever) in qp.solution().chunks(3).map(Vector3::from_column_slice).zip(levers) {
            body.apply_force(force)?;
            body.apply_torque(lever.cross(&force))?;
            most_used =
                max(most_used, norm(&Vector3::new(force.x, force.y, 0.0)) / max(force.z, 0.1));
        }
        body.apply_force([0.0, if (100..120).contains(&tick) { 40.0 } else { 0.0 }, 0.0])?;
        world.step(Time::from_millis(4))?;
    }
    let weights = [2, 5, 8, 11].map(|index| qp.solution()[index]);
    println!("on three feet, they bear {weights:.1?} N");
    println!("no foot needed a friction coefficient over {most_used:.3}");
    assert!(abs(weights.iter().sum::<f32>() - MASS * 9.81) < 0.1 && abs(weights[0]) < 1e-3);
    assert!(norm(&(world.body(trunk)?.pose().position - goal)) < 1e-3);
    assert!(most_used > slope && most_used < FRICTION + 1e-3);
    Ok(())
}
