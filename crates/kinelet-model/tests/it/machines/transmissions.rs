//! Gears and shafts, against their reflected inertias.

use super::*;

/// Wheels with these moments, each geared down from the last by `reduction`. A constant torque brings
/// the first to `speed` in a second.
fn assert_train_reaches(speed: f64, moments: &[f64], reduction: f64) {
    let reflected: f64 = (0..).zip(moments).map(|(k, it)| it / reduction.powi(2 * k)).sum();
    let mut machine = Machine::lasting(1.0).weightless();
    for (k, &moment) in moments.iter().enumerate() {
        let (wheel, shaft, at) = (format!("wheel{k}"), format!("shaft{k}"), 0.05 * k as f64 * X);
        let torque = if k == 0 { reflected * speed } else { 0.0 };
        machine = machine
            .body(lump(&wheel, 10.0 * moment.sqrt(), [moment; 3]).at(at))
            .joint(hinge(&shaft, ["world", &wheel], at, Z).with("force", torque));
        if k > 0 {
            let shafts = [&*format!("shaft{}", k - 1), &shaft];
            machine = machine.joint(gear(&format!("mesh{k}"), shafts, 1.0 / reduction));
        }
    }
    let run = machine.run();
    for k in 0..moments.len() {
        assert_relative(run.last(&format!("shaft{k}.v")), speed / reduction.powi(k as i32), 1e-3);
    }
}

#[test]
fn a_geared_motor_reaches_10_000_rpm_and_more() {
    assert_train_reaches(10_000.0 * RPM, &[2e-6, 0.02], 100.0);
    assert_train_reaches(-40_000.0 * RPM, &[1e-7, 0.02], -300.0);
}

#[test]
fn a_train_of_light_gears_drives_a_heavy_load() {
    assert_train_reaches(500.0, &[1e-6, 1e-6, 1e-6, 1e-6, 0.05], 4.0);
    assert_train_reaches(2000.0, &[1e-7, 1e-7, 1e-7, 1e-7, 1e-7, 1e-7, 2.0], -3.0);
}

#[test]
fn a_differential_gives_both_wheels_the_same_torque() {
    for (torque, left, right) in [(0.5, 0.01, 0.03), (-20.0, 2.0, 0.05)] {
        let (carrier, spider, ratio) = (1e-3, 1e-6, 0.6);
        let run = Machine::lasting(1.0)
            .weightless()
            .body(lump("carrier", 1.0, [carrier; 3]))
            .body(lump("left", 2.0, [left; 3]).at(0.2 * Y))
            .body(lump("right", 2.0, [right; 3]).at(-0.2 * Y))
            .body(lump("spider", 0.02, [spider; 3]))
            .joint(hinge("input", ["world", "carrier"], ORIGIN, Y).with("force", torque))
            .joint(hinge("l", ["carrier", "left"], 0.2 * Y, Y))
            .joint(hinge("r", ["carrier", "right"], -0.2 * Y, Y))
            .joint(hinge("pin", ["carrier", "spider"], ORIGIN, Z))
            .joint(gear("left_mesh", ["pin", "l"], ratio))
            .joint(gear("right_mesh", ["pin", "r"], -ratio))
            .run();
        // Lagrange's equations, with the wheels at `common (1 ± lead)`.
        let lead = (right - left) / (left + right + spider / (ratio * ratio));
        let common = torque / (carrier + spider + left + right + (left - right) * lead);
        assert_relative(run.last("left.wy"), common * (1.0 + lead), 1e-3);
        assert_relative(run.last("right.wy"), common * (1.0 - lead), 1e-3);
    }
}

#[test]
fn a_bent_cardan_shaft_coasts_without_loss() {
    for (speed, bend) in [(3000.0 * RPM, 0.35_f64), (1000.0 * RPM, 0.7)] {
        let out = Vector::new(bend.cos(), bend.sin(), 0.0);
        let run = Machine::lasting(1.0)
            .weightless()
            .body(lump("a", 2.0, [0.01; 3]).at(-0.1 * X).spinning(speed * X))
            .body(lump("b", 1.0, [0.002; 3]).at(0.1 * out).spinning(speed / bend.cos() * out))
            .joint(hinge("in", ["world", "a"], -0.1 * X, X))
            .joint(hinge("out", ["world", "b"], 0.1 * out, out))
            .joint(universal("cross", ["a", "b"], ORIGIN, [Y, Z]))
            .run();
        let energy = run.energy();
        assert_relative(mean(tail(&energy, 100)), energy[0], 0.01);
    }
}
