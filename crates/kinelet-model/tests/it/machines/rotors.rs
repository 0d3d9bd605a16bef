//! Gyroscopes, wheels and gimbals.

use super::*;

/// A disc of 0.2 kg and 40 mm, on a level axle 50 mm from its pivot, in steady precession. Returns the
/// disc and that rate, `m g l / (I ω)`.
fn precessing_disc(spin: f64) -> (Table, f64) {
    let (mass, arm, polar) = (0.2, 0.05, 0.2 * 0.04 * 0.04 / 2.0);
    let (rate, across) = (mass * G * arm / (polar * spin), polar / 2.0 + mass * 1e-4 / 12.0);
    let disc = lump("disc", mass, [polar, across, across]).at(arm * X);
    (disc.moving(rate * arm * Y).spinning(spin * X + rate * Z), rate)
}

fn gimbal(spin: f64) -> (Machine, f64) {
    let (disc, rate) = precessing_disc(spin);
    let ring = |name| lump(name, 0.03, [2e-5; 3]).spinning(rate * Z);
    let machine = Machine::lasting(2.0)
        .body(ring("outer"))
        .body(ring("inner"))
        .body(disc)
        .joint(hinge("yaw", ["world", "outer"], ORIGIN, Z))
        .joint(hinge("pitch", ["outer", "inner"], ORIGIN, Y))
        .joint(hinge("spin", ["inner", "disc"], 0.05 * X, X));
    (machine, rate)
}

#[test]
fn a_gimballed_gyroscope_precesses_and_stays_level() {
    for spin in [200.0, 500.0, 1000.0, -3000.0] {
        let (machine, rate) = gimbal(spin);
        for (run, owner) in [(machine.run(), ""), (machine.into_robot(&[]).run(), "r/")] {
            assert_relative(run.last(&format!("{owner}yaw.q")), 2.0 * rate, 1e-3);
            assert_at_most(largest(&run[&format!("{owner}pitch.q")]), 1e-3);
        }
    }
}

#[test]
fn a_gyroscope_on_a_ball_joint_precesses_and_stays_level() {
    for spin in [200.0, 1000.0] {
        let (disc, rate) = precessing_disc(spin);
        let pivot = ball_joint("pivot", ["world", "disc"], ORIGIN);
        let run = Machine::lasting(2.0).body(disc).joint(pivot).run();
        assert_relative(swept(&run.vectors("disc.")), 2.0 * rate, 0.01);
        assert_at_most(largest(&run["disc.z"]) / 0.05, 0.01);
    }
}

#[test]
fn a_body_with_a_fast_rotor_nutates_undamped_at_its_momentum_over_its_inertia() {
    // A two-bladed propeller, whose moments across the shaft differ, and a reaction wheel.
    for (spin, moments) in [(2000.0, [1e-6, 2e-5, 2.1e-5]), (600.0, [1.1e-5, 1.1e-5, 2e-5])] {
        let run = Machine::lasting(2.0)
            .weightless()
            .body(lump("hull", 1.3, [2e-3; 3]).spinning(0.2 * X))
            .body(lump("rotor", 0.06, moments).spinning(0.2 * X + spin * Z))
            .joint(hinge("shaft", ["hull", "rotor"], ORIGIN, Z))
            .run();
        let states = run.rotations("hull").into_iter().zip(run.vectors("hull.w"));
        let own = Vec::from_iter(states.map(|(rotation, spin)| rotation.inverse() * spin));
        let across = 2e-3 + (moments[0] + moments[1]) / 2.0;
        assert_relative(swept(&own) / 2.0, moments[2] * spin / across, 0.01);
        assert_relative(own.last().unwrap().xy().norm(), 0.2, 0.01);
    }
}

#[test]
fn crossed_hinges_with_no_forces_keep_their_energy() {
    for rate in [15.0, 40.0] {
        let spin = rate * (Y + Z);
        let arm = lump("arm", 1.0, [0.001, 0.01, 0.01]).at(0.2 * X);
        let machine = Machine::lasting(3.0)
            .weightless()
            .body(lump("yoke", 0.5, [0.002; 3]).spinning(rate * Z))
            .body(arm.spinning(spin).moving(spin.cross(&(0.2 * X))))
            .joint(hinge("pan", ["world", "yoke"], ORIGIN, Z))
            .joint(hinge("tilt", ["yoke", "arm"], ORIGIN, Y));
        for (run, owner) in [(machine.run(), ""), (machine.into_robot(&[]).run(), "r/")] {
            let [pan, tilt, angle] =
                ["pan.v", "tilt.v", "tilt.q"].map(|name| &run[&format!("{owner}{name}")]);
            // The mass matrix is diagonal, and the arm has 0.05 kg·m² across itself at the hinges.
            let energy = Vec::from_iter((0..pan.len()).map(|k| {
                let about_z =
                    0.002 + 0.05 * angle[k].cos().powi(2) + 0.001 * angle[k].sin().powi(2);
                (about_z * pan[k].powi(2) + 0.05 * tilt[k].powi(2)) / 2.0
            }));
            assert_relative(mean(tail(&energy, 500)), 0.051 * rate * rate, 0.02);
        }
    }
}
