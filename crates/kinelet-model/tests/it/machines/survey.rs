//! Seeded random grasps, stacks and piles, whose masses differ by up to a thousand times. Nothing may
//! be lost that statics holds, and at rest no overlap may exceed a thousandth of the smaller body.
//!
//! `KINELET_SEEDS` is a count of seeds to try, or `FIRST..END`.

use super::grasping::{Grasp, pinch, slip};
use super::solid::Solid;
use super::*;

/// The most overlap at rest, as a share of the smaller body's least width.
const OVERLAP: f64 = 1e-3;

struct Dice(fastrand::Rng);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    /// Even in its logarithm.
    fn scale(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// From 1 to 1,000, and as often at one of those ends as between them.
    fn ratio(&mut self) -> f64 {
        self.scale(10_f64.powf(-1.5), 10_f64.powf(4.5)).clamp(1.0, 1000.0)
    }

    /// One of the first `kinds` of box, cylinder, sphere and capsule, from half of `size` to all of it.
    fn solid(&mut self, kinds: u8, size: f64) -> Solid {
        let [a, b, c] = [(); 3].map(|()| size * self.between(0.5, 1.0));
        match self.0.u8(..kinds) {
            0 => Solid::Box([a, b, c]),
            1 => Solid::Cylinder(a / 2.0, b),
            2 => Solid::Sphere(a / 2.0),
            _ => Solid::Capsule(a / 3.0, b / 2.0),
        }
    }
}

/// Passes if the first value is at most the second.
fn check(what: &str, found: f64, most: f64) -> Result<(), String> {
    if found <= most { Ok(()) } else { Err(format!("{what} is {found:.3e}, over {most:.3e}")) }
}

/// Runs `trial` on each seed. Lists all that fail, and prints the scene of the first.
fn survey(usual: u64, trial: fn(&mut Dice) -> (Machine, Result<(), String>)) {
    let seeds = std::env::var("KINELET_SEEDS").unwrap_or(usual.to_string());
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    let [first, end] = [first, end].map(|it| it.parse().expect("a count, or FIRST..END"));
    let mut failures = Vec::new();
    for seed in first..end {
        if let (machine, Err(failure)) = trial(&mut Dice(fastrand::Rng::with_seed(seed))) {
            if failures.is_empty() {
                println!("# seed {seed}\n{machine}");
            }
            failures.push(format!("seed {seed}: {failure}"));
        }
    }
    assert!(failures.is_empty(), "{} of {}:\n{}", failures.len(), end - first, failures.join("\n"));
}

/// Runs a machine until `is_done`, and judges it if nothing went wrong on the way. The share
/// `unconverged` of its steps may report that.
fn judge(
    machine: Machine,
    unconverged: f64,
    is_done: &dyn Fn(&Record) -> bool,
    verdict: &dyn Fn(&Record) -> Result<(), String>,
) -> (Machine, Result<(), String>) {
    let run = Record::of(&machine.scene(), machine.to_string(), is_done);
    let result = verdict(&run);
    (
        machine,
        match (run.trouble_beyond(unconverged), result) {
            (Some(trouble), Err(failure)) => Err(format!("{trouble}; {failure}")),
            (Some(trouble), Ok(())) => Err(trouble),
            (None, result) => result,
        },
    )
}

/// The highest speed of any point of `body0`, `body1` and so on in the last two steps, near enough.
fn agitation(run: &Record, solids: &[Solid]) -> f64 {
    largest(solids.iter().enumerate().flat_map(|(k, solid)| {
        let columns = [("v", 1.0), ("w", solid.size())].into_iter();
        columns.flat_map(move |(stem, reach)| {
            ["x", "y", "z"]
                .map(|axis| reach * largest(tail(&run[&format!("body{k}.{stem}{axis}")], 2)))
        })
    }))
}

/// Checks the overlaps at the end, as the contacts give them and as geometry does. Each wall is its
/// outward normal and its distance from the origin.
fn check_overlaps(run: &Record, solids: &[Solid], walls: &[(Vector, f64)]) -> Result<(), String> {
    let poses = Vec::from_iter((0..solids.len()).map(|k| {
        (run.last_vector(&format!("body{k}.")), *run.rotations(&format!("body{k}")).last().unwrap())
    }));
    // A spiral that covers the sphere evenly.
    let directions = (0..300).map(|k| {
        let (z, angle) =
            ((f64::from(k) + 0.5) / 150.0 - 1.0, f64::from(k) * PI * (3.0 - 5_f64.sqrt()));
        (1.0 - z * z).sqrt() * Vector::new(angle.cos(), angle.sin(), 0.0) + z * Z
    });
    for (k, (solid, (position, rotation))) in solids.iter().zip(&poses).enumerate() {
        let furthest =
            |toward: Vector| position + rotation * solid.support(rotation.inverse() * toward);
        let most = OVERLAP * solid.size();
        check(&format!("the depth of body{k}"), run.last(&format!("body{k}.depth")), most)?;
        for &(normal, distance) in walls {
            check(&format!("body{k} in a wall"), furthest(normal).dot(&normal) - distance, most)?;
        }
        for other in (0..solids.len()).filter(|&other| other != k) {
            let (center, turn) = poses[other];
            let depth =
                |toward| solids[other].depth_of(turn.inverse() * (furthest(toward) - center));
            let deepest = directions.clone().map(depth).fold(0.0, f64::max);
            check(
                &format!("body{k} in body{other}"),
                deepest,
                most.min(OVERLAP * solids[other].size()),
            )?;
        }
    }
    Ok(())
}

#[test]
fn random_grasps_lift_their_parts() {
    survey(60, |dice| {
        let size = dice.scale(0.01, 0.15);
        let (part, mass) = (dice.solid(4, size), size.powi(3) * dice.scale(100.0, 5000.0));
        let finger_mass = if dice.0.bool() { mass * dice.ratio() } else { mass / dice.ratio() };
        let (friction, safety) = (dice.between(0.2, 1.2), dice.scale(1.3, 300.0));
        // Slow enough that the part slips by at most a twentieth of its size.
        let lift =
            (0.1 * part.size() * (safety - 1.0) * G).sqrt().min(0.3) * dice.between(0.3, 1.0);
        let (force, yaw) = (safety * mass * G / (2.0 * friction), dice.between(0.0, TAU));
        let grasp = Grasp { part, mass, finger_mass, force, friction, lift, gap: 0.0, yaw };
        judge(grasp.machine(), 0.0, &|_| false, &|run| {
            // When within the first step the palm starts is not defined.
            let allowed = lift * STEP + 0.01 * part.size();
            check("the error in the slip", (slip(run) - grasp.expected_slip()).abs(), allowed)?;
            check("the speed of slipping", (run.last("part.vz") - lift).abs(), 1e-4)?;
            check("the depth", run.last("part.depth"), OVERLAP * part.size().min(0.01))?;
            check("the pinch", pinch(run, 0.0), 2.0 * OVERLAP * part.size())
        })
    });
}

#[test]
fn random_stacks_stand() {
    survey(30, |dice| {
        let size = dice.scale(0.02, 0.5);
        let solids = Vec::from_iter((0..dice.0.u8(2..=6)).map(|_| dice.solid(2, size)));
        // Half of the stacks start in touch. In the rest, each body drops a little.
        let gap = if dice.0.bool() { 0.0 } else { 0.002 * size };
        let (mut machine, mut top) = (Machine::lasting(1.0).body(floor(0.5)), 0.0);
        let mut seats = Vec::new();
        for (k, shape) in solids.iter().enumerate() {
            // Every centre is within 0.085 `size` of the axis, and every face covers twice that.
            let [x, y] = [(); 2].map(|()| dice.between(-0.06, 0.06) * size);
            let half_height = shape.support(Z).z;
            seats.push(Vector::new(x, y, top + half_height));
            top += 2.0 * half_height;
            let body =
                solid(&format!("body{k}"), shape.shape(), 20.0 * size.powi(3) * dice.ratio())
                    .at(seats[k] + gap * (k + 1) as f64 * Z)
                    .with("rpy", dice.between(0.0, TAU) * Z);
            machine = machine.body(body.with("friction", dice.between(0.2, 1.0)));
        }
        judge(machine, 0.0, &|_| false, &|run| {
            for (k, seat) in seats.iter().enumerate() {
                let shift = (run.last_vector(&format!("body{k}.")) - seat).norm();
                check(&format!("the shift of body{k}"), shift, 0.01 * size)?;
            }
            check("the speed at the end", agitation(run, &solids), 1e-3 * size)?;
            check_overlaps(run, &solids, &[(-Z, 0.0)])
        })
    });
}

#[test]
fn random_piles_come_to_rest_in_their_bins() {
    survey(12, |dice| {
        let size = dice.scale(0.03, 0.2);
        let solids = Vec::from_iter((0..dice.0.u8(3..=6)).map(|_| dice.solid(4, size)));
        let walls = [(-Z, 0.0), (X, size), (-X, size), (Y, size), (-Y, size)];
        let mut machine = Machine::lasting(8.0).with("max_contacts", 200.0).body(floor(0.5));
        for (k, &(normal, distance)) in walls.iter().enumerate().skip(1) {
            let wall = fixed(&format!("wall{k}"), Table::of("kind", "plane")).at(distance * normal);
            machine = machine.body(wall.with("rpy", FRAC_PI_2 * normal.cross(&Z)));
        }
        for (k, shape) in solids.iter().enumerate() {
            // No shape reaches 0.87 `size` from its centre, so they start apart.
            let [x, y] = [(); 2].map(|()| dice.between(-0.13, 0.13) * size);
            let body =
                solid(&format!("body{k}"), shape.shape(), 20.0 * size.powi(3) * dice.ratio())
                    .at([x, y, (0.87 + 1.74 * k as f64) * size])
                    .with("rpy", [(); 3].map(|()| dice.between(0.0, TAU)))
                    .with("friction", dice.between(0.2, 1.0));
            // Round things would otherwise roll and spin for ever.
            machine = machine.body(
                body.with("rolling_friction", 0.01 * size).with("spinning_friction", 0.01 * size),
            );
        }
        let at_rest = 1e-3 * size;
        // Where bodies land in a wedge, Coulomb friction may have no solution, or many.
        judge(machine, 0.05, &|run| agitation(run, &solids) <= at_rest, &|run| {
            let energy = run.energy();
            check("the gain in energy", largest(&energy) / energy[0] - 1.0, 0.01)?;
            check("the speed at the end", agitation(run, &solids), at_rest)?;
            check_overlaps(run, &solids, &walls)
        })
    });
}
