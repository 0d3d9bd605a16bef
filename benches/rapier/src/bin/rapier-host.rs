//! Rapier's cases for the timer, each with its accuracy over the whole run.

use bench_engine::{Case, serve, timed};
use bench_rapier::{SCENES, SETTINGS, STEP, Scene};
use rapier3d::parry::query::contact;
use rapier3d::prelude::*;

fn main() {
    let mut cases = Vec::new();
    for (name, steps, build) in SCENES {
        for (engine, tune) in SETTINGS {
            let case = Case::new(name, engine, steps.into(), move || {
                let mut scene = Scene::new(build, tune);
                timed(|| (0..steps).for_each(|_| scene.step()))
            });
            let case = case.with("version", rapier3d::VERSION).with("precision", "f32");
            cases.push(case.accuracy(&accuracy(Scene::new(build, tune), steps)));
        }
    }
    serve(cases);
}

/// What is known of a scene at one time.
struct Observation {
    energy: f32,
    /// The angular momentum about the bodies' own centres.
    spin: Vector,
    gap: f32,
    penetration: f32,
    /// Of the last body.
    position: Vector,
    momentum: Vector,
    hand_force: Vector,
}

/// Every figure that any scene has. The report takes those that the scene's budget bounds.
fn accuracy(mut scene: Scene, steps: u32) -> Vec<(&'static str, f32)> {
    for &body in &scene.bodies {
        scene.world.bodies[body].recompute_mass_properties_from_colliders(&scene.world.colliders);
    }
    let mut log = vec![observe(&scene)];
    for _ in 0..steps {
        scene.step();
        log.push(observe(&scene));
    }
    let sound = scene.world.bodies.iter().all(|(_, body)| body.is_enabled());
    assert!(sound && log.iter().all(|now| now.energy.is_finite()), "Rapier diverged");

    let (first, last) = (&log[0], &log[log.len() - 1]);
    let most = |figure: &dyn Fn(&Observation) -> f32| log.iter().map(figure).fold(0.0, f32::max);
    let energy_error = most(&|now| (now.energy - first.energy).abs());
    let spin_error = most(&|now| now.spin.distance(first.spin));
    // Over the last second, contact gave whatever momentum the hand did not.
    let late = &log[log.len() - 1001..];
    let from_hand: Vector = late[1..].iter().map(|now| now.hand_force * STEP).sum();
    let force = last.momentum - late[0].momentum - from_hand;
    vec![
        ("max_energy_error", energy_error),
        ("max_relative_energy_error", energy_error / first.energy),
        ("max_relative_angular_momentum_error", spin_error / first.spin.length()),
        ("max_gap", most(&|now| now.gap)),
        ("max_penetration", most(&|now| now.penetration)),
        ("top_moved", last.position.distance(first.position)),
        ("normal_force_error", (force.z / 2.0 - 1.0).abs()),
        ("friction_force_error", (force.x + 1.0).abs()),
    ]
}

fn observe(scene: &Scene) -> Observation {
    let world = &scene.world;
    let (mut energy, mut spin) = (0.0, Vector::ZERO);
    for body in scene.bodies.iter().map(|&body| &world.bodies[body]) {
        let properties = &body.mass_properties().local_mprops;
        let principal = *body.rotation() * properties.principal_inertia_local_frame;
        let rate = principal.conjugate() * body.angvel();
        let own_spin = properties.principal_inertia() * rate;
        let per_kilogram =
            0.5 * body.linvel().length_squared() - world.gravity.dot(body.translation());
        energy += body.mass() * per_kilogram + 0.5 * own_spin.dot(rate);
        spin += principal * own_spin;
    }
    let place = |(body, point): (RigidBodyHandle, Vector)| *world.bodies[body].position() * point;
    let gaps = scene.joints.iter().map(|&[a, b]| place(a).distance(place(b)));
    // Each shape rests on the one before. Rapier's own contacts may be several steps old.
    let shapes = || world.colliders.iter().map(|(_, collider)| collider);
    let depths = shapes().zip(shapes().skip(1)).filter_map(|(a, b)| {
        let found = contact(a.position(), a.shape(), b.position(), b.shape(), 0.0);
        found.expect("a supported pair").map(|contact| -contact.dist)
    });
    let last = &world.bodies[*scene.bodies.last().expect("a body")];
    Observation {
        energy,
        spin,
        gap: gaps.fold(0.0, f32::max),
        penetration: depths.fold(0.0, f32::max),
        position: last.translation(),
        momentum: last.linvel() * last.mass(),
        hand_force: scene.hand.as_ref().map_or(Vector::ZERO, |hand| hand.force),
    }
}
