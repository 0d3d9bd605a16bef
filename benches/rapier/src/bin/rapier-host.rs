//! Rapier's cases for the timer. Usage: `rapier-host PLAN.json...`

use bench_engine::{Case, Errors, serve, timed};
use bench_rapier::{Plan, STEP, Scene, Setting};
use rapier3d::parry::query::contact;
use rapier3d::prelude::*;
use std::{env, fs};

/// Shapes that are lower than this are feet, m.
const FOOT_HEIGHT: f32 = 0.12;
/// The gyroscope's rate, rad/s, and where the double four-bar's first crank ends, m. Their sources are in
/// xtask/src/accuracy.rs.
const PRECESSION: f32 = 0.613125;
const TIP: Vector = Vector::new(0.328457, 0.0, 0.944519);

fn main() {
    let read =
        |path: String| Plan::parse(&path, &fs::read(&path).expect("a file")).expect("a plan");
    let plans = Vec::from_iter(env::args().skip(1).map(read));
    let mut cases = Vec::new();
    for plan in &plans {
        for (index, setting) in Setting::all(plan).into_iter().enumerate() {
            let case = Case::new(&plan.name, &setting.name(plan), plan.steps.into(), move || {
                let mut scene = Scene::new(plan, setting);
                timed(|| (0..plan.steps).for_each(|_| scene.step()))
            });
            let case = case.with("version", rapier3d::VERSION).with("precision", "f32");
            let judge = move || accuracy(Scene::new(plan, setting), plan.steps);
            cases.push(case.with("setting", index).setting(setting.work(), judge));
        }
    }
    serve(cases);
}

/// What is known of a scene at one time.
struct Observation {
    energy: f32,
    /// The angular momentum about the bodies' own centres.
    spin: Vector,
    momentum: Vector,
    gap: f32,
    penetration: f32,
    /// Of each collider.
    places: Vec<Vector>,
    hand_impulse: [f64; 3],
}

/// Every figure that any scene has. The report takes those that the scene's targets bound.
fn accuracy(mut scene: Scene, steps: u32) -> Option<Errors> {
    let mut log = vec![observe(&scene)];
    for _ in 0..steps {
        scene.step();
        log.push((!scene.has_diverged()).then(|| observe(&scene))?);
    }
    let (first, last) = (&log[0], &log[log.len() - 1]);
    let most = |figure: &dyn Fn(&Observation) -> f32| log.iter().map(figure).fold(0.0, f32::max);
    let energy_error = most(&|now| (now.energy - first.energy).abs());
    let spin_error = most(&|now| now.spin.distance(first.spin));
    let moved = first.places.last().zip(last.places.last()).map_or(0.0, |(a, b)| a.distance(*b));

    // Over the last second, contact gave whatever momentum gravity and the hand did not.
    let late = &log[log.len() - 1001..];
    let from_hand = [0, 1, 2].map(|k| (last.hand_impulse[k] - late[0].hand_impulse[k]) as f32);
    let force = last.momentum - late[0].momentum - Vector::from(from_hand);
    let mass: f32 = scene.bodies[1..].iter().map(|&body| scene.world.bodies[body].mass()).sum();
    let travels = late.iter().flat_map(|now| now.places.iter().zip(&late[0].places));
    let slips = travels.filter(|it| it.1.z < FOOT_HEIGHT).map(|(a, b)| (a - b).truncate().length());

    let leading = &scene.world.bodies[scene.bodies[1]];
    let yaw = 2.0 * leading.rotation().z.atan2(leading.rotation().w);
    Some(vec![
        ("max_energy_error", energy_error),
        ("max_relative_energy_error", energy_error / first.energy),
        ("max_relative_angular_momentum_error", spin_error / first.spin.length()),
        ("max_gap", most(&|now| now.gap)),
        ("max_penetration", most(&|now| now.penetration)),
        ("top_moved", moved),
        ("normal_force_error", (force.z / 2.0 - 1.0).abs()),
        ("friction_force_error", (force.x + 1.0).abs()),
        ("weight_error", (force.z / (mass * scene.world.gravity.z)).abs()),
        ("slip", slips.fold(0.0, f32::max)),
        ("precession_error", (yaw / (steps as f32 * STEP * PRECESSION) - 1.0).abs()),
        ("tip_error", TIP.distance(2.0 * leading.translation())),
    ])
}

fn observe(scene: &Scene) -> Observation {
    let world = &scene.world;
    let (mut energy, mut spin, mut momentum) = (0.0, Vector::ZERO, Vector::ZERO);
    for body in scene.bodies[1..].iter().map(|&body| &world.bodies[body]) {
        let properties = &body.mass_properties().local_mprops;
        let principal = *body.rotation() * properties.principal_inertia_local_frame;
        let rate = principal.conjugate() * body.angvel();
        let own_spin = properties.principal_inertia() * rate;
        let center = *body.position() * properties.local_com;
        let per_kilogram = 0.5 * body.linvel().length_squared() - world.gravity.dot(center);
        energy += body.mass() * per_kilogram + 0.5 * own_spin.dot(rate);
        spin += principal * own_spin;
        momentum += body.linvel() * body.mass();
    }
    let place = |(body, point): (RigidBodyHandle, Vector)| *world.bodies[body].position() * point;
    let gaps = scene.anchors.iter().map(|&[a, b]| place(a).distance(place(b)));
    // Rapier's own contacts may be several steps old, so each pair's depth is found afresh.
    let pairs = world.contact_pairs().filter(|pair| pair.has_any_active_contact());
    let depths = pairs.filter_map(|pair| {
        let [a, b] = [pair.collider1, pair.collider2].map(|it| &world.colliders[it]);
        let found = contact(a.position(), a.shape(), b.position(), b.shape(), 0.0);
        found.expect("a supported pair").map(|contact| -contact.dist)
    });
    Observation {
        energy,
        spin,
        momentum,
        gap: gaps.fold(0.0, f32::max),
        penetration: depths.fold(0.0, f32::max),
        places: world.colliders.iter().map(|(_, collider)| collider.translation()).collect(),
        hand_impulse: scene.hand.as_ref().map_or([0.0; 3], |hand| hand.impulse),
    }
}
