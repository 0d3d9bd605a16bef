//! A robot's limits and losses act in a simulation.

use super::*;

#[test]
fn a_mimic_joint_stops_its_leader_at_its_own_limit() {
    for (multiplier, offset, [lower, upper], stop) in
        [(2.0, 0.0, [0.0, 0.6], 0.6), (-0.5, 0.1, [-0.2, 1.0], -0.2)]
    {
        let mimic = format!("<mimic joint='lead' multiplier='{multiplier}' offset='{offset}'/>");
        let follower = limit(lower, upper, 1.0) + &mimic;
        let file = urdf(&[
            ground(),
            link("a", 0.05, [1e-5; 3], 0.02 * X, ""),
            link("b", 0.03, [1e-5; 3], 0.02 * X, ""),
            link_joint("revolute", "lead", ["ground", "a"], [ORIGIN, Z], &limit(0.0, 1.0, 1.0)),
            link_joint("revolute", "follow", ["a", "b"], [0.04 * X, Z], &follower),
        ]);
        let keys = Table::of("controller", pd(1.0, 0.05).with("target", 0.9));
        let run = Machine::lasting(2.0).robot(&file, keys).run();
        assert_near(largest(&run["r/follow.q"]), f64::abs(stop), 1e-3);
        assert_near(run.last("r/lead.q"), (stop - offset) / multiplier, 1e-3);
    }
}

#[test]
fn a_saturated_servo_accelerates_at_its_effort_limit() {
    for (kind, inertia, target) in [("revolute", 0.1, 2.0), ("prismatic", 1.0, -2.0)] {
        let file = urdf(&[
            ground(),
            link("head", 1.0, [0.1; 3], ORIGIN, ""),
            link_joint(kind, "j", ["ground", "head"], [ORIGIN, X], &limit(-3.0, 3.0, 2.0)),
        ]);
        let keys = Table::of("controller", pd(100.0, 10.0).with("target", target));
        let run = Machine::lasting(0.04).robot(&file, keys).run();
        assert_relative(run.last("r/j.v"), 2_f64.copysign(target) / inertia * 0.04, 1e-3);
    }
}

#[test]
fn a_servo_behind_a_lossy_gearbox_stops_short_by_its_friction() {
    let file = urdf(&[
        ground(),
        link("load", 1.0, [0.01; 3], ORIGIN, ""),
        link_joint("prismatic", "j", ["ground", "load"], [ORIGIN, Z], &limit(-1.0, 1.0, 100.0)),
    ]);
    // Overdamped, it creeps until the spring carries `W (1 ∓ loss)`: less going down, more going up.
    for (loss, target, carried) in [(0.3, 0.0, 0.7), (0.1, 0.0, 0.9), (0.3, 0.5, 1.3)] {
        let drives = format!("[[drive]]\njoint = 'j'\nfriction = {{ load_ratio = {loss} }}\n");
        let keys = Table::of("controller", pd(100.0, 50.0).with("target", target));
        let run = Machine::lasting(10.0)
            .file("drives.toml", &drives)
            .robot(&file, keys.with("drives", "drives.toml"))
            .run();
        assert_near(run.last("r/j.q"), target - carried * G / 100.0, 1e-3);
    }
}
