//! Runs a driven four-bar, a gear pair and a resting box in `f32`, for `KINELET_STEPS` steps of 1 ms
//! (by default 1e8, which is 28 hours). Fails if any error in the last minute is over twice what it
//! was in the first.
#![allow(clippy::disallowed_methods, reason = "errors are judged in f64, by other code")]

use std::error::Error;
use std::f64::consts::TAU;
use std::process::ExitCode;

use kinelet_math::{Pose, Vector3, rotation};
use kinelet_shape::{MassProperties, Shape};
use kinelet_state::{Time, Word};
use kinelet_world::*;

type Result<U> = std::result::Result<U, Box<dyn Error>>;
type Plant = World<'static, f32>;

const GROUND: BodyHandle = BodyHandle::WORLD;
const MINUTE: u64 = 60_000;
/// The steps of starting up, which are left out so that they do not flatter the rest.
const START: u64 = 1_000;
/// The spacing of `f32` numbers just under 1. A position here cannot show a smaller error, and may
/// read as exactly right in the first minute.
const RESOLUTION: f64 = f32::EPSILON as f64 / 2.0;

fn main() -> Result<ExitCode> {
    let steps = std::env::var("KINELET_STEPS").map_or(Ok(1e8), |text| text.parse::<f64>());
    let steps = steps.ok().filter(|&steps| steps >= 2.0 * MINUTE as f64);
    let steps = steps.ok_or("the steps must be a number, and at least 120000")? as u64;
    println!(
        "{:<36}{:>14}{:>14}{:>14}",
        format!("{steps} steps"),
        "first minute",
        "between",
        "last minute"
    );
    let held = [four_bar(steps)?, gear_pair(steps)?, resting_box(steps)?];
    Ok(if held == [true; 3] { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Steps `world`, and prints the largest of each error. Between the two minutes they are sampled.
fn soak<const N: usize>(
    world: &mut Plant,
    steps: u64,
    names: [&str; N],
    errors: impl Fn(&Plant) -> Result<[f64; N]>,
) -> Result<bool> {
    let mut worst = [[0.0; 3]; N];
    for step in 0..steps {
        world.step(Time::from_millis(1)).map_err(|fault| format!("step {step}: {fault}"))?;
        let period = usize::from(step >= MINUTE) + usize::from(step >= steps - MINUTE);
        if step >= START && (period != 1 || step % 101 == 0) {
            for (worst, error) in worst.iter_mut().zip(errors(world)?) {
                worst[period] = std::cmp::max_by(worst[period], error.abs(), f64::total_cmp);
            }
        }
    }
    let mut held = true;
    for (name, [first, between, last]) in names.into_iter().zip(worst) {
        let holds = last <= 2.0 * first.max(RESOLUTION);
        let verdict = if holds { "" } else { "  FAILED" };
        println!("{name:<36}{first:>14.1e}{between:>14.1e}{last:>14.1e}{verdict}");
        held &= holds;
    }
    Ok(held)
}

fn world() -> Result<Plant> {
    let capacity = Capacity::new().bodies(3).joints(4).colliders(2);
    Ok(World::new(vec![Word::UNINIT; capacity.words::<f32>()].leak(), capacity)?)
}

/// A point of a plane that is askew to every axis, so that no rounding error cancels by symmetry.
fn askew([x, y, z]: [f64; 3]) -> Vector3<f32> {
    (rotation::from_vector(&Vector3::new(0.7, -1.1, 0.4)) * Vector3::new(x, y, z)).cast()
}

fn angle(world: &Plant, hinge: JointHandle) -> Result<f64> {
    let coordinate = world.joint(hinge)?.coordinate();
    Ok(coordinate.turns() as f64 * TAU + f64::from(coordinate.rest()))
}

fn widest_gap(world: &Plant) -> f64 {
    world.joints().map(|(_, joint)| f64::from(joint.gap())).fold(0.0, f64::max)
}

/// How far any body's quaternion is from unit length.
fn stretch(world: &Plant) -> f64 {
    let lengths = world.bodies().map(|(_, body)| body.pose().rotation.coords.cast::<f64>().norm());
    lengths.map(|length| (length - 1.0).abs()).fold(0.0, f64::max)
}

fn four_bar(steps: u64) -> Result<bool> {
    const SPEED: f32 = 6.0;
    let points = [[0.0, 0.0, 0.0], [0.1, 0.0, 0.0], [0.3, 0.25, 0.0], [0.4, 0.0, 0.0]].map(askew);
    let (mut world, axis) = (world()?, askew([0.0, 0.0, 1.0]));
    let mass = MassProperties::from_moments(0.25, [1e-3, 2e-3, 2.5e-3])?;
    let (mut last, mut hinges) = (GROUND, Vec::new());
    for ends in points.windows(2) {
        let link = world.add_body(&BodyDef::dynamic(mass).position((ends[0] + ends[1]) / 2.0))?;
        hinges.push(world.add_joint(&JointDef::hinge(last, link, ends[0], axis))?);
        last = link;
    }
    let (crank, rocker) =
        (hinges[0], world.add_joint(&JointDef::hinge(GROUND, last, points[3], axis))?);
    world.joint_mut(crank)?.set_motor(Motor::velocity(SPEED, 50.0))?;
    // The rocker's direction, by the law of cosines in the triangle that it makes with the coupler.
    let geometry = |crank: f64| {
        let (x, y) = (0.4 - 0.1 * crank.cos(), 0.1 * crank.sin());
        let (coupler, rocker, diagonal) = (0.2_f64.hypot(0.25), 0.1_f64.hypot(0.25), x.hypot(y));
        let cosine =
            (rocker.powi(2) + diagonal.powi(2) - coupler.powi(2)) / (2.0 * rocker * diagonal);
        -y.atan2(x) - cosine.acos()
    };
    let names = [
        "four-bar: gap, m",
        "  rocker's angle, rad",
        "  crank's speed, rad/s",
        "  quaternion length",
    ];
    soak(&mut world, steps, names, |world| {
        let expected = geometry(angle(world, crank)?) - geometry(0.0);
        let speed = world.joint(crank)?.velocity() - SPEED;
        Ok([widest_gap(world), angle(world, rocker)? - expected, speed.into(), stretch(world)])
    })
}

fn gear_pair(steps: u64) -> Result<bool> {
    const SPEED: f32 = 100.0;
    let (mut world, axis) = (world()?, askew([0.0, 0.0, 1.0]));
    let mut shaft = |x: f64, mass: f32, moment: f32| -> Result<JointHandle> {
        let (center, mass) =
            (askew([x, 0.0, 0.0]), MassProperties::from_moments(mass, [moment; 3])?);
        let wheel = world.add_body(&BodyDef::dynamic(mass).position(center))?;
        Ok(world.add_joint(&JointDef::hinge(GROUND, wheel, center, axis).damping(1e-3))?)
    };
    let (pinion, wheel) = (shaft(0.0, 0.05, 1e-5)?, shaft(0.06, 0.3, 3e-4)?);
    world.add_joint(&JointDef::gear_teeth(pinion, wheel, -17, 43))?;
    world.joint_mut(pinion)?.set_motor(Motor::velocity(SPEED, 5.0))?;
    let names = [
        "gear pair: gap, m",
        "  wheel's phase, rad",
        "  pinion's speed, rad/s",
        "  quaternion length",
    ];
    soak(&mut world, steps, names, |world| {
        let phase = angle(world, wheel)? + angle(world, pinion)? * 17.0 / 43.0;
        let speed = world.joint(pinion)?.velocity() - SPEED;
        Ok([widest_gap(world), phase, speed.into(), stretch(world)])
    })
}

/// On a slope of 0.2 rad, where friction must hold it.
fn resting_box(steps: u64) -> Result<bool> {
    let (mut world, shape) = (world()?, Shape::cuboid([0.1, 0.08, 0.05]));
    let slope = Pose::new([0.3, -0.2, 0.5], rotation::from_rpy([0.12, 0.16, 0.5]));
    let (start, mass) =
        (slope * Pose::at([0.0, 0.0, 0.025]), MassProperties::from_mass(&shape, 1.0)?);
    let body = world.add_body(&BodyDef::dynamic(mass).pose(start))?;
    world.add_collider(&ColliderDef::new(GROUND, Shape::plane()).pose(slope))?;
    world.add_collider(&ColliderDef::new(body, shape))?;
    let names = ["resting box: drift, m", "  turn, rad", "  speed, m/s", "  depth, m"];
    soak(&mut world, steps, names, |world| {
        let (depth, body) = (world.contact_depth(body)?, world.body(body)?);
        let moved = start.inverse() * body.pose();
        let turn = rotation::to_vector(&moved.rotation);
        Ok([moved.position.norm(), turn.norm(), body.velocity().linear.norm(), depth]
            .map(f64::from))
    })
}
